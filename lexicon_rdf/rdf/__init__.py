"""Lexicons as OntoLex: writing them to the store and reading them back."""
