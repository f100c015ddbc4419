"""Checks on a position that a user describes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwar_env.checks import InputError, shown, whole_number
from gridwar_env.game.state import MAX_SIZE, MAX_UNITS, MIN_SIZE, MOUNTAIN
from gridwar_env.game.terrain import Terrain, first_walled_off


def checked_cell(name: str, cell: Any, shape: tuple[int, ...]) -> tuple[int, int]:
    try:
        row, col = cell
    except (TypeError, ValueError):
        raise InputError(f"{name} must be a (row, col) pair, not {shown(cell)}") from None
    row = whole_number(f"{name} row", row, 0, shape[0] - 1)
    return row, whole_number(f"{name} column", col, 0, shape[1] - 1)


def checked_position(
    owner: ArrayLike,
    units: ArrayLike,
    active: Any,
    pending: ArrayLike | None,
    terrain: ArrayLike | None,
    is_over: bool = False,
) -> tuple[dict[str, NDArray[np.float64]], tuple[int, int]]:
    """Check a position, and return its grids by name and the active cell."""
    owners = _grid("owner", owner, None)
    kinds = np.zeros_like(owners) if terrain is None else _grid("terrain", terrain, owners.shape)
    require("terrain", kinds, np.isin(kinds, list(Terrain)), "0, 1, 2 or 3")
    is_open = kinds != Terrain.MOUNTAIN
    is_unowned = owners == MOUNTAIN
    require("owner", owners, np.isin(owners, (0, 1)) | is_unowned, "0 or 1")
    require("owner", owners, ~(is_unowned & is_open), "0 or 1 where terrain= has no mountain")
    if len(players := np.unique(owners[is_open])) == 1 and not is_over:
        raise InputError(f"player {players[0]:.0f} owns every cell, so the game is already over")
    if apart := first_walled_off(kinds.astype(np.int8)):
        raise InputError(f"mountains cut the board in two, so that {apart} cannot be reached")
    stacks = _grid("units", units, owners.shape)
    check_stacks(stacks, is_open)

    cell = checked_cell("active", active, owners.shape)
    if not is_open[cell] or (stacks[cell] == 0 and not is_over):
        raise InputError(f"the active cell {cell} has no units, and an empty cell never acts")

    if pending is None:
        waiting = is_open.astype(np.float64)
        waiting[cell] = 0
    else:
        waiting = _grid("pending", pending, owners.shape)
        require("pending", waiting, np.isin(waiting, (0, 1)), "true or false")
        require("pending", waiting, is_open | (waiting == 0), "false on a mountain")
        if waiting[cell]:
            raise InputError(f"the active cell {cell} is acting now, so it cannot be pending")
    return {"owner": owners, "units": stacks, "pending": waiting, "terrain": kinds}, cell


def check_stacks(stacks: NDArray[np.float64], is_open: NDArray[np.bool_]) -> None:
    require("units", stacks, (stacks >= 0) & (stacks <= MAX_UNITS), f"from 0 to {MAX_UNITS:g}")
    require("units", stacks, is_open | (stacks == 0), "0 on a mountain")


def numbers_in(name: str, values: ArrayLike) -> NDArray[np.float64]:
    try:
        grid = np.asarray(values)
    except ValueError:
        raise InputError(f"the rows of {name} differ in length") from None
    if grid.dtype.kind not in "biuf":
        raise InputError(f"{name} must be a grid of numbers, not {shown(values)}")
    return grid.astype(np.float64)


def _grid(name: str, values: ArrayLike, shape: tuple[int, ...] | None) -> NDArray[np.float64]:
    grid = numbers_in(name, values)
    if shape is not None and grid.shape != shape:
        raise InputError(f"{name} must have the shape of owner, {shape}, not {grid.shape}")
    if grid.ndim != 2 or min(grid.shape) < MIN_SIZE or max(grid.shape) > MAX_SIZE:
        raise InputError(
            f"{name} must be a grid of {MIN_SIZE} to {MAX_SIZE} rows and columns, "
            f"not of shape {grid.shape}"
        )
    return grid


def require(name: str, grid: NDArray[np.float64], valid: NDArray[np.bool_], what: str) -> None:
    if not valid.all():
        *game, row, col = place = np.argwhere(~valid)[0]
        where = f"({row}, {col})" + "".join(f" in game {number}" for number in game)
        raise InputError(f"{name} must be {what}, but is {grid[*place]:g} at {where}")
