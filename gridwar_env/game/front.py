"""Each cell's distance to the nearest enemy cell. Fog, bots and observations use it."""

from gridwar_env._jit import compiled, inlined
from gridwar_env.game.grid import neighbour
from gridwar_env.game.moves import DIRECTIONS
from gridwar_env.game.state import END_OF_LIST, UNLISTED, Cells, Header, is_open

FAR = 254  # the cap on distances, which only a maze exceeds


@inlined
def distance_to_enemy(cells: Cells, index: int, player: int) -> int:
    """Steps from a cell to the nearest open cell that `player` does not own."""
    cell = cells[index]
    if cell.owner == player:
        return int(cell.front_distance)
    return 0 if is_open(cell) else FAR


@inlined
def nears_front(header: Header, cells: Cells, index: int, direction: int) -> bool:
    there = distance_to_enemy(cells, neighbour(header, index, direction), cells[index].owner)
    return there < cells[index].front_distance


@inlined
def _enqueue_neighbours(header: Header, cells: Cells, index: int, last: int) -> int:
    for direction in DIRECTIONS:
        other = neighbour(header, index, direction)
        if is_open(cells[other]) and cells[other].link == UNLISTED:
            cells[last].link = other
            cells[other].link = END_OF_LIST
            last = other
    return last


@compiled
def update_front(header: Header, cells: Cells, changed: int) -> None:
    """Correct the distances outward from one cell, as far as they turn out to be wrong.

    Both players must own a cell.
    """
    cells[changed].link = END_OF_LIST
    last = _enqueue_neighbours(header, cells, changed, changed)
    index = changed
    while index != END_OF_LIST:
        cell = cells[index]
        nearest = FAR - 1
        for direction in DIRECTIONS:
            other = neighbour(header, index, direction)
            nearest = min(nearest, distance_to_enemy(cells, other, cell.owner))
        if cell.front_distance != nearest + 1:
            cell.front_distance = nearest + 1
            last = _enqueue_neighbours(header, cells, index, last)
        index, cell.link = cell.link, UNLISTED


@compiled
def find_front(header: Header, cells: Cells) -> None:
    """Recompute every distance."""
    for index in range(len(cells)):
        cells[index].front_distance = 0  # no true distance is 0, so the correction reaches them all
    for index in range(len(cells)):
        if is_open(cells[index]):
            return update_front(header, cells, index)
