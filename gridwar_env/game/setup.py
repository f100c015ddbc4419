"""Start positions."""

from gridwar_env._jit import compiled, inlined
from gridwar_env.game.front import find_front
from gridwar_env.game.grid import index_of, on_home_edge
from gridwar_env.game.rounds import run_to_next_decision
from gridwar_env.game.state import MOUNTAIN, NOBODY, Cells, Header, is_open
from gridwar_env.game.streams import CENTRE, below, derive
from gridwar_env.game.supply import spread_supply
from gridwar_env.game.terrain import Terrain, has_kind
from gridwar_env.game.witness import begin_memories


@inlined
def first_owner(header: Header, row: int, col: int) -> int:
    if 2 * col + 1 != header.cols:
        return int(2 * col + 1 > header.cols)
    if 2 * row + 1 != header.rows:
        return int(2 * row + 1 > header.rows)
    return below(derive(header.seed, CENTRE), 2)


@compiled
def survey(header: Header, cells: Cells) -> None:
    """Work out the totals, the supply and the front from each cell's own state."""
    header.over = header.has_terrain = False
    header.winner = NOBODY
    header.pending = 0
    for player in range(2):
        header.moves[player] = header.supplied_cities[player] = 0
        header.units[player] = header.owned[player] = header.supplied[player] = 0
    for index in range(len(cells)):
        cell = cells[index]
        cell.supplied = False
        header.has_terrain |= not has_kind(cell, Terrain.PLAIN)
        if has_kind(cell, Terrain.MOUNTAIN):
            cell.owner, cell.units = MOUNTAIN, 0.0
    for index in range(len(cells)):
        cell = cells[index]
        if not is_open(cell):
            continue
        header.units[cell.owner] += cell.units
        header.owned[cell.owner] += 1
        header.pending += cell.pending
        if not cell.supplied and on_home_edge(header, cells, index, cell.owner):
            spread_supply(header, cells, index)
    find_front(header, cells)


@compiled
def begin(header: Header, cells: Cells) -> None:
    """Run from the cells' terrain, owners and units to the first decision."""
    header.round_number = 0
    for index in range(len(cells)):
        cells[index].pending = False
    survey(header, cells)
    begin_memories(header, cells, False)
    run_to_next_decision(header, cells)


@inlined
def lay_out_halves(header: Header, cells: Cells) -> None:
    for row in range(header.rows):
        for col in range(header.cols):
            cell = cells[index_of(header, row, col)]
            cell.owner, cell.units = first_owner(header, row, col), 0.0
