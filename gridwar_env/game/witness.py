"""What each player learns as a game under fog goes on. Only this module tells the memories."""

import numpy as np

from gridwar_env._jit import compiled, inlined, signed
from gridwar_env._jit.apart import Apart
from gridwar_env.game.activation import carry_out, foresee_fight
from gridwar_env.game.fog import is_visible
from gridwar_env.game.grid import col_of, cols_near, index_of, neighbour, row_of, rows_near
from gridwar_env.game.memory import (
    Turn,
    add_event,
    belief_of,
    in_ring,
    memory_of,
    ring_length,
    set_header,
)
from gridwar_env.game.moves import UP
from gridwar_env.game.state import CELL, HEADER, NOBODY, NOWHERE, Cells, Header, enemy_of
from gridwar_env.game.tracker import (
    begin_belief,
    correct,
    spread,
    track_fight,
    track_round,
    track_unseen_move,
)

# Every game under fog calls these. They are loaded when its row is made, or unpickled.
witnesses, A_GAME = Apart("the memories under fog"), (np.zeros(1, HEADER)[0], np.zeros(1, CELL))


@witnesses.taking(*A_GAME, 0, False)
def begin_memory(header: Header, cells: Cells, player: int, keeps: bool) -> None:
    """Begin a player's memory from this position, or with `keeps` fit it to a changed game."""
    mind, board = memory_of(header, cells, player)
    count, total = mind.event_count * keeps, mind.units[enemy_of(player)]
    set_header(header, cells, player, header)
    mind.seed, mind.turn, mind.fog, mind.observer = np.uint64(0), 0, 0, NOBODY
    mind.has_memory, mind.event_count, mind.units[enemy_of(player)] = False, count, total
    begin_belief(header, cells, player, keeps)
    for place in range(0 if keeps else ring_length(mind)):  # a censored copy must not hold them
        event = in_ring(mind, board, place)
        event.before = event.after = 0.0


@inlined
def begin_memories(header: Header, cells: Cells, keeps: bool) -> None:
    """A game under fog must have room for them."""
    for player in range(2 if header.fog else 0):
        begin_memory(header, cells, player, keeps and header.has_memory)
    header.has_memory = header.fog != 0


@inlined
def _note(mind: Header, board: Cells, index: int, skipped: bool) -> Turn:
    """Record a turn without a fight."""
    event = add_event(mind, board)
    event.cell, event.player, event.skipped = index, board[index].owner, skipped
    event.target, event.captured, event.before, event.after = NOWHERE, False, 0.0, 0.0
    board[index].pending = False
    return event


@witnesses.taking(*A_GAME, 0)
def witness_skip(header: Header, cells: Cells, index: int) -> None:
    for player in range(2):
        mind, board = memory_of(header, cells, player)
        _note(mind, board, index, True)
        if cells[index].owner != player:
            correct(mind, board, header.fog, index, 0.0)


@witnesses.taking(*A_GAME)
def witness_round(header: Header, cells: Cells) -> None:
    for player in range(2):
        mind, board = memory_of(header, cells, player)
        track_round(mind, board, header.fog, enemy_of(player))


@inlined
def _look(header: Header, cells: Cells, player: int, board: Cells, index: int) -> None:
    if is_visible(header, cells[index], player):
        board[index].units = cells[index].units


@compiled
def _witness_fight(header: Header, cells: Cells, direction: int, fraction: float) -> None:
    source, target = signed(header.active), neighbour(header, header.active, direction)
    force, defenders = fraction * cells[source].units, cells[target].units
    fight = foresee_fight(header, cells, force, target)
    for player in range(2):
        mind, board = belief_of(header, cells, player)
        own = (force, fight.attackers) if player == header.player else (defenders, fight.defenders)
        event = _note(mind, board, source, False)
        event.target, event.captured = target, fight.captured
        event.before, event.after = own
        track_fight(mind, board, header.fog, player, target, (own[0], own[1], fight.captured))
    carry_out(header, cells, direction, fraction)
    reach = max(header.fog * fight.captured, 1)  # a capture brings other cells into view
    for player in range(2):
        _, board = memory_of(header, cells, player)
        for row in rows_near(header, row_of(header, target), reach):
            for col in cols_near(header, col_of(header, target), reach):
                _look(header, cells, player, board, index_of(header, row, col))


@witnesses.taking(*A_GAME, 0, 0.0)
def carry_out_witnessed(header: Header, cells: Cells, direction: int, fraction: float) -> None:
    """`carry_out`, and tell each player what it sees of that."""
    source, target = signed(header.active), neighbour(header, header.active, direction)
    own, own_board = memory_of(header, cells, signed(header.player))
    own.event_count *= header.keeps_events
    if cells[target].owner != header.player:
        _witness_fight(header, cells, direction, fraction)
        return
    carry_out(header, cells, direction, fraction)
    _note(own, own_board, source, False)
    own_board[source].units, own_board[target].units = cells[source].units, cells[target].units

    other = enemy_of(signed(header.player))
    mind, board = memory_of(header, cells, other)
    _note(mind, board, source, False)
    sees_source = is_visible(header, cells[source], other)
    sees_target = is_visible(header, cells[target], other)
    if sees_source and not sees_target:
        spread(mind, board, header.fog, source, board[source].units - cells[source].units, UP)
    elif sees_target and not sees_source:
        arrived = cells[target].units - board[target].units
        board[source].units = max(board[source].units - arrived, 0.0)
    elif not sees_source:
        track_unseen_move(mind, board, header.fog, source)
    _look(header, cells, other, board, source)
    _look(header, cells, other, board, target)
