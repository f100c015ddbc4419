"""Search distillation: playouts value the actions, and the policy learns those values."""
