"""Domain randomisation: random boards and rules, for a network that is to play them all."""

import dataclasses

import numpy as np

from gridwar_env.agents.value.stored import expert_for
from gridwar_env.game.rules import Rules

SIDES = 4, 14
TERRAIN = 0.3  # at most
RANGES = {"attacker_break": (0.3, 0.95), "defender_break": (0.1, 0.9)}
STRENGTHS = 0.25, 4.0


def largest_area(rules: Rules, variety: float) -> int:
    return max(rules.area, SIDES[1] * max(SIDES[1], rules.shape[1]) if variety else 0)


def varied(rules: Rules, columns: tuple[int, ...], random: np.random.Generator) -> Rules:
    """Randomise the board's shape, its terrain and the combat rules, each with probability 1/2.

    The board keeps its width if the new one belongs to another of the experts for `columns`.
    """
    rows, cols = random.integers(*SIDES, 2, endpoint=True).tolist()
    if expert_for(columns, cols) != expert_for(columns, rules.shape[1]):
        cols = rules.shape[1]
    strength = float(np.exp(random.uniform(*np.log(STRENGTHS))))
    options: list[dict[str, object]] = [
        {"size": (rows, cols), "map": None},
        {"terrain": random.uniform(0, TERRAIN), "map": None},
        {**RANGES, "defender_strength": strength},
    ]
    changes = {
        key: value for each in options if random.random() < 0.5 for key, value in each.items()
    }
    return dataclasses.replace(rules, **changes)  # type: ignore[arg-type]
