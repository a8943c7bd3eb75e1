"""What every route shares: parameters, content negotiation, errors and reply headers."""
