"""Telling the owner from a guest: the token, and signing in and out."""
