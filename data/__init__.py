"""The bundled examples. Each is a table and a profile, which credits the table's source."""
