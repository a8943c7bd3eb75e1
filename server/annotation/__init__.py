"""The `/annotate` route."""
