"""The course of a game: reinforcement, the order of activations, and the end."""

from gridwar_env.core.activation import activate
from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.state import Cells, Header, index_of
from gridwar_env.core.streams import ORDER, below, derive


@inlined
def reinforce(game: Header, cells: Cells) -> None:
    """Every supplied cell gains a unit, and every cell is to activate again."""
    for row in range(game.width):
        first = index_of(game, row, 0)
        for index in range(first, first + game.width):
            cells[index].units += cells[index].supplied
            cells[index].pending = True
    for player in range(2):
        game.units[player] += game.supplied[player]
    game.pending = game.width * game.width


@compiled
def draw_order(game: Header, cells: Cells) -> None:
    """Shuffle every coordinate, by the seed, the size and the round alone."""
    stream = derive(derive(game.seed, ORDER), game.round_number)
    placed = 0
    for row in range(game.width):
        for col in range(game.width):
            place = below(derive(stream, placed), placed + 1)
            cells[placed].order = cells[place].order
            cells[place].order = index_of(game, row, col)
            placed += 1
    game.turn = 0


@inlined
def stop_at_round_limit(game: Header) -> None:
    game.over = True
    if game.territory_tiebreak and game.owned[0] != game.owned[1]:
        game.winner = 0 if game.owned[0] > game.owned[1] else 1


@compiled
def end_round(game: Header, cells: Cells) -> None:
    if game.round_number == game.max_rounds:
        stop_at_round_limit(game)
    else:
        game.round_number += 1
        reinforce(game, cells)
        draw_order(game, cells)


@inlined
def take_turn(game: Header, cells: Cells, index: int) -> bool:
    """Use up a cell's turn. Return whether it becomes the active cell, or is skipped."""
    cell = cells[index]
    if not cell.pending:
        return False
    cell.pending = False
    game.pending -= 1
    if cell.units == 0:
        return False
    game.active = index
    game.player = cell.owner
    return True


@inlined
def run_to_next_decision(game: Header, cells: Cells) -> None:
    while not game.over:
        if game.pending == 0:
            end_round(game, cells)
        else:
            index = cells[game.turn].order
            game.turn += 1
            if take_turn(game, cells, index):
                return


@compiled
def play(game: Header, cells: Cells, direction: int, fraction: float) -> None:
    game.moves[game.player] += 1
    activate(game, cells, direction, fraction)
    run_to_next_decision(game, cells)
