"""`sector`: holds an even front line, sector by sector, and attacks as `allocator` does.

A sector is a band of rows. Each row's post is its last own cell before the enemy, and the sector's
headquarters lies behind its rearmost post. Reserves go there, and on to the post in greatest need.
"""

import math

from gridwar_env.bots.compiled import Bot
from gridwar_env.bots.mind import Mind
from gridwar_env.bots.tactics.allocations import AllocationKit, AllocationOptions, allocated_attack
from gridwar_env.bots.tactics.steps import step_to_front, step_toward
from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.state import (
    HOLD,
    NOWHERE,
    Cells,
    Header,
    col_of,
    enemy_of,
    forward,
    homeward,
    index_of,
    neighbour,
    row_of,
)

ROWS = 4  # of a sector
HEADQUARTERS_BEHIND = 3  # columns
PER_STEP = 2.0  # a post one step further away must lack this many more units
FARTHEST_POST = 3  # steps beyond the nearest enemy cell


@inlined
def _post(game: Header, cells: Cells, row: int) -> int:
    """The row's cell of the front line, looking forward from the active column, or `NOWHERE`."""
    col, ahead = col_of(game, game.active), 1 - 2 * game.player
    if cells[index_of(game, row, col)].owner != game.player:
        return NOWHERE
    while 0 <= col < game.width:
        index = index_of(game, row, col)
        if cells[neighbour(game, index, forward(game.player))].owner == enemy_of(game.player):
            return index
        col += ahead * max(cells[index].front_distance - 1, 1)  # there is no enemy before that
    return NOWHERE


@inlined
def _need(game: Header, cells: Cells, post: int) -> float:
    """By how much a post is outnumbered, not counting the active stack."""
    garrison = 0.0 if post == game.active else cells[post].units
    return cells[neighbour(game, post, forward(game.player))].units - garrison


@compiled
def deploy(game: Header, cells: Cells, mind: Mind) -> int:
    own_row, own_col = row_of(game, game.active), col_of(game, game.active)
    top = own_row - own_row % ROWS
    bottom = min(top + ROWS, game.width)
    best_need, down, right, nearest = -math.inf, 0, 0, game.width
    for row in range(top, bottom):
        post = _post(game, cells, row)
        if post == NOWHERE or not cells[post].supplied:
            continue
        columns = col_of(game, post) - own_col
        steps = abs(row - own_row) + abs(columns)
        nearest = min(nearest, abs(columns))
        need = _need(game, cells, post) - PER_STEP * steps
        if steps < cells[game.active].front_distance + FARTHEST_POST and need > best_need:
            best_need, down, right = need, row - own_row, columns
    if best_need == -math.inf:
        return step_to_front(game, cells, mind)  # the nearest enemy is not before this sector
    if nearest > HEADQUARTERS_BEHIND:
        down, right = (
            (top + bottom - 1) // 2 - own_row,
            (nearest - HEADQUARTERS_BEHIND) * (1 - 2 * game.player),
        )
    return step_toward(game, cells, mind, down, right)


@compiled
def choose(game: Header, cells: Cells, mind: Mind, kit: AllocationKit) -> int:
    attack = allocated_attack(game, cells, mind, kit)
    if attack != HOLD:
        return attack
    if not cells[game.active].supplied:  # back to the cell that cuts it off
        behind = neighbour(game, game.active, homeward(game.player))
        if cells[behind].owner == game.player:
            return homeward(game.player)
        return step_to_front(game, cells, mind)
    return deploy(game, cells, mind)


BOT = Bot(
    "sector",
    "Spreads its stacks evenly along the front, by sectors, and attacks as allocator does.",
    choose,
    AllocationOptions,
)
