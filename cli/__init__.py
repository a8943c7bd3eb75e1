"""The `lodlink` command."""
