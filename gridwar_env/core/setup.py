"""Start positions."""

from gridwar_env.core.front import update_front
from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.rounds import run_to_next_decision
from gridwar_env.core.state import NOBODY, OFF_BOARD, Cells, Header, index_of, on_home_edge
from gridwar_env.core.streams import CENTRE, below, derive
from gridwar_env.core.supply import spread_supply


@inlined
def first_owner(game: Header, row: int, col: int) -> int:
    middle = game.width // 2
    if game.width % 2 == 0 or col != middle:
        return 0 if col < middle else 1
    if row != middle:
        return 0 if row < middle else 1
    return below(derive(game.seed, CENTRE), 2)


@compiled
def survey(game: Header, cells: Cells) -> None:
    """Work out the totals, the supply and the front from each cell's owner, units and turn."""
    game.over = False
    game.winner = NOBODY
    game.pending = 0
    for player in range(2):
        game.moves[player] = 0
        game.units[player] = game.owned[player] = game.supplied[player] = 0
    for index in range(len(cells)):
        cells[index].supplied = False
        cells[index].front_distance = 0
    for index in range(len(cells)):
        cell = cells[index]
        if cell.owner == OFF_BOARD:
            continue
        game.units[cell.owner] += cell.units
        game.owned[cell.owner] += 1
        game.pending += cell.pending
        if not cell.supplied and on_home_edge(game, cells, index, cell.owner):
            spread_supply(game, cells, index)
    update_front(game, cells, index_of(game, 0, 0))  # no distance is 0, so this reaches them all


@compiled
def begin(game: Header, cells: Cells) -> None:
    """Run from the cells' owners and units to the first decision."""
    game.round_number = 0
    for index in range(len(cells)):
        cells[index].pending = False
    survey(game, cells)
    run_to_next_decision(game, cells)


@inlined
def lay_out_halves(game: Header, cells: Cells) -> None:
    for row in range(game.width):
        for col in range(game.width):
            cell = cells[index_of(game, row, col)]
            cell.owner, cell.units = first_owner(game, row, col), 0.0
