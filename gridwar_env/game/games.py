"""The storage that `Game` and `GameBatch` share, and views into it.

Only the layers that call kernels, from `game` up to `sim`, touch `_states`.
"""

import pkgutil
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import Records, kernel
from gridwar_env._jit.buffers import pooled
from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.checks import InputError, shown
from gridwar_env.game.fog import is_visible, observer_of
from gridwar_env.game.grid import index_of
from gridwar_env.game.memory import board_bytes, memory_bytes
from gridwar_env.game.move_log import NO_LOG, new_move_log
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import (
    CELL,
    CELLS_START,
    HEADER,
    NOBODY,
    OFFSETS,
    TERRAIN_SHIFT,
    EnvIds,
    Flags,
    Seats,
    States,
    unpack,
)
from gridwar_env.game.witness import witnesses


@cache
def above(name: str) -> Any:
    """A function of a higher layer, behind a public method. It is imported at its first use."""
    return pkgutil.resolve_name(f"gridwar_env.{name}")


def _grid(field: str, about: str) -> Any:
    def copy_of(games: "Games") -> NDArray[Any]:
        grids = (games._grids[field] if games._grids else grids_of(games, field))[games._shown]
        np.copyto(copy := pooled(grids.shape, grids.dtype), grids)
        return copy

    return property(copy_of, doc=about)


class Games(OwnsArrays):
    """Games on boards of one shape."""

    _states: States
    _rules: Rules  # if the games' rules differ, each header holds its own game's
    _log: Records = NO_LOG  # copies have none
    _grids: dict[str, NDArray[Any]] | None = None  # cached grids, valid until a game changes
    _shown: int | slice = slice(None)  # the games that the arrays below show

    owner: NDArray[np.int8] = _grid("owner", "The player who owns each cell, or -1 for a mountain.")
    units: NDArray[np.float64] = _grid("units", "The units in each cell, as float64.")
    supplied: Flags = _grid("supplied", "The cells that are joined to their owner's home edge.")
    pending: Flags = _grid("pending", "The cells that are still to activate in this round.")

    @classmethod
    def _holding(cls, states: States, rules: Rules) -> Self:
        games = object.__new__(cls)
        games._states, games._rules = states, rules
        return games

    @property
    def shape(self) -> tuple[int, int]:
        """The board's `(rows, cols)`."""
        return self._rules.shape

    @property
    def visible(self) -> Flags:
        """The cells whose units the mover can see. In an `Encoder`, what the observer can see."""
        return visible_to(self)[self._shown]

    @property
    def belief(self) -> NDArray[np.float64]:
        """`units`, with the tracker's estimate for each stack that is not `visible`."""
        return belief_held_by(self)[self._shown]

    @property
    def terrain(self) -> NDArray[np.int8]:
        """Each cell's `Terrain`: 0 for a plain, 1 for a mountain, 2 for a fort and 3 for a city."""
        return (grids_of(self, "packed")[self._shown] >> TERRAIN_SHIFT).astype(np.int8)

    def copy(self) -> Self:
        """Return an exact, independent copy, which includes the hidden order of activation."""
        return self._holding(self._states.copy(), self._rules)

    __copy__ = copy

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if (
            self._states.shape[1] != row_bytes(self._rules)
            or not headers_of(self)["cell_count"].all()
        ):
            raise InputError(
                "this game was pickled by another release: to store one, save a Replay"
            )


def checked_games(games: object) -> Games:
    if not isinstance(games, Games):
        raise InputError(f"expected a Game or a GameBatch, not {shown(games)}")
    return games


def headers_of(games: Games) -> Records:
    """A view of the headers, in shape (games,)."""
    return np.ndarray(len(games._states), HEADER, games._states, 0, games._states.shape[1:])


def cells_of(games: Games) -> Records:
    """A view of the cells, in shape (games, cells)."""
    return games._states[:, CELLS_START : board_bytes(*games.shape)].view(CELL)


