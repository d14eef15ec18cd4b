"""What is taught by conversation, as it is kept on disk."""
