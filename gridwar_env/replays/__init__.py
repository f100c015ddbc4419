"""Recorded games: their files, their course, and recording them."""
