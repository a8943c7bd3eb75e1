"""Wording that messages share."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return "1 source" or "1,200 sources"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
