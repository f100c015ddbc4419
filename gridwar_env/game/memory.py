"""Where a game under fog keeps each player's memory: its belief, and the events that it saw.

Two memories follow the game's cells. Each is laid out as a game, which has no fog and no order of
activation, and has estimates for the enemy's stacks. So any bot can play on it as it stands. Its
events follow its cells, in a ring.
"""

from typing import Annotated, Protocol

import numpy as np

from gridwar_env._jit import inlined, record_dtype, signed, unsigned
from gridwar_env._jit.rows import following, views_following
from gridwar_env.game.state import CELL, CELLS_START, HEADER, Cells, Header

# A player who moves in each round waits for fewer turns than this many rounds have.
ROUNDS_OF_EVENTS = 2


class Turn(Protocol):
    """An event, as one player saw it."""

    before: Annotated[float, np.float32]  # these two are the player's own force in a fight
    after: Annotated[float, np.float32]
    cell: Annotated[int, np.int16]
    target: Annotated[int, np.int16]  # of a fight, or else NOWHERE
    player: Annotated[int, np.int8]
    skipped: Annotated[bool, np.bool_]
    captured: Annotated[bool, np.bool_]


TURN = record_dtype(Turn)
_CELL_BYTES, _TURN_BYTES = CELL.itemsize, TURN.itemsize


@inlined
def board_bytes(rows: int, cols: int) -> int:
    return CELLS_START + (rows + 2) * (cols + 2) * _CELL_BYTES


@inlined
def memory_bytes(rows: int, cols: int) -> int:
    return board_bytes(rows, cols) + ROUNDS_OF_EVENTS * rows * cols * _TURN_BYTES


@inlined
def _skip(header: Header, cells: Cells, player: int) -> int:
    return player * memory_bytes(signed(header.rows), signed(header.cols))


# `memory_of(header, cells, player)` gives the header and the cells of a player's memory.
memory_of = views_following(CELLS_START, _skip)


@inlined
def _catch_up(header: Header, cells: Cells, player: int) -> int:
    mind, board = memory_of(header, cells, player)
    mind.active, mind.player, mind.pending = header.active, header.player, header.pending
    mind.round_number, mind.afterstate = header.round_number, header.afterstate
    mind.over, mind.winner, mind.units[player] = header.over, header.winner, header.units[player]
    board[header.active].pending = cells[header.active].pending
    return _skip(header, cells, player)


# The same, brought up to this turn, and so a game to play on.
belief_of = views_following(CELLS_START, _catch_up)


@inlined
def set_header(header: Header, cells: Cells, player: int, new: Header) -> None:
    following(cells, _skip(header, cells, player), HEADER, 1)[0] = new


@inlined
def copy_memory(header: Header, cells: Cells, player: int, copy: Header, copies: Cells) -> None:
    """Give a copy one player's belief, to draw worlds from. Nobody may `play` on that copy."""
    (mind, board), (_, own) = memory_of(header, cells, player), memory_of(copy, copies, player)
    set_header(copy, copies, player, mind)
    for index in range(len(cells)):
        own[index] = board[index]
    copy.has_memory = True


@inlined
def ring_length(mind: Header) -> int:
    return ROUNDS_OF_EVENTS * signed(mind.rows) * mind.cols


@inlined
def in_ring(mind: Header, board: Cells, place: int) -> Turn:
    return following(board, 0, TURN, ring_length(mind))[unsigned(place)]


@inlined
def add_event(mind: Header, board: Cells) -> Turn:
    """The record for the next event. In a full ring, it is the oldest."""
    length, count = ring_length(mind), signed(mind.event_count)
    mind.event_count = count + 1 if count + 1 < 2 * length else length
    return in_ring(mind, board, count if count < length else count - length)


@inlined
def count_events(mind: Header) -> int:
    return min(signed(mind.event_count), ring_length(mind))


@inlined
def event_at(mind: Header, board: Cells, number: int) -> Turn:
    return in_ring(
        mind, board, (mind.event_count - count_events(mind) + number) % ring_length(mind)
    )
