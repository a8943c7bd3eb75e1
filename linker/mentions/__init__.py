"""Step 2 of linking: finding which spans of a passage are names."""
