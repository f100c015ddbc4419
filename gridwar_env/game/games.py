"""Games under the same rules, in two arrays. Everything that plays a game holds one of these."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import kernel
from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.checks import whole_number
from gridwar_env.game.maps.generator import generate
from gridwar_env.game.move_log import NO_LOG
from gridwar_env.game.rules import Rules
from gridwar_env.game.setup import begin, lay_out_halves
from gridwar_env.game.state import CELL, HEADER, OFF_BOARD, EnvIds, Records, Seats
from gridwar_env.game.streams import NEXT_GAME, Seeds, derive


@kernel
def _lay_out_halves(games: Records, boards: Records, env_ids: EnvIds) -> None:
    for env_id in env_ids:
        lay_out_halves(games[env_id], boards[env_id])


@kernel
def _generate(
    games: Records, boards: Records, env_ids: EnvIds, which_set: int, levels: int
) -> None:
    for env_id in env_ids:
        generate(games[env_id], boards[env_id], which_set, levels)


@kernel
def _begin(games: Records, boards: Records, env_ids: EnvIds) -> None:
    for env_id in env_ids:
        begin(games[env_id], boards[env_id])


@kernel
def _next_seeds(games: Records, env_ids: EnvIds, seeds: Seeds) -> None:
    for place, env_id in enumerate(env_ids):
        seeds[place] = derive(games[env_id].seed, NEXT_GAME)


class Batch(OwnsArrays):
    """`games[env_id]` is a game's header and `boards[env_id]` its cells. `start` comes first."""

    move_log: Records = NO_LOG  # where the moves are noted. Copies of games have none.

    def __init__(self, count: int, rules: Rules, keeps_front: bool = True) -> None:
        count = whole_number("num_envs", count, 1, rules.largest_batch)
        stride = rules.size + 2
        self.rules = rules
        self.env_ids: EnvIds = np.arange(count)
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

    def start(self, env_ids: EnvIds, seeds: Seeds) -> None:
        self.games["seed"][env_ids] = seeds
        if (chosen := self.rules.map) is None:
            _lay_out_halves(self.games, self.boards, env_ids)
        elif (layout := chosen.layout) is None:
            _generate(self.games, self.boards, env_ids, *chosen.generator())
        else:
            for field, content in (("owner", layout.owner), ("units", layout.units)):
                grids = self._grids(field)
                grids[env_ids] = np.frombuffer(content, grids.dtype).reshape(grids.shape[1:])
        _begin(self.games, self.boards, env_ids)

    def next_seeds(self, env_ids: EnvIds) -> Seeds:
        """The seeds of the games that follow these, so that one seed fixes a slot's every game."""
        seeds = np.empty(len(env_ids), np.uint64)
        _next_seeds(self.games, env_ids, seeds)
        return seeds

    def waiting_for(self, seats: Seats) -> EnvIds:
        """The games in which `seats[env_id]` is to move."""
        return np.flatnonzero((self.games["player"] == seats) & ~self.games["over"])

    def grid(self, env_id: int, field: str) -> NDArray[Any]:
        """A (size, size) view of one field of a game's cells."""
        return self._grids(field)[env_id]

    def _grids(self, field: str) -> NDArray[Any]:
        stride = self.rules.size + 2
        return self.boards[field].reshape(-1, stride, stride)[:, 1:-1, 1:-1]

    def extract(self, env_id: int) -> Self:
        """A copy of one game, as a batch of its own."""
        games, boards = self.games[env_id : env_id + 1], self.boards[env_id : env_id + 1]
        return self._holding(self.rules, games.copy(), boards.copy())

    def take(self, env_ids: EnvIds) -> Self:
        """A copy of some games, which may be none."""
        return self._holding(
            self.rules, self.games.take(env_ids), self.boards.take(env_ids, axis=0)
        )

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
        batch.rules, batch.env_ids = rules, np.arange(len(games))
        batch.games, batch.boards = games, boards
        return batch
