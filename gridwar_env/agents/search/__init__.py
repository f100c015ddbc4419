"""Bots that look ahead, and the parts that they share."""
