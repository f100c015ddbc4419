"""The rules, as compiled kernels, and the `Game` that wraps them."""
