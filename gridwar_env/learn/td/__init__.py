"""Afterstate TD(λ): a value network learns from its own games, in compiled code."""
