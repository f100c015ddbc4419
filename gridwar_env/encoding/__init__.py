"""A game as a learner meets it: actions, observations and rewards in its own frame."""
