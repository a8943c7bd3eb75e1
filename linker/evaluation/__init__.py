"""Measuring the linker against gold corpora."""
