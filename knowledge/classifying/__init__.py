"""Many cases at once, with NumPy. Start at `classification.py`."""
