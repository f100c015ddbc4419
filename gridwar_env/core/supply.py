"""Supply: a chain of the owner's cells to its home edge. It is kept true after every capture."""

from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.state import (
    DIRECTIONS,
    DOWN,
    END_OF_LIST,
    NOWHERE,
    UNLISTED,
    UP,
    Cells,
    Header,
    enemy_of,
    forward,
    homeward,
    neighbour,
    on_home_edge,
)


@inlined
def _flip_and_push(game: Header, cells: Cells, index: int, top: int) -> int:
    """Turn a cell's supply on or off, and put it on the stack whose top is returned."""
    cell = cells[index]
    cell.supplied = not cell.supplied
    game.supplied[cell.owner] += 1 if cell.supplied else -1
    cell.link = top
    return index


@inlined
def _pop(cells: Cells, top: int) -> int:
    below = cells[top].link
    cells[top].link = UNLISTED
    return below


@compiled
def spread_supply(game: Header, cells: Cells, start: int) -> None:
    """Supply the unsupplied cell `start`, and every cell that a chain joins to it."""
    player = cells[start].owner
    top = _flip_and_push(game, cells, start, END_OF_LIST)
    while top != END_OF_LIST:
        index, top = top, _pop(cells, top)
        for direction in DIRECTIONS:
            other = neighbour(game, index, direction)
            if cells[other].owner == player and not cells[other].supplied:
                top = _flip_and_push(game, cells, other, top)


@compiled
def _cut_unless_joined_to_home(game: Header, cells: Cells, start: int) -> None:
    """Take supply away along the chains from `start`, and give it back if one reaches home.

    The search tries the homeward step first, so it seldom visits more than one row.
    """
    player = cells[start].owner
    home = NOWHERE
    top = _flip_and_push(game, cells, start, END_OF_LIST)
    while top != END_OF_LIST:
        index, top = top, _pop(cells, top)
        if on_home_edge(game, cells, index, player):
            home = index
        if home != NOWHERE:
            continue
        for direction in (forward(player), UP, DOWN, homeward(player)):
            other = neighbour(game, index, direction)
            if cells[other].owner == player and cells[other].supplied:
                top = _flip_and_push(game, cells, other, top)
    if home != NOWHERE:
        spread_supply(game, cells, home)


@compiled
def change_hands(game: Header, cells: Cells, index: int) -> None:
    """Give a cell to the other player, and mend both sides' supply. A second call undoes it."""
    cell = cells[index]
    loser = cell.owner
    winner = enemy_of(loser)
    cell.owner = winner
    game.owned[loser] -= 1
    game.owned[winner] += 1
    if cell.supplied:
        cell.supplied = False
        game.supplied[loser] -= 1

    joined = on_home_edge(game, cells, index, winner)
    for direction in DIRECTIONS:
        other = neighbour(game, index, direction)
        if cells[other].supplied:
            if cells[other].owner == winner:
                joined = True
            else:
                _cut_unless_joined_to_home(game, cells, other)
    if joined:
        spread_supply(game, cells, index)
