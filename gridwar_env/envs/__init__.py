"""The environments: views of one engine for each reinforcement-learning library."""
