"""Games under the same rules, in two arrays. Everything that plays a game holds one of these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gridwar_env.checks import one_of, whole_number
from gridwar_env.core.jit import kernel
from gridwar_env.core.pickling import OwnsArrays
from gridwar_env.core.setup import start
from gridwar_env.core.state import CELL, HEADER, OFF_BOARD, Records, Seats, Slots
from gridwar_env.core.streams import NEXT_GAME, Seeds, derive

MIN_SIZE, MAX_SIZE = 2, 100
MAX_ROUNDS = 1_000_000
MAX_BATCH_CELLS = 2**26  # a gigabyte of state


@dataclass(frozen=True)
class Rules:
    size: int = 8
    max_rounds: int = 100
    tiebreak: str | None = None

    def __post_init__(self) -> None:
        for name, low, high in (("size", MIN_SIZE, MAX_SIZE), ("max_rounds", 1, MAX_ROUNDS)):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), low, high))
        one_of("tiebreak", self.tiebreak, (None, "territory"))

    def __str__(self) -> str:
        limit = [f"{self.max_rounds} rounds"] if self.max_rounds != Rules.max_rounds else []
        extras = limit + ([f"the {self.tiebreak} tiebreak"] if self.tiebreak else [])
        return f"{self.size}x{self.size}" + (f" with {' and '.join(extras)}" if extras else "")

    @property
    def largest_batch(self) -> int:
        return MAX_BATCH_CELLS // (self.size + 2) ** 2


@kernel
def _start(games: Records, boards: Records, slots: Slots, seeds: Seeds) -> None:
    for place, slot in enumerate(slots):
        start(games[slot], boards[slot], seeds[place])


@kernel
def _next_seeds(games: Records, slots: Slots, seeds: Seeds) -> None:
    for place, slot in enumerate(slots):
        seeds[place] = derive(games[slot].seed, NEXT_GAME)


class Batch(OwnsArrays):
    """`games[slot]` is a game's header and `boards[slot]` its cells. Call `start` before play."""

    tape: Records | None = None  # where the moves are noted. Copies of games have none.

    def __init__(self, count: int, rules: Rules) -> None:
        count = whole_number("num_envs", count, 1, rules.largest_batch)
        stride = rules.size + 2
        self.rules = rules
        self.slots: Slots = np.arange(count)
        self.games: Records = np.zeros(count, HEADER)
        self.games["width"] = rules.size
        self.games["max_rounds"] = rules.max_rounds
        self.games["territory_tiebreak"] = rules.tiebreak == "territory"
        self.games["offsets"] = (0, -stride, 1, stride, -1)
        self.boards: Records = np.zeros((count, stride * stride), CELL)
        self.boards["owner"] = OFF_BOARD

    def __len__(self) -> int:
        return len(self.games)

    def start(self, slots: Slots, seeds: Seeds) -> None:
        _start(self.games, self.boards, slots, seeds)

    def next_seeds(self, slots: Slots) -> Seeds:
        """The seeds of the games that follow these, so that one seed fixes a slot's every game."""
        seeds = np.empty(len(slots), np.uint64)
        _next_seeds(self.games, slots, seeds)
        return seeds

    def waiting_for(self, seats: Seats) -> Slots:
        """The games in which `seats[slot]` is to move."""
        return np.flatnonzero((self.games["player"] == seats) & ~self.games["over"])

    def grid(self, slot: int, field: str) -> NDArray[Any]:
        """A (size, size) view of one field of a game's cells."""
        stride = self.rules.size + 2
        return self.boards[field][slot].reshape(stride, stride)[1:-1, 1:-1]

    def extract(self, slot: int) -> Self:
        """A copy of one game, as a batch of its own."""
        games, boards = self.games[slot : slot + 1], self.boards[slot : slot + 1]
        return self._holding(self.rules, games.copy(), boards.copy())

    def take(self, slots: Slots) -> Self:
        """A copy of some games, which may be none."""
        return self._holding(self.rules, self.games.take(slots), self.boards.take(slots, axis=0))

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        """The games of batches under the same rules."""
        # As bytes, since NumPy would copy records field by field, and change their type.
        games = np.concatenate([batch.games.view(np.uint8) for batch in batches])
        boards = np.concatenate([batch.boards.view(np.uint8) for batch in batches])
        return cls._holding(
            batches[0].rules, games.view(HEADER), np.ascontiguousarray(boards).view(CELL)
        )

    @classmethod
    def _holding(cls, rules: Rules, games: Records, boards: Records) -> Self:
        batch = object.__new__(cls)
        batch.rules, batch.slots = rules, np.arange(len(games))
        batch.games, batch.boards = games, boards
        return batch
