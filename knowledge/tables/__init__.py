"""Reads tables: file -> grid of cells -> sheet of named columns -> typed, coded table."""
