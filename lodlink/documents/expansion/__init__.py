"""Expansions, which widen the context of a post: hashtag definitions, profiles and linked pages."""
