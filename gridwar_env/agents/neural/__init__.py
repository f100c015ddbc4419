"""Exported networks as agents, without torch."""
