"""The course of a game: reinforcement, the order of activations, and the end."""

from gridwar_env._jit import compiled, inlined
from gridwar_env.game.activation import carry_out
from gridwar_env.game.grid import index_of
from gridwar_env.game.state import Cells, Header
from gridwar_env.game.streams import ORDER, below, derive


@inlined
def reinforce(header: Header, cells: Cells) -> None:
    """Every supplied cell gains a unit, and every cell is to activate again."""
    for row in range(header.width):
        first = index_of(header, row, 0)
        for index in range(first, first + header.width):
            cells[index].units += cells[index].supplied
            cells[index].pending = True
    for player in range(2):
        header.units[player] += header.supplied[player]
    header.pending = header.width * header.width


@compiled
def draw_order(header: Header, cells: Cells) -> None:
    """Shuffle every coordinate, by the seed, the size and the round alone."""
    stream = derive(derive(header.seed, ORDER), header.round_number)
    placed = 0
    for row in range(header.width):
        for col in range(header.width):
            place = below(derive(stream, placed), placed + 1)
            cells[placed].order = cells[place].order
            cells[place].order = index_of(header, row, col)
            placed += 1


@inlined
def stop_at_round_limit(header: Header) -> None:
    header.over = True
    if header.tiebreak and header.owned[0] != header.owned[1]:
        header.winner = 0 if header.owned[0] > header.owned[1] else 1


@compiled
def end_round(header: Header, cells: Cells) -> None:
    if header.round_number == header.max_rounds:
        stop_at_round_limit(header)
    else:
        header.round_number += 1
        reinforce(header, cells)
        header.turn = 0


@inlined
def take_turn(header: Header, cells: Cells, index: int) -> bool:
    """Use up a cell's turn. Return whether it becomes the active cell, or is skipped."""
    cell = cells[index]
    if not cell.pending:
        return False
    cell.pending = False
    header.pending -= 1
    if cell.units == 0:
        return False
    header.active = index
    header.player = cell.owner
    header.afterstate = False
    return True


@inlined
def run_to_next_decision(header: Header, cells: Cells) -> None:
    while not header.over:
        if header.pending == 0:
            end_round(header, cells)
        else:
            if header.turn == 0:
                draw_order(header, cells)
            index = cells[header.turn].order
            header.turn += 1
            if take_turn(header, cells, index):
                return
    header.afterstate = False


@inlined
def wait_for_chance(header: Header, cells: Cells) -> None:
    """Stop in an afterstate, which is over or has a pending cell."""
    header.afterstate = True
    if header.pending == 0 and not header.over:
        end_round(header, cells)


@compiled
def play(header: Header, cells: Cells, direction: int, fraction: float, advance: bool) -> None:
    header.moves[header.player] += 1
    carry_out(header, cells, direction, fraction)
    if advance:
        run_to_next_decision(header, cells)
    else:
        wait_for_chance(header, cells)
