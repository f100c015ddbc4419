"""Training. All but the modules of the config need the `train` extra."""
