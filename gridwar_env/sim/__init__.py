"""The simulator: games in batches, and the one step that every environment translates."""
