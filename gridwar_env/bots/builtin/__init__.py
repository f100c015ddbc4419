"""One file for each built-in bot. `bots/registry.py` names them."""
