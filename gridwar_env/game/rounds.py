"""The course of a game: its rounds, the order of activations, and the end."""

from gridwar_env._jit import compiled, inlined, unsigned
from gridwar_env.game.activation import carry_out
from gridwar_env.game.grid import index_of
from gridwar_env.game.reinforcement import reinforce
from gridwar_env.game.state import ORDER_BITS, Cells, Header
from gridwar_env.game.streams import ORDER, below, derive
from gridwar_env.game.witness import carry_out_witnessed, witness_round, witness_skip


@inlined
def order_at(cells: Cells, turn: int) -> int:
    return cells[unsigned(turn)].packed & ORDER_BITS


@inlined
def set_order(cells: Cells, turn: int, index: int) -> None:
    cells[unsigned(turn)].packed = (cells[unsigned(turn)].packed & (0xFFFF - ORDER_BITS)) | index


@compiled
def draw_order(header: Header, cells: Cells) -> None:
    """Shuffle the cells (Fisher–Yates). The order depends only on the seed, shape and round."""
    stream = derive(derive(header.seed, ORDER), header.round_number)
    placed = 0
    for row in range(header.rows):
        first = index_of(header, row, 0)
        for index in range(first, first + header.cols):
            place = below(derive(stream, placed), placed + 1)
            set_order(cells, placed, order_at(cells, place))
            set_order(cells, place, index)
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
        if header.has_memory:
            witness_round(header, cells)


@inlined
def take_turn(header: Header, cells: Cells, index: int) -> bool:
    """Use up a cell's turn. Return whether it becomes the active cell: an empty cell is skipped."""
    cell = cells[index]
    if not cell.pending:
        return False
    cell.pending = False
    header.pending -= 1
    if cell.units == 0:
        if header.has_memory:
            witness_skip(header, cells, index)
        return False
    header.active = index
    header.player = cell.owner
    header.afterstate = False
    return True


@inlined
def take_next_turn(header: Header, cells: Cells) -> bool:
    """`take_turn`, for the next cell in the round's order. A cell must be pending."""
    if header.turn == 0:
        draw_order(header, cells)
    header.turn += 1
    return take_turn(header, cells, order_at(cells, header.turn - 1))


@inlined
def run_to_next_decision(header: Header, cells: Cells) -> None:
    while not header.over:
        if header.pending == 0:
            end_round(header, cells)
        elif take_next_turn(header, cells):
            return
    header.afterstate = False


@inlined
def wait_for_chance(header: Header, cells: Cells) -> None:
    """Stop in an afterstate. A finished round is ended first, so chance has a cell to pick."""
    header.afterstate = True
    if header.pending == 0 and not header.over:
        end_round(header, cells)


@compiled
def _has_units(cells: Cells) -> bool:
    for index in range(len(cells)):  # noqa: SIM110 (Numba compiles no generator)
        if cells[index].units > 0:
            return True
    return False


@compiled
def play(header: Header, cells: Cells, direction: int, fraction: float, advance: bool) -> None:
    header.moves[header.player] += 1
    if header.has_memory:
        carry_out_witnessed(header, cells, direction, fraction)
    else:
        carry_out(header, cells, direction, fraction)
    if header.supplied[0] + header.supplied[1] == 0 and not (header.over or _has_units(cells)):
        stop_at_round_limit(header)  # nobody can ever move again
    if advance:
        run_to_next_decision(header, cells)
    else:
        wait_for_chance(header, cells)
