"""Training. All but `config` needs the `train` extra."""
