"""A learner against an opponent, in a batch of games. The single-agent environments share this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from gridwar_env.checks import InputError, one_of
from gridwar_env.core.batch import Batch
from gridwar_env.core.pickling import OwnsArrays
from gridwar_env.core.state import NOBODY, Seats, Slots
from gridwar_env.core.streams import SEAT, checked_seed, derive_seeds
from gridwar_env.encoding.actions import Actions, Masks, play_actions, refuse_masked
from gridwar_env.encoding.observations import Observations
from gridwar_env.encoding.rewards import Ledger
from gridwar_env.envs.opponents import Opponent, Opponents
from gridwar_env.envs.options import EnvOptions

Columns = dict[str, NDArray[Any]]


class View(NamedTuple):
    """Some games as the learner sees them. `info` has one array for each key."""

    observations: Observations
    info: Columns


def info_rows(info: Columns) -> list[dict[str, Any]]:
    """One dict for each game, with plain Python scalars."""
    columns = [column if column.ndim > 1 else column.tolist() for column in info.values()]
    return [dict(zip(info, row, strict=True)) for row in zip(*columns, strict=True)]


class Versus(OwnsArrays):
    """Between calls, each game waits for the learner or is over."""

    def __init__(
        self, count: int, opponent: Opponent, seat: int | str, options: dict[str, Any]
    ) -> None:
        self.options = EnvOptions(options)
        self.fractions = np.array(self.options.fractions)
        self._seat = one_of("seat", seat, (0, 1, "random"))
        self.batch = Batch(count, self.options.rules)
        self.opponents = Opponents(opponent, self.batch, self.options)
        self._ledger = Ledger(self.batch, self.options.shaping)
        self._recorder = self.options.recorder(self.batch)
        self._seats: Seats = np.zeros(count, np.int8)
        self._illegal = np.zeros(count, np.bool_)
        self._seeded = False
        self._ready = False

    def reset(self, slots: Slots, seeds: Sequence[int | None]) -> None:
        """Start new games. A slot without a seed goes on to the next of its own games."""
        if len(seeds) != len(slots):
            raise InputError(f"expected {len(slots)} seeds, not {len(seeds)}")
        if len(slots) < len(self.batch):
            self.require_ready()
        game_seeds = self.batch.next_seeds(slots)
        for place, seed in enumerate(seeds):
            if seed is not None or not self._seeded:
                game_seeds[place] = checked_seed(seed)
        if self._recorder:
            self._recorder.save(slots)
        self._seeded, self._ready = True, False
        self.batch.start(slots, game_seeds)
        self._ledger.open(slots)
        self._illegal[slots] = False
        self._seats[slots] = (
            derive_seeds(game_seeds, SEAT) % 2 if self._seat == "random" else self._seat
        )
        self.opponents.take_seats(slots, game_seeds, 1 - self._seats[slots])
        if self._recorder:
            for slot, seat in zip(slots.tolist(), self._seats[slots].tolist(), strict=True):
                names = [self.opponents.names[slot]] * 2
                names[seat] = "learner"
                self._recorder.begin(slot, names, seat)
        self._let_opponents_play()

    def restart(self, slots: Slots) -> None:
        if len(slots):
            self.reset(slots, [None] * len(slots))

    def step(self, slots: Slots, actions: Actions) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        """Play checked actions and the replies. Return the rewards, and which games are over.

        What the opponent did before the learner's first move is paid with that move. That holds
        even if it ended the game, so that no game is dropped.
        """
        self.require_ready()
        if self.options.strict:
            refuse_masked(self.batch, slots, actions, self.fractions)
        self._ready = False
        self._illegal[slots] = play_actions(self.batch, slots, actions, self.fractions, False)
        self._let_opponents_play()
        rewards = self._ledger.collect(slots)
        own = np.where(self._seats[slots], rewards[:, 1], rewards[:, 0])
        return own, self.batch.games["over"][slots]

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
        return View(observations, info)

    def masks(self) -> Masks:
        self.require_ready()
        return self.options.observer.masks(self.batch, self._seats)

    def frames(self) -> tuple[Any, ...]:
        self.require_ready()
        return self.options.renderer.frames(self.batch)

    def close(self) -> None:
        self.options.renderer.close()
        if self._recorder:
            self._recorder.save(self.batch.slots)

    def require_ready(self) -> None:
        if not self._ready:
            why = "the opponent's last turn failed" if self._seeded else "no game has started"
            raise ResetNeeded(f"{why}: call reset()")

    def _let_opponents_play(self) -> None:
        self.opponents.play_turns()
        self._ready = True
        if self._recorder:
            self._recorder.save_finished()
        self.options.renderer.show(self.batch)