def row_bytes(rules: Rules) -> int:
    """The length of a game's state. Fog adds the memories, and loads the code that keeps them."""
    if not rules.fog:
        return board_bytes(*rules.shape)
    witnesses.load()
    return board_bytes(*rules.shape) + 2 * memory_bytes(*rules.shape)


def with_room(states: States, rules: Rules) -> States:
    """These states in rows as long as `rules` ask. It copies them only if they are not."""
    if (lack := row_bytes(rules) - states.shape[1]) > 0:
        return np.pad(states, ((0, 0), (0, lack)))
    return np.ascontiguousarray(states[:, :lack] if lack else states)


def memories_of(games: Games) -> States:
    """A view of the memories of games under fog, in shape (games, players, bytes)."""
    shape = len(games._states), 2, memory_bytes(*games.shape)
    return games._states[:, board_bytes(*games.shape) :].reshape(shape)


def minds_of(games: Games) -> Records:
    """A view of the memories' headers, in shape (games, players)."""
    return memories_of(games)[:, :, : HEADER.itemsize].view(HEADER)[:, :, 0]


def observers_of(games: Games, player: int = NOBODY) -> tuple[EnvIds, Seats]:
    """An index into `memories_of`, for `player`, or by default for each game's `observer_of`."""
    headers, ids = headers_of(games), np.arange(len(games._states))
    own = np.where(headers["observer"] == NOBODY, headers["player"], headers["observer"])
    return ids, own if player == NOBODY else np.full_like(own, player)


def believed_units(games: Games) -> NDArray[np.float64]:
    """A view of the memories' stacks, in shape (games, players, rows, cols)."""
    rows, cols = games.shape
    cells = memories_of(games)[:, :, CELLS_START : board_bytes(rows, cols)].view(CELL)
    return cells["units"].reshape(-1, 2, rows + 2, cols + 2)[..., 1:-1, 1:-1]


def active_cells(games: Games) -> Flags:
    """Marks the cell to act in each game that waits for a move, in shape (games, rows, cols)."""
    headers, marks = headers_of(games), np.zeros((len(games._states), *games.shape), np.bool_)
    rows, cols = np.divmod(headers["active"], games.shape[1] + 2)
    marks[np.arange(len(marks)), rows - 1, cols - 1] = ~(headers["afterstate"] | headers["over"])
    return marks


def belief_held_by(games: Games, player: int = NOBODY) -> NDArray[np.float64]:
    """Each game's stacks as `player` estimates them, by default its observer."""
    if not games._rules.fog:
        return grids_of(games, "units").copy()
    headers, truth = headers_of(games), grids_of(games, "units")
    belief = believed_units(games)[observers_of(games, player)]
    belief[active_cells(games) & (belief == 0)] = np.finfo(float).tiny  # an empty cell never acts
    return np.where(headers["has_memory"][:, None, None], belief, truth)


def grids_of(games: Games, field: str) -> NDArray[Any]:
    """A view of one field of the cells, in shape (games, rows, cols)."""
    rows, cols = games._rules.shape
    return cells_of(games)[field].reshape(-1, rows + 2, cols + 2)[:, 1:-1, 1:-1]


def write_grids(games: Games, env_ids: EnvIds, grids: dict[str, NDArray[Any]]) -> None:
    """Write grids into games that are yet to start. Each key is a `Cell` field, or "terrain"."""
    for field, grid in grids.items():
        if field == "terrain":
            field, grid = "packed", grid.astype(np.uint16) << TERRAIN_SHIFT
        grids_of(games, field)[env_ids] = grid


def holds_terrain(games: Games) -> bool:
    """Whether a game has terrain, or is under rules that draw some."""
    flags = games._states[:, OFFSETS["has_terrain"]]
    return games._rules.has_terrain or bool(flags[0] if len(flags) == 1 else flags.any())


def log_moves(games: Games) -> Records:
    """Start to record every move, and return the move log."""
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
    """The cells whose units `player` can see. By default, the player is each game's mover."""
    visible = np.ones((len(games._states), *games.shape), np.bool_)
    if games._rules.fog:
        _mark_visible(games._states, player, visible)
    return visible
