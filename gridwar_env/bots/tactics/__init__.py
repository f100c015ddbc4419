"""Compiled parts that several built-in bots share."""
