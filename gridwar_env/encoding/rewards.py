"""Rewards, as the change in a running score. They are zero-sum, so player 0's is enough."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import inlined, kernel
from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.checks import InputError, known_keys, one_of, real_number
from gridwar_env.game.games import Batch
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import NOBODY, EnvIds, Header, Records
from gridwar_env.game.worth import known_lead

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
def _part(header: Header, part: int) -> float:
    """Player 0's, less player 1's."""
    if part == OUTCOME:
        return 0.0 if header.winner == NOBODY else 1.0 - 2.0 * header.winner
    if part == LEAD:
        return known_lead(header, 0)
    if part == UNITS:
        return header.units[0] - header.units[1]
    if part == CELLS:
        return header.owned[0] - header.owned[1]
    return header.supplied[0] - header.supplied[1]


@inlined
def standing(header: Header, weights: Numbers) -> float:
    """Player 0's reward between two moments is the change in this."""
    total = 0.0
    for part in range(len(PARTS)):
        if weights[part]:
            total += weights[part] * _part(header, part)
    return total


@kernel
def _collect(
    games: Records, env_ids: EnvIds, weights: Numbers, paid: Numbers, out: Numbers
) -> None:
    for kind in range(len(weights)):
        own_weights, before, earned = weights[kind], paid[kind], out[kind]
        for place, env_id in enumerate(env_ids):
            now, then = standing(games[env_id], own_weights), before[env_id]
            earned[place, 0], earned[place, 1], before[env_id] = now - then, then - now, now


class Ledger(OwnsArrays):
    """Pays out what each game's players have earned since they were last paid."""

    def __init__(self, batch: Batch, weights: Numbers, parts: list[str]) -> None:
        self._batch, self._parts = batch, parts
        self._weights = np.vstack([weights, np.eye(len(PARTS))[list(map(PARTS.index, parts))]])
        self._paid = np.zeros((len(self._weights), len(batch)))

    def open(self, env_ids: EnvIds) -> None:
        """Count from the start of the new games in `env_ids`."""
        self.collect(env_ids)

    def collect(self, env_ids: EnvIds) -> tuple[Numbers, dict[str, Numbers]]:
        """The rewards of both players in shape (slots, 2), and the same for each part."""
        earned = np.empty((len(self._weights), len(env_ids), 2))
        _collect(self._batch.games, env_ids, self._weights, self._paid, earned)
        return earned[0], {name: earned[place] for place, name in enumerate(self._parts, 1)}
