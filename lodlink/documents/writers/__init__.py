"""Writers, which turn annotated documents into files."""
