"""The storage that `Game` and `GameBatch` share, and views into it.

Only the layers that call kernels, from `game` up to `sim`, touch `_states`.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import kernel
from gridwar_env._jit.buffers import pooled
from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env._jit.records import Records
from gridwar_env.game.fog import is_visible, observer_of
from gridwar_env.game.grid import index_of
from gridwar_env.game.move_log import NO_LOG, new_move_log
from gridwar_env.game.rules import Rules, write_rules
from gridwar_env.game.state import (
    CELL,
    CELLS_START,
    HEADER,
    NOBODY,
    OFF_BOARD,
    Flags,
    States,
    unpack,
)


class Games(OwnsArrays):
    """Games on boards of one size."""

    _states: States
    _rules: Rules  # each header has the game's own, where the games' rules differ
    _log: Records = NO_LOG  # copies have none
    _grids: dict[str, NDArray[Any]] | None = None  # read ahead of time, until a game changes
    _shown: int | slice = slice(None)  # the games that the arrays below show

    @classmethod
    def _holding(cls, states: States, rules: Rules) -> Self:
        games = object.__new__(cls)
        games._states, games._rules = states, rules
        return games

    @property
    def shape(self) -> tuple[int, int]:
        """The board's `(rows, cols)`."""
        return self._rules.size, self._rules.size

    @property
    def owner(self) -> NDArray[np.int8]:
        return self._grid("owner")

    @property
    def units(self) -> NDArray[np.float64]:
        return self._grid("units")

    @property
    def supplied(self) -> Flags:
        return self._grid("supplied")

    @property
    def pending(self) -> Flags:
        """The cells that are still to activate in this round."""
        return self._grid("pending")

    @property
    def visible(self) -> Flags:
        """The cells whose units the mover may know, or in an encoder the observing player."""
        return visible_to(self)[self._shown]

    @property
    def terrain(self) -> NDArray[np.int8]:
        """0 for a plain cell, as all cells are."""
        return np.zeros_like(self.owner)

    def copy(self) -> Self:
        """An exact and independent copy, the order of the activations to come included."""
        return self._holding(self._states.copy(), self._rules)

    __copy__ = copy

    def _grid(self, field: str) -> NDArray[Any]:
        grids = (self._grids[field] if self._grids else grids_of(self, field))[self._shown]
        np.copyto(copy := pooled(grids.shape, grids.dtype), grids)
        return copy


def blank_states(count: int, rules: Rules) -> States:
    """Room for games that are yet to start."""
    stride = rules.size + 2
    states = np.zeros((count, CELLS_START + stride**2 * CELL.itemsize), np.int8)
    headers = headers_of(games := Games._holding(states, rules))
    write_rules(rules, headers)
    headers["width"], headers["offsets"] = rules.size, (0, -stride, 1, stride, -1)
    headers["keeps_front"], headers["observer"] = True, NOBODY
    cells_of(games)["owner"] = OFF_BOARD
    return states


def headers_of(games: Games) -> Records:
    """A view, in shape (games,)."""
    return np.ndarray(len(games._states), HEADER, games._states, 0, games._states.shape[1:])


def cells_of(games: Games) -> Records:
    """A view, in shape (games, cells)."""
    return games._states[:, CELLS_START:].view(CELL)


def grids_of(games: Games, field: str) -> NDArray[Any]:
    """A view of one field of the cells, in shape (games, rows, cols)."""
    stride = games._rules.size + 2
    return cells_of(games)[field].reshape(-1, stride, stride)[:, 1:-1, 1:-1]


def log_moves(games: Games) -> Records:
    """Have every move from here on written into the log that this returns."""
    games._log = new_move_log(len(games._states), games._rules)
    return games._log


@kernel
def _mark_visible(states: States, player: int, visible: Flags) -> None:
    for env_id, grid in enumerate(visible):
        header, cells = unpack(states, env_id)
        observer = observer_of(header) if player == NOBODY else player
        for row, col in np.ndindex(grid.shape):
            grid[row, col] = is_visible(header, cells[index_of(header, row, col)], observer)


def visible_to(games: Games, player: int = NOBODY) -> Flags:
    """By default, to each game's mover."""
    visible = np.ones((len(games._states), *games.shape), np.bool_)
    if games._rules.fog:
        _mark_visible(games._states, player, visible)
    return visible
