"""The option `start=`, the levels that a user chooses, and the seeds of new episodes."""

import dataclasses
import hashlib
from collections.abc import Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.checks import InputError, shown, whole_number, whole_numbers
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.chance import fit_memories
from gridwar_env.game.events import events_of
from gridwar_env.game.games import Games, believed_units, headers_of, with_room
from gridwar_env.game.rules import IN_HEADER, Rules, as_flag, write_rules
from gridwar_env.game.starts import start, start_from
from gridwar_env.game.state import NOBODY, EnvIds, States
from gridwar_env.game.streams import MAX_SEED, START, Seeds, derive_seeds

NO_INDEX = -1  # of an episode that began at no game of `start`


def rules_of_start(start: Any) -> dict[str, Any]:
    """The rules that an env takes from its option `start`, unless they are given."""
    if not isinstance(start, Games) or not len(start._states):
        return {}
    own = {name: getattr(start._rules, name) for name in ("size", *IN_HEADER)}
    return own | {"max_rounds": int(headers_of(start)["max_rounds"].max())}


def checked_starts(start: Any, rules: Rules, given: Collection[str]) -> GameBatch | None:
    """A copy of the positions. They keep their own rules, but for the `given` ones."""
    if start is None:
        return None
    if not isinstance(start, Games) or not len(start._states):
        raise InputError(f"start must be a Game, or a GameBatch with games, not {shown(start)}")
    if start.shape != rules.shape:
        raise InputError(
            f"the start has size {as_flag(start._rules.size)}, "
            f"and the games have size {as_flag(rules.size)}"
        )
    if start._rules.fog and not rules.fog:
        own = dataclasses.replace(rules, fog=start._rules.fog)
    else:
        own = rules
    starts = GameBatch._holding(with_room(start._states.copy(), own), own)
    headers = headers_of(starts)
    if changed := [name for name in IN_HEADER if name in given]:
        write_rules(rules, headers, slice(None), changed)
    if own.fog:
        fit_memories(starts._states, True)
    headers["observer"], limits, is_over = NOBODY, headers["max_rounds"], headers["over"]
    if np.count_nonzero(headers["afterstate"]):
        (decisions := starts.copy()).activate()
        is_over = decisions.over
    if len(late := (is_over | (headers["round_number"] > limits)).nonzero()[0]):
        raise InputError(f"start {late[0]} has no move left within {limits[late[0]]} rounds")
    return starts


def digest_of(levels: GameBatch, drawn: list[str]) -> str:
    """It covers all that a game takes over from its level, and so not the `drawn` rules."""
    headers, digest = headers_of(levels), hashlib.sha256(repr(drawn).encode())
    parts: list[Any] = [
        levels.owner,
        levels.units,
        levels.pending,
        levels.terrain,
        levels.active,
        levels.round,
    ]
    parts += [headers[name] for name in IN_HEADER if name not in drawn]
    if levels._rules.fog:
        parts += [believed_units(levels), *events_of(levels, 0), *events_of(levels, 1)]
    for part in parts:
        digest.update(part.tobytes())
    return digest.hexdigest()[:16]


class Starts(OwnsArrays):
    """Where each env's games begin: at a level of its own, at a game of `pool`, or as usual."""

    def __init__(self, games: GameBatch, rules: Rules, given: Collection[str]) -> None:
        self._games, self._rules, self._given = games, rules, given
        self._next: dict[int, tuple[States, int]] = {}  # by env id: a level, and its index
        self.pool: GameBatch | None = None
        self.indices = np.full(len(games), NO_INDEX)  # of the games in play

    def checked_ids(self, env_ids: ArrayLike) -> list[int]:
        try:
            ids, count = np.atleast_1d(env_ids), len(self.indices)
        except ValueError:
            raise InputError(f"expected a flat list of env ids, not {shown(env_ids)}") from None
        if ids.dtype == np.bool_ and ids.shape == (count,):
            return ids.nonzero()[0].tolist()
        listed = whole_numbers("env id", ids, (len(ids),), 0, count - 1).tolist()
        if len(set(listed)) < len(listed):
            raise InputError(f"an env has one next game, but the env ids repeat: {shown(listed)}")
        return listed

    def from_pool(self, indices: Any, count: int) -> tuple[States, list[int]]:
        if not self.pool and not count and not np.size(indices):
            return self._games._states[:0], []
        if not self.pool:
            raise InputError(
                "levels must be a Game or a GameBatch, or in an env with start= indices of its "
                f"games, not {shown(indices)}"
            )
        own = whole_numbers("level", np.atleast_1d(indices), (count,), 0, len(self.pool) - 1)
        return self.pool._states.take(own, 0), own.tolist()

    def choose(self, env_ids: list[int], levels: States, indices: list[int]) -> None:
        for place, env_id in enumerate(env_ids):
            self._next[env_id] = levels[place % len(levels), None], indices[place]

    def to_come(self) -> GameBatch | None:
        """All the levels that a later game may begin at."""
        own = [row for row, _ in self._next.values()] + ([self.pool._states] if self.pool else [])
        rows = [with_room(each, self._games._rules) for each in own]
        return GameBatch._holding(np.concatenate(rows), self._games._rules) if rows else None

    def begin(self, env_ids: EnvIds, seeds: Seeds, given: GameBatch | None) -> bool:
        """Start these games, and return whether any began at a level. `given` is a reset's own."""
        listed, games = env_ids.tolist() if self._next else [], self._games
        chosen = {at: self._next.pop(each) for at, each in enumerate(listed) if each in self._next}
        if chosen and not given:
            places, (rows, indices) = list(chosen), zip(*chosen.values(), strict=True)
            levels = np.concatenate([with_room(row, games._rules) for row in rows])
            if len(places) == len(env_ids):
                self._begin_at(env_ids, seeds, levels, indices)
                return True
            self._begin_at(env_ids[places], seeds[places], levels, indices)
            env_ids, seeds = np.delete(env_ids, places), np.delete(seeds, places)
        if not (pool := given or self.pool):
            write_rules(self._rules, headers_of(games), env_ids)  # a level may have had others
            start(games, env_ids, seeds)
            self.indices[env_ids] = NO_INDEX
            return bool(chosen)
        if given and len(given) in (len(games), len(env_ids)):
            drawn = env_ids if len(given) == len(games) else np.arange(len(env_ids))
        else:
            drawn = (derive_seeds(seeds, START) % np.uint64(len(pool))).astype(np.intp)
        self._begin_at(env_ids, seeds, pool._states.take(drawn, 0), drawn)
        return True

    def _begin_at(self, env_ids: EnvIds, seeds: Seeds, levels: States, indices: Any) -> None:
        start_from(self._games, env_ids, seeds, levels, self._given)
        self.indices[env_ids] = indices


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
