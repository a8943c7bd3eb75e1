"""Readers that turn users' files into documents, and writers that turn documents into files."""
