"""Kept documents: annotated texts that are stored, privately until they are published."""
