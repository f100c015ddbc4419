"""Start positions other than the two halves: typed, shipped and generated."""
