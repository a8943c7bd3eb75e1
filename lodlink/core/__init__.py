"""What every part shares: errors, settings, the document record, tokens and lemmas."""
