"""Recorded games: their files, and recording them."""
