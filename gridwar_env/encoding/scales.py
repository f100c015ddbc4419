"""How quantities are scaled in the observations."""

from typing import Any

import numpy as np

from gridwar_env._jit import inlined
from gridwar_env.game.state import Header

# Above any scaled quantity in a legal game. It is one number so that every size has one space.
HIGHEST = 1e8
UNITS_SCALE = 0.5
KNEE = 2.0  # `squashed` changes nothing up to here, which is 16 units
BOUND = 2 * KNEE
RULE_VALUES = 4


@inlined
def units_scale(header: Header) -> np.float32:
    """The factor of `scaled_units` that counts units in multiples of the reinforcement."""
    return np.float32(UNITS_SCALE * np.sqrt(header.per_reinforcement))


@inlined
def scaled_units(units: float, scale: float | np.float32) -> np.float32:
    """A square root tells small stacks apart, and keeps large ones in a network's range."""
    return np.float32(scale) * np.sqrt(np.float32(units))


@inlined
def squashed(size: Any) -> Any:
    """Bend a size, or a vector of sizes, to stay below `BOUND`. Clipping would merge large ones."""
    bent = np.float32(BOUND) - np.float32(KNEE * KNEE) / np.maximum(size, np.float32(KNEE))
    return np.minimum(size, bent)


@inlined
def game_progress(header: Header) -> float:
    return float(header.round_number / header.max_rounds)


@inlined
def rule_values(header: Header) -> tuple[float, float, float, float]:
    """The four numeric rules as features, each from 0 to 1."""
    strength, gain = float(header.defender_strength), float(header.reinforcement)
    breaks = float(header.attacker_break), float(header.defender_break)
    return breaks[0], breaks[1], strength / (1 + strength), gain / (1 + gain)
