"""Training. Every method but `td` needs torch, from the `train` extra."""
