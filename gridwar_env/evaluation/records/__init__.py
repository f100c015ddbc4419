"""The stored results of games."""
