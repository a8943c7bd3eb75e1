"""Readers of sentiment lexicons and of rated words and sentences."""
