"""The bundled examples. Each has a table and a profile, which credits the table's source."""
