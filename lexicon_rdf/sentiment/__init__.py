"""Scoring the sentiment of a text and of its mentions."""
