"""Domain randomisation: random boards and rules, for a network that is to play them all."""

import dataclasses

import numpy as np

from gridwar_env.agents.value.stored import Shape, expert_for
from gridwar_env.game.rules import Rules

SIDES = 4, 14
TERRAIN = 0.3  # at most
RANGES = {"attacker_break": (0.3, 0.95), "defender_break": (0.1, 0.9)}
STRENGTHS = 0.25, 4.0


def largest_area(rules: Rules, variety: float) -> int:
    return max(rules.area, SIDES[1] * max(SIDES[1], rules.shape[1]) if variety else 0)


def varied(rules: Rules, boards: tuple[Shape, ...], random: np.random.Generator) -> Rules:
    """Randomise the board's shape, its terrain and the combat rules, each with probability 1/2.

    The board keeps its width, or its whole shape, to stay with its expert among those for `boards`.
    """
    rows, cols = random.integers(*SIDES, 2, endpoint=True).tolist()
    shapes = ((rows, cols), (rows, rules.shape[1]), rules.shape)
    own = expert_for(boards, rules.shape)
    shape = next(each for each in shapes if expert_for(boards, each) == own)
    strength = float(np.exp(random.uniform(*np.log(STRENGTHS))))
    options: list[dict[str, object]] = [
        {"size": shape, "map": None},
        {"terrain": random.uniform(0, TERRAIN), "map": None},
        {**RANGES, "defender_strength": strength},
    ]
    changes = {
        key: value for each in options if random.random() < 0.5 for key, value in each.items()
    }
    return dataclasses.replace(rules, **changes)  # type: ignore[arg-type]
