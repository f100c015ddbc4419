"""The state of one game: a row of bytes, which holds a `Header` and then an array of `Cell`.

The board is stored row by row inside a border of `OFF_BOARD` cells, so every cell on the board has
four neighbours in the array. Neither border cells nor mountains have a player as their owner.
Under fog the row goes on with what the players remember: see `memory.py`.
"""

from collections.abc import MutableSequence
from typing import Annotated, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import inlined, record_dtype, unsigned
from gridwar_env._jit.rows import lower_as_views

MIN_SIZE, MAX_SIZE = 2, 100
MAX_UNITS = 1e12  # in one cell of a position that a user gives

NOBODY = -1  # as a winner or a seat
BOTH = 2  # as a seat
MOUNTAIN, OFF_BOARD = -1, -2  # as owners
NOWHERE = 0  # as an index: a corner of the border

# A flood fill keeps the cells to visit in a linked list, through `Cell.link`.
UNLISTED = 0
END_OF_LIST = -1

# Two numbers share `Cell.packed`, so that a cell fits 16 bytes. The high bits are the cell's
# terrain. The low bits of cells[k] are the index of the k-th cell to act in this round.
TERRAIN_SHIFT = 14
ORDER_BITS = 2**TERRAIN_SHIFT - 1


class Cell(Protocol):
    units: Annotated[float, np.float64]
    packed: Annotated[int, np.uint16]  # see `TERRAIN_SHIFT`
    link: Annotated[int, np.int16]
    owner: Annotated[int, np.int8]
    supplied: Annotated[bool, np.bool_]
    pending: Annotated[bool, np.bool_]
    front_distance: Annotated[int, np.uint8]  # steps to the nearest enemy cell, round mountains


class Header(Protocol):
    seed: Annotated[np.uint64, np.uint64]
    moves: Annotated[MutableSequence[int], (np.int64, 2)]  # this and the next four: by player
    units: Annotated[MutableSequence[float], (np.float64, 2)]
    owned: Annotated[MutableSequence[int], (np.int32, 2)]
    supplied: Annotated[MutableSequence[int], (np.int32, 2)]
    supplied_cities: Annotated[MutableSequence[int], (np.int16, 2)]
    max_rounds: Annotated[int, np.int32]
    round_number: Annotated[int, np.int32]  # `round` would be hidden by NumPy's attribute
    offsets: Annotated[MutableSequence[int], (np.int16, 5)]  # to a neighbour's index, by direction
    rows: Annotated[int, np.int16]
    cols: Annotated[int, np.int16]
    turn: Annotated[int, np.uint16]  # turns used of the round's order; 0 if it is not drawn
    pending: Annotated[int, np.int16]
    active: Annotated[int, np.uint16]
    fog: Annotated[int, np.int16]  # 0 for none, or BLIND
    player: Annotated[int, np.int8]
    winner: Annotated[int, np.int8]
    over: Annotated[bool, np.bool_]
    afterstate: Annotated[bool, np.bool_]  # then `active` and `player` are those of the last move
    observer: Annotated[int, np.int8]  # whose view a censored copy holds, or NOBODY
    tiebreak: Annotated[bool, np.bool_]
    has_terrain: Annotated[bool, np.bool_]
    has_memory: Annotated[bool, np.bool_]  # the row holds the players' memories, kept up to date
    keeps_events: Annotated[bool, np.bool_]  # a player's own move then clears none of its events
    cell_count: Annotated[int, np.int16]  # with the border
    event_count: Annotated[int, np.uint16]  # in the header of a memory
    reinforcement: Annotated[float, np.float64]
    per_reinforcement: Annotated[float, np.float64]  # its inverse, to spare divisions
    odds: Annotated[MutableSequence[float], (np.float64, 2)]  # tying force ratios: see `set_odds`
    attacker_break: Annotated[float, np.float64]
    defender_break: Annotated[float, np.float64]
    defender_strength: Annotated[float, np.float64]


class Cells(Protocol):
    def __getitem__(self, index: int, /) -> Cell: ...
    def __setitem__(self, index: int, cell: Cell, /) -> None: ...
    def __len__(self) -> int: ...


States = NDArray[np.int8]  # a row for each game
EnvIds = NDArray[np.intp]  # which games of a batch
Seats = NDArray[np.int8]  # a player for each game
Flags = NDArray[np.bool_]

CELL = record_dtype(Cell)
HEADER = record_dtype(Header)
_HEADER_END = HEADER.itemsize
OFFSETS = {name: field[1] for name, field in (HEADER.fields or {}).items()}  # in bytes
CELLS_START = _HEADER_END + -_HEADER_END % CELL.itemsize


def unpack(states: States, env_id: int) -> tuple[Header, Any]:
    """Views of one game's header and `Cells`."""
    row = states[env_id]
    header = row[:_HEADER_END].view(HEADER)[0]
    return header, row[CELLS_START:].view(CELL)[: header.cell_count]


lower_as_views(unpack, HEADER, CELL, CELLS_START, "cell_count")


@inlined
def enemy_of(player: int) -> int:
    return 1 - player


@inlined
def is_open(cell: Cell) -> bool:
    """Whether units can stand there: the cell is on the board, and is not a mountain."""
    return cell.owner >= 0


@inlined
def relative_units(header: Header, units: float) -> float:
    """Units in multiples of the reinforcement. On this scale, every rate gives the same game."""
    return units * header.per_reinforcement


@inlined
def is_to_move(header: Header, seat: int) -> bool:
    return ((header.player == seat) | (seat == BOTH)) & (not header.over) & (not header.afterstate)


@inlined
def copy_game(header: Header, cells: Cells, into: States) -> None:
    """Copy a game, without its memories, over the first game of `into`, of the same shape."""
    into[0][:_HEADER_END].view(HEADER)[0] = header
    copy, copies = unpack(into, 0)
    copy.has_memory = False
    for index in range(len(cells)):
        copies[index] = cells[index]


@inlined
def copy_row(states: States, env_id: int, into: States, place: int) -> None:
    """Copy a game with its memories, into a row of the same length."""
    row, copy = states[env_id], into[place]
    for byte in range(len(row)):
        copy[unsigned(byte)] = row[unsigned(byte)]
