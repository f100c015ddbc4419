"""The board's geometry. Kernels name a cell by its index in the array of cells."""

import numpy as np

from gridwar_env._jit import inlined, signed, unsigned
from gridwar_env.game.moves import homeward
from gridwar_env.game.state import OFF_BOARD, Cells, Header

# No index has other bits. Saying so spares Numba its check for a negative one.
_INDEX_BITS = 2**15 - 1


@inlined
def index_of(header: Header, row: int, col: int) -> int:
    return ((row + 1) * (header.width + 2) + col + 1) & _INDEX_BITS


@inlined
def _rows_above(header: Header, index: int) -> int:
    return signed(np.uint32(index) // np.uint32(header.width + 2))  # the fastest kind of division


@inlined
def row_of(header: Header, index: int) -> int:
    return _rows_above(header, index) - 1


@inlined
def col_of(header: Header, index: int) -> int:
    return index - _rows_above(header, index) * (header.width + 2) - 1


@inlined
def lines_near(header: Header, centre: int, reach: int) -> range:
    """The board's rows, or its columns, within `reach` of the row or column `centre`."""
    return range(max(centre - reach, 0), min(centre + reach + 1, header.width))


@inlined
def neighbour(header: Header, index: int, direction: int) -> int:
    return (index + header.offsets[unsigned(direction)]) & _INDEX_BITS


@inlined
def on_home_edge(header: Header, cells: Cells, index: int, player: int) -> bool:
    return cells[neighbour(header, index, homeward(player))].owner == OFF_BOARD


@inlined
def stays_on_board(header: Header, cells: Cells, direction: int) -> bool:
    return cells[neighbour(header, header.active, direction)].owner != OFF_BOARD
