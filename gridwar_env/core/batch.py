"""Games under the same rules, in two arrays. Everything that plays a game holds one of these."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gridwar_env.checks import whole_number
from gridwar_env.core.jit import kernel
from gridwar_env.core.maps.generator import generate
from gridwar_env.core.pickling import OwnsArrays
from gridwar_env.core.rules import Rules
from gridwar_env.core.setup import begin, lay_out_halves
from gridwar_env.core.state import CELL, HEADER, OFF_BOARD, Records, Seats, Slots
from gridwar_env.core.streams import NEXT_GAME, Seeds, derive
from gridwar_env.core.tape import NO_TAPE


@kernel
def _lay_out_halves(games: Records, boards: Records, slots: Slots) -> None:
    for slot in slots:
        lay_out_halves(games[slot], boards[slot])


@kernel
def _generate(games: Records, boards: Records, slots: Slots, which_set: int, levels: int) -> None:
    for slot in slots:
        generate(games[slot], boards[slot], which_set, levels)


@kernel
def _begin(games: Records, boards: Records, slots: Slots) -> None:
    for slot in slots:
        begin(games[slot], boards[slot])


@kernel
def _next_seeds(games: Records, slots: Slots, seeds: Seeds) -> None:
    for place, slot in enumerate(slots):
        seeds[place] = derive(games[slot].seed, NEXT_GAME)


class Batch(OwnsArrays):
    """`games[slot]` is a game's header and `boards[slot]` its cells. Call `start` before play."""

    tape: Records = NO_TAPE  # where the moves are noted. Copies of games have none.

    def __init__(self, count: int, rules: Rules, keeps_front: bool = True) -> None:
        count = whole_number("num_envs", count, 1, rules.largest_batch)
        stride = rules.size + 2
        self.rules = rules
        self.slots: Slots = np.arange(count)
        self.games: Records = np.zeros(count, HEADER)
        self.games["width"] = rules.size
        self.games["max_rounds"] = rules.max_rounds
        self.games["territory_tiebreak"] = rules.tiebreak == "territory"
        self.games["fog"] = rules.fog or 0
        self.games["keeps_front"] = keeps_front
        self.games["offsets"] = (0, -stride, 1, stride, -1)
        self.boards: Records = np.zeros((count, stride * stride), CELL)
        self.boards["owner"] = OFF_BOARD

    def __len__(self) -> int:
        return len(self.games)

    def start(self, slots: Slots, seeds: Seeds) -> None:
        self.games["seed"][slots] = seeds
        if (chosen := self.rules.map) is None:
            _lay_out_halves(self.games, self.boards, slots)
        elif (layout := chosen.layout) is None:
            _generate(self.games, self.boards, slots, *chosen.generator())
        else:
            for field, content in (("owner", layout.owner), ("units", layout.units)):
                grids = self._grids(field)
                grids[slots] = np.frombuffer(content, grids.dtype).reshape(grids.shape[1:])
        _begin(self.games, self.boards, slots)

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
        return self._grids(field)[slot]

    def _grids(self, field: str) -> NDArray[Any]:
        stride = self.rules.size + 2
        return self.boards[field].reshape(-1, stride, stride)[:, 1:-1, 1:-1]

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
