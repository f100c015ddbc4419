"""The state of one game: a `Header` record, and a flat array of `Cell` records.

The board is stored row by row inside a border of `OFF_BOARD` cells, so every cell on the board has
four neighbours in the array. Kernels name a cell by its index there.
"""

from collections.abc import MutableSequence
from typing import Annotated, Protocol, cast, get_type_hints

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import inlined, signed, unsigned

HOLD, UP, RIGHT, DOWN, LEFT = range(5)
DIRECTIONS = (UP, RIGHT, DOWN, LEFT)

MIN_SIZE, MAX_SIZE = 2, 100
MAX_UNITS = 1e12  # in one cell of a position that a user gives

NOBODY = -1  # as a winner or a seat
OFF_BOARD = 2  # as an owner
NOWHERE = 0  # as an index: a corner of the border

# No index has other bits. Saying so spares Numba its check for a negative one.
_INDEX_BITS = 2**15 - 1

# A search keeps its cells to visit in a list threaded through `Cell.link`.
UNLISTED = 0
END_OF_LIST = -1


class Cell(Protocol):
    units: Annotated[float, np.float64]
    order: Annotated[int, np.uint16]  # in cells[k], the index of the k-th cell to act this round
    link: Annotated[int, np.int16]
    owner: Annotated[int, np.int8]
    supplied: Annotated[bool, np.bool_]
    pending: Annotated[bool, np.bool_]
    front_distance: Annotated[int, np.uint8]  # steps to the nearest enemy cell


class Header(Protocol):
    seed: Annotated[np.uint64, np.uint64]
    moves: Annotated[MutableSequence[int], (np.int64, 2)]  # this and the next three: by player
    units: Annotated[MutableSequence[float], (np.float64, 2)]
    owned: Annotated[MutableSequence[int], (np.int32, 2)]
    supplied: Annotated[MutableSequence[int], (np.int32, 2)]
    offsets: Annotated[MutableSequence[int], (np.int16, 5)]  # to a neighbour's index, by direction
    width: Annotated[int, np.int16]  # `size` and `round` would be hidden by NumPy's attributes
    max_rounds: Annotated[int, np.int32]
    round_number: Annotated[int, np.int32]
    turn: Annotated[int, np.uint16]  # how much of the round's order is used up
    pending: Annotated[int, np.int16]
    active: Annotated[int, np.uint16]
    player: Annotated[int, np.int8]
    winner: Annotated[int, np.int8]
    over: Annotated[bool, np.bool_]
    territory_tiebreak: Annotated[bool, np.bool_]
    keeps_front: Annotated[bool, np.bool_]  # without it, `front_distance` goes stale
    fog: Annotated[int, np.uint8]  # 0 for none


class Cells(Protocol):
    def __getitem__(self, index: int, /) -> Cell: ...
    def __setitem__(self, index: int, cell: Cell, /) -> None: ...
    def __len__(self) -> int: ...


Records = NDArray[np.record]
EnvIds = NDArray[np.intp]  # which games of a batch
Seats = NDArray[np.int8]  # a player for each game


def record_dtype(fields: type) -> np.dtype[np.record]:
    """The NumPy layout of a class whose fields are annotated like those of `Cell`."""
    hints = get_type_hints(fields, include_extras=True)
    layout = np.dtype([(name, hint.__metadata__[0]) for name, hint in hints.items()], align=True)
    # np.record keeps `cell.units` working with the JIT off.
    return cast("np.dtype[np.record]", np.dtype((np.record, layout)))


CELL = record_dtype(Cell)
HEADER = record_dtype(Header)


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
def neighbour(header: Header, index: int, direction: int) -> int:
    return (index + header.offsets[unsigned(direction)]) & _INDEX_BITS


@inlined
def enemy_of(player: int) -> int:
    return 1 - player


@inlined
def forward(player: int) -> int:
    """The direction of the enemy's home edge."""
    return RIGHT + player * (LEFT - RIGHT)


@inlined
def homeward(player: int) -> int:
    return forward(enemy_of(player))


@inlined
def on_home_edge(header: Header, cells: Cells, index: int, player: int) -> bool:
    return cells[neighbour(header, index, homeward(player))].owner == OFF_BOARD


@inlined
def stays_on_board(header: Header, cells: Cells, direction: int) -> bool:
    return cells[neighbour(header, header.active, direction)].owner != OFF_BOARD


@inlined
def copy_game(header: Header, cells: Cells, games: Records, into: Cells) -> None:
    """Overwrite `games[0]` and `into`, which has the same size."""
    games[0] = header
    for index in range(len(cells)):
        into[index] = cells[index]
