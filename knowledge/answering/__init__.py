"""What a person says, read as an answer. Start at `understanding.py`."""
