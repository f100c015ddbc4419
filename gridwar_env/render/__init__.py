"""A game as people look at it."""
