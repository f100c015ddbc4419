"""Rewards, as the change in a potential. They are zero-sum, so player 0's potential is enough."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import inlined
from gridwar_env.checks import InputError, known_keys, one_of, real_number
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import NOBODY, Header
from gridwar_env.game.worth import known_lead

PARTS = ("outcome", "lead", "units", "cells", "supply")
OUTCOME, LEAD, UNITS, CELLS, SUPPLY = range(len(PARTS))
MAX_WEIGHT = 1e6
DEFAULT_SHAPING = 10.0

Numbers = NDArray[np.float64]


def parts_under(rules: Rules) -> list[str]:
    return [name for name in PARTS if name != "units" or not rules.fog]


def checked_weights(reward: Any, shaping: Any, rules: Rules, reported: list[str]) -> Numbers:
    """The weights of `PARTS`: a row for the reward, then a one-hot row for each reported part."""
    shaping = real_number("shaping", shaping, 0, MAX_WEIGHT)
    if shaping != DEFAULT_SHAPING and (isinstance(reward, Mapping) or reward == "outcome"):
        raise InputError("shaping does nothing without reward='shaped'")
    if not isinstance(reward, Mapping):
        is_shaped = one_of("reward", reward, ("outcome", "shaped")) == "shaped"
        reward = {"outcome": 1, "lead": shaping * is_shaped}
    if "units" in reward and rules.fog:
        raise InputError(
            "under fog a reward has no part 'units', as it would tell of unseen stacks"
        )
    known_keys("part of the reward", reward, parts_under(rules))
    limits = -MAX_WEIGHT, MAX_WEIGHT
    own = [real_number(f"the weight of {name}", reward.get(name, 0), *limits) for name in PARTS]
    return np.array([own, *(np.equal(PARTS, name) for name in reported)])


@inlined
def _part(header: Header, part: int) -> float:
    """One part of the potential, from player 0's side. For player 1 it is the negative."""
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
def potential(header: Header, weights: Numbers) -> float:
    """The weighted sum of the parts. Player 0's reward is the change in this potential."""
    total = 0.0
    for part in range(len(PARTS)):
        if weights[part]:
            total += weights[part] * _part(header, part)
    return total


@inlined
def pay(header: Header, weights: Numbers, potentials: Numbers, rewards: Numbers) -> None:
    """For each row of `weights`, write both players' rewards and update the stored potential."""
    for kind in range(len(weights)):
        now, then = potential(header, weights[kind]), potentials[kind]
        rewards[kind, 0], rewards[kind, 1], potentials[kind] = now - then, then - now, now
