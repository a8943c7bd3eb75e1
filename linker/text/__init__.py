"""Step 1 of linking: cutting a text into passages and describing each token."""
