"""How quantities are scaled in the observations."""

import numpy as np

from gridwar_env.core.jit import inlined
from gridwar_env.core.state import Header

# Above any scaled quantity in a legal game. It is one number so that every size has one space.
HIGHEST = 1e8
UNITS_SCALE = 0.5


@inlined
def scaled_units(units: float) -> np.float32:
    """A square root tells small stacks apart, and keeps large ones in a network's range."""
    return np.float32(UNITS_SCALE) * np.sqrt(np.float32(units))


@inlined
def game_progress(game: Header) -> float:
    return game.round_number / game.max_rounds
