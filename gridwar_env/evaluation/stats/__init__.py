"""What games add up to: scores, intervals, ratings and tests."""
