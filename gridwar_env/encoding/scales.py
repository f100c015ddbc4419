"""How quantities are scaled in the observations."""

import numpy as np

from gridwar_env._jit import inlined
from gridwar_env.game.state import Header

# Above any scaled quantity in a legal game. It is one number so that every size has one space.
HIGHEST = 1e8
UNITS_SCALE = 0.5


@inlined
def scaled_units(units: float) -> np.float32:
    """A square root tells small stacks apart, and keeps large ones in a network's range."""
    return np.float32(UNITS_SCALE) * np.sqrt(np.float32(units))


@inlined
def game_progress(header: Header) -> float:
    return header.round_number / header.max_rounds
