"""The units that supplied cells gain at the start of each round."""

from gridwar_env._jit import inlined, unsigned
from gridwar_env.game.grid import index_of
from gridwar_env.game.state import Cell, Cells, Header, is_open
from gridwar_env.game.terrain import CITY_REINFORCEMENT, Terrain, has_kind


@inlined
def income(header: Header, player: int) -> float:
    """What a player gains each round, in multiples of the reinforcement."""
    return header.supplied[player] + (CITY_REINFORCEMENT - 1) * header.supplied_cities[player]


@inlined
def gain_of(cell: Cell) -> float:
    """What a cell gains each round, in multiples of the reinforcement."""
    return (
        CITY_REINFORCEMENT * cell.supplied if has_kind(cell, Terrain.CITY) else 1.0 * cell.supplied
    )


@inlined
def reinforce(header: Header, cells: Cells) -> None:
    """Every supplied cell gains units, and every open cell is to activate again."""
    reinforcement = header.reinforcement
    for row in range(header.rows):
        first = index_of(header, row, 0)
        for index in range(first, first + header.cols):
            cell = cells[unsigned(index)]
            cell.units += reinforcement * gain_of(cell)
            cell.pending = is_open(cell)
    for player in range(2):
        header.units[player] += header.reinforcement * income(header, player)
    header.pending = header.owned[0] + header.owned[1]
