"""A tree that was learned from records, and its consultation."""
