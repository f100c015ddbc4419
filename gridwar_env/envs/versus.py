"""A learner against an opponent, in a batch of games. The single-agent environments share this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env.checks import InputError, one_of
from gridwar_env.core.state import NOBODY, Seats, Slots
from gridwar_env.core.streams import SEAT, Seeds, checked_seed, derive_seeds
from gridwar_env.encoding.actions import Actions, Masks, play_actions
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.arena import Arena
from gridwar_env.envs.opponents import Opponent, Opponents
from gridwar_env.envs.options import EnvOptions, part_key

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

    def reset(self, slots: Slots, seeds: Sequence[int | None]) -> None:
        """Start new games. A slot without a seed goes on to the next of its own games."""
        if len(seeds) != len(slots):
            raise InputError(f"expected {len(slots)} seeds, not {len(seeds)}")
        if len(slots) < len(self.batch):
            self.require_ready()
        game_seeds = self.batch.next_seeds(slots)
        for place, seed in enumerate(seeds):
            if seed is not None or not self.has_started:
                game_seeds[place] = checked_seed(seed)
        self.start(slots, game_seeds)

    def restart(self, slots: Slots) -> None:
        if len(slots):
            self.reset(slots, [None] * len(slots))

    def step(self, slots: Slots, actions: Actions) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Play checked actions and the replies. Return the rewards, and which games are over.

        What the opponent did before the learner's first move is paid with that move. That holds
        even if it ended the game, so that no game is dropped.
        """
        self.require_ready()
        options = self.options
        illegal = play_actions(self.batch, slots, actions, options.shares, options.strict)
        self._illegal[slots], self.is_ready = illegal, False
        self.settle()
        (rewards, parts), seats = self.ledger.collect(slots), self._seats[slots]
        for kept, earned in zip(self._parts, parts.values(), strict=True):
            kept[slots] = np.where(seats, earned[:, 1], earned[:, 0])
        return np.where(seats, rewards[:, 1], rewards[:, 0]), self.batch.games["over"][slots]

    def view(self, slots: Slots) -> View:
        seats, winners = self._seats[slots], self.batch.games["winner"][slots]
        observations, masks = self.options.observer.many(self.batch, slots, seats)
        info = {
            "action_mask": masks,
            "illegal": self._illegal[slots],
            "seat": seats.astype(np.int64),
            "opponent": self.opponents.names[slots],
            "outcome": np.where(winners == seats, 1, -1) * (winners != NOBODY),
        }
        for name, earned in zip(self.options.parts, self._parts, strict=True):
            info[part_key(name)] = earned[slots]
        return View(observations, info)

    def learner_states(self) -> Observations:
        return self.states(self._seats)

    def masks(self) -> Masks:
        self.require_ready()
        return self.options.observer.masks(self.batch, self._seats)

    def settle(self) -> None:
        self.opponents.play_turns()
        super().settle()

    def _take_seats(self, slots: Slots, seeds: Seeds) -> None:
        self._illegal[slots] = self._parts[:, slots] = False
        self._seats[slots] = derive_seeds(seeds, SEAT) % 2 if self._seat == "random" else self._seat
        self.opponents.take_seats(slots, seeds, 1 - self._seats[slots])
        if self.recorder:
            for slot, seat in zip(slots.tolist(), self._seats[slots].tolist(), strict=True):
                names = [self.opponents.names[slot]] * 2
                names[seat] = "learner"
                self.recorder.begin(slot, names, seat)
