"""A learner against an opponent, in a batch of games. The single-agent environments share this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env.checks import InputError, one_of
from gridwar_env.encoding.actions import Actions, Masks, play_actions
from gridwar_env.encoding.observations import Observations
from gridwar_env.game.state import NOBODY, EnvIds, Seats
from gridwar_env.game.streams import SEAT, Seeds, checked_seed, derive_seeds
from gridwar_env.sim.opponents import Opponent, Opponents
from gridwar_env.sim.options import EnvOptions, part_key
from gridwar_env.sim.simulator import Arena

Columns = dict[str, NDArray[Any]]


class View(NamedTuple):
    """Some games as the learner sees them. `info` has one array for each key."""

    observations: Observations
    info: Columns


def info_rows(info: Columns) -> list[dict[str, Any]]:
    """One dict for each game, with plain Python scalars."""
    columns = [column if column.ndim > 1 else column.tolist() for column in info.values()]
    return [dict(zip(info, row, strict=True)) for row in zip(*columns, strict=True)]


class Versus(Arena):
    """Between calls, each game waits for the learner or is over."""

    def __init__(
        self, count: int, opponent: Opponent, seat: int | str, options: dict[str, Any]
    ) -> None:
        self._seat = one_of("seat", seat, (0, 1, "random"))
        super().__init__(count, EnvOptions(options, own=("opponent", "seat")))
        self.opponents = Opponents(opponent, self.batch, self.options)
        self._seats: Seats = np.zeros(count, np.int8)
        self._illegal = np.zeros(count, np.bool_)
        self._parts = np.zeros((len(self.options.parts), count))  # of the last reward

    def reset(self, env_ids: EnvIds, seeds: Sequence[int | None]) -> None:
        """Start new games. A slot without a seed goes on to the next of its own games."""
        if len(seeds) != len(env_ids):
            raise InputError(f"expected {len(env_ids)} seeds, not {len(seeds)}")
        if len(env_ids) < len(self.batch):
            self.require_ready()
        game_seeds = self.batch.next_seeds(env_ids)
        for place, seed in enumerate(seeds):
            if seed is not None or not self.has_started:
                game_seeds[place] = checked_seed(seed)
        self.start(env_ids, game_seeds)

    def restart(self, env_ids: EnvIds) -> None:
        if len(env_ids):
            self.reset(env_ids, [None] * len(env_ids))

    def step(
        self, env_ids: EnvIds, actions: Actions
    ) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Play checked actions and the replies. Return the rewards, and which games are over.

        What the opponent did before the learner's first move is paid with that move. That holds
        even if it ended the game, so that no game is dropped.
        """
        self.require_ready()
        options = self.options
        illegal = play_actions(self.batch, env_ids, actions, options.shares, options.strict)
        self._illegal[env_ids], self.is_ready = illegal, False
        self.settle()
        (rewards, parts), seats = self.ledger.collect(env_ids), self._seats[env_ids]
        for kept, earned in zip(self._parts, parts.values(), strict=True):
            kept[env_ids] = np.where(seats, earned[:, 1], earned[:, 0])
        return np.where(seats, rewards[:, 1], rewards[:, 0]), self.batch.games["over"][env_ids]

    def view(self, env_ids: EnvIds) -> View:
        seats, winners = self._seats[env_ids], self.batch.games["winner"][env_ids]
        observations, masks = self.options.observer.many(self.batch, env_ids, seats)
        info = {
            "action_mask": masks,
            "illegal": self._illegal[env_ids],
            "seat": seats.astype(np.int64),
            "opponent": self.opponents.names[env_ids],
            "outcome": np.where(winners == seats, 1, -1) * (winners != NOBODY),
        }
        for name, earned in zip(self.options.parts, self._parts, strict=True):
            info[part_key(name)] = earned[env_ids]
        return View(observations, info)

    def learner_states(self) -> Observations:
        return self.states(self._seats)

    def masks(self) -> Masks:
        self.require_ready()
        return self.options.observer.masks(self.batch, self._seats)

    def settle(self) -> None:
        self.opponents.play_turns()
        super().settle()

    def _take_seats(self, env_ids: EnvIds, seeds: Seeds) -> None:
        self._illegal[env_ids] = self._parts[:, env_ids] = False
        self._seats[env_ids] = (
            derive_seeds(seeds, SEAT) % 2 if self._seat == "random" else self._seat
        )
        self.opponents.take_seats(env_ids, seeds, 1 - self._seats[env_ids])
        if self.recorder:
            for env_id, seat in zip(env_ids.tolist(), self._seats[env_ids].tolist(), strict=True):
                names = [self.opponents.names[env_id]] * 2
                names[seat] = "learner"
                self.recorder.begin(env_id, names, seat)
