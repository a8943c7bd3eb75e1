"""Training the tagger and the selectors on gold corpora."""
