"""Bots that follow rules of thumb, and the parts that they share."""
