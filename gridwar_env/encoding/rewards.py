"""Rewards, as the change in a running score. They are zero-sum, so player 0's is enough."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwar_env.checks import InputError, known_keys, one_of, real_number
from gridwar_env.core.batch import Batch
from gridwar_env.core.jit import inlined, kernel
from gridwar_env.core.pickling import OwnsArrays
from gridwar_env.core.rules import Rules
from gridwar_env.core.state import NOBODY, Header, Records, Slots
from gridwar_env.core.worth import known_lead

PARTS = ("outcome", "lead", "units", "cells", "supply")
OUTCOME, LEAD, UNITS, CELLS, SUPPLY = range(len(PARTS))
MAX_WEIGHT = 1e6

Numbers = NDArray[np.float64]


def parts_under(rules: Rules) -> list[str]:
    return [name for name in PARTS if name != "units" or not rules.fog]


def checked_weights(reward: Any, shaping: Any, rules: Rules) -> Numbers:
    """A weight for each of `PARTS`."""
    shaping = real_number("shaping", shaping, 0, MAX_WEIGHT)
    if not isinstance(reward, Mapping):
        is_shaped = one_of("reward", reward, ("outcome", "shaped")) == "shaped"
        reward = {"outcome": 1, "lead": shaping * is_shaped}
    if "units" in reward and rules.fog:
        raise InputError(
            "under fog a reward has no part 'units', as it would tell of unseen stacks"
        )
    known_keys("part of the reward", reward, parts_under(rules))
    limits = -MAX_WEIGHT, MAX_WEIGHT
    return np.array([real_number(f"the weight of {n}", reward.get(n, 0), *limits) for n in PARTS])


@inlined
def _part(game: Header, part: int) -> float:
    """Player 0's, less player 1's."""
    if part == OUTCOME:
        return 0.0 if game.winner == NOBODY else 1.0 - 2.0 * game.winner
    if part == LEAD:
        return known_lead(game, 0)
    if part == UNITS:
        return game.units[0] - game.units[1]
    if part == CELLS:
        return game.owned[0] - game.owned[1]
    return game.supplied[0] - game.supplied[1]


@inlined
def standing(game: Header, weights: Numbers) -> float:
    """Player 0's reward between two moments is the change in this."""
    total = 0.0
    for part in range(len(PARTS)):
        if weights[part]:
            total += weights[part] * _part(game, part)
    return total


@kernel
def _collect(games: Records, slots: Slots, weights: Numbers, paid: Numbers, out: Numbers) -> None:
    for kind in range(len(weights)):
        own_weights, before, earned = weights[kind], paid[kind], out[kind]
        for place, slot in enumerate(slots):
            now, then = standing(games[slot], own_weights), before[slot]
            earned[place, 0], earned[place, 1], before[slot] = now - then, then - now, now


class Ledger(OwnsArrays):
    """Pays out what each game's players have earned since they were last paid."""

    def __init__(self, batch: Batch, weights: Numbers, parts: list[str]) -> None:
        self._batch, self._parts = batch, parts
        self._weights = np.vstack([weights, np.eye(len(PARTS))[list(map(PARTS.index, parts))]])
        self._paid = np.zeros((len(self._weights), len(batch)))

    def open(self, slots: Slots) -> None:
        """Count from the start of the new games in `slots`."""
        self.collect(slots)

    def collect(self, slots: Slots) -> tuple[Numbers, dict[str, Numbers]]:
        """The rewards of both players in shape (slots, 2), and the same for each part."""
        earned = np.empty((len(self._weights), len(slots), 2))
        _collect(self._batch.games, slots, self._weights, self._paid, earned)
        return earned[0], {name: earned[place] for place, name in enumerate(self._parts, 1)}
