"""Social posts: the platforms' JSON, and the expansions that widen a post's context."""
