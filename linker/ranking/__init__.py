"""Step 3 of linking: scoring each name's candidates and choosing the entity that it means."""
