"""Fair comparisons of agents, with their uncertainty and their cost."""
