"""The Python API of lodlink."""
