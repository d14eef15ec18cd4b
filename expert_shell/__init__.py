"""The conversation: lines come in, and replies go to the screen."""
