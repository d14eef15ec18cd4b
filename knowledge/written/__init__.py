"""Rules and keys, which an expert wrote as rows: their consultations and their checks."""
