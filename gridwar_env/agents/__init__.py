"""Agents: the built-in bots, exported policies and the user's own, alone or on a batch."""
