"""The option `start=`, and the seeds of new episodes."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from gridwar_env.checks import InputError, shown, whole_number
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.chance import fit_memories
from gridwar_env.game.games import Games, headers_of, with_room
from gridwar_env.game.rules import IN_HEADER, Rules, as_flag, write_rules
from gridwar_env.game.state import NOBODY
from gridwar_env.game.streams import (
    MAX_SEED,
    START,
    Seeds,
    derive_seeds,
)


def rules_of_start(start: Any) -> dict[str, Any]:
    """The rules that an env takes from its option `start`, unless they are given."""
    if not isinstance(start, Games) or not len(start._states):
        return {}
    own = {name: getattr(start._rules, name) for name in ("size", *IN_HEADER)}
    return own | {"max_rounds": int(headers_of(start)["max_rounds"].max())}


def checked_starts(start: Any, rules: Rules, given: Iterable[str]) -> GameBatch | None:
    """A copy of the positions. They keep their own rules, but for the `given` ones."""
    if start is None:
        return None
    if not isinstance(start, Games) or not len(start._states):
        raise InputError(f"start must be a Game, or a GameBatch with games, not {shown(start)}")
    if start.shape != rules.shape:
        raise InputError(
            f"the start has size {as_flag(start._rules.size)}, "
            f"and the env has size {as_flag(rules.size)}"
        )
    own = dataclasses.replace(rules, fog=rules.fog or start._rules.fog)
    starts = GameBatch._holding(with_room(start._states.copy(), own), own)
    write_rules(rules, headers := headers_of(starts), slice(None), given)
    if own.fog:
        fit_memories(starts._states, True)
    headers["observer"], limits = NOBODY, headers["max_rounds"]
    (decisions := starts.copy()).activate()
    if len(late := np.flatnonzero(decisions.over | (starts.round > limits))):
        raise InputError(f"start {late[0]} has no move left within {limits[late[0]]} rounds")
    return starts


def draw_starts(starts: GameBatch | None, seeds: Seeds) -> GameBatch | None:
    return starts and starts[derive_seeds(seeds, START) % np.uint64(len(starts))]


def seed_list(seed: Any, count: int, most: int = MAX_SEED) -> list[int | None]:
    """The seed of each env's game: `seed + i`, or `seed[i]` of a list. It may be `None`."""
    seed = seed.tolist() if isinstance(seed, np.ndarray) else seed
    if seed is None:
        return [None] * count
    if not isinstance(seed, list | tuple | range):
        return list(range(first := whole_number("seed", seed, 0, most), first + count))
    if len(seed) != count:
        raise InputError(f"expected one seed or {count} seeds, not {len(seed)}")
    return [None if each is None else whole_number("seed", each, 0, most) for each in seed]
