"""Start positions."""

from gridwar_env._jit import compiled, inlined
from gridwar_env.game.front import find_front
from gridwar_env.game.grid import index_of, on_home_edge
from gridwar_env.game.rounds import run_to_next_decision
from gridwar_env.game.state import NOBODY, OFF_BOARD, Cells, Header
from gridwar_env.game.streams import CENTRE, below, derive
from gridwar_env.game.supply import spread_supply


@inlined
def first_owner(header: Header, row: int, col: int) -> int:
    middle = header.width // 2
    if header.width % 2 == 0 or col != middle:
        return 0 if col < middle else 1
    if row != middle:
        return 0 if row < middle else 1
    return below(derive(header.seed, CENTRE), 2)


@compiled
def survey(header: Header, cells: Cells) -> None:
    """Work out the totals, the supply and the front from each cell's owner, units and turn."""
    header.over = False
    header.winner = NOBODY
    header.pending = 0
    for player in range(2):
        header.moves[player] = 0
        header.units[player] = header.owned[player] = header.supplied[player] = 0
    for index in range(len(cells)):
        cells[index].supplied = False
    for index in range(len(cells)):
        cell = cells[index]
        if cell.owner == OFF_BOARD:
            continue
        header.units[cell.owner] += cell.units
        header.owned[cell.owner] += 1
        header.pending += cell.pending
        if not cell.supplied and on_home_edge(header, cells, index, cell.owner):
            spread_supply(header, cells, index)
    find_front(header, cells)


@compiled
def begin(header: Header, cells: Cells) -> None:
    """Run from the cells' owners and units to the first decision."""
    header.round_number = 0
    for index in range(len(cells)):
        cells[index].pending = False
    survey(header, cells)
    run_to_next_decision(header, cells)


@inlined
def lay_out_halves(header: Header, cells: Cells) -> None:
    for row in range(header.width):
        for col in range(header.width):
            cell = cells[index_of(header, row, col)]
            cell.owner, cell.units = first_owner(header, row, col), 0.0
