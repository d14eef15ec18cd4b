"""Makes a tree from a table: count -> score -> choose -> grow -> prune -> assemble."""
