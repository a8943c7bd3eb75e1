"""Readers that turn each kind of file into lines for the store."""
