"""Spreads its stacks evenly along the front, by sectors, and attacks as allocator does.

A sector is a band of rows. Each row's post is its last own cell before the enemy, and the sector's
headquarters lies behind its rearmost post. Reserves go there, and on to the post in greatest need.
"""

import math

from gridwar_env._jit import compiled, inlined
from gridwar_env.agents.rng import Rng
from gridwar_env.agents.scripted.allocations import AllocationWorkspace, allocated_attack
from gridwar_env.agents.scripted.allocations import BotOptions as BotOptions
from gridwar_env.agents.scripted.steps import leads_astray, step_to_front, step_toward
from gridwar_env.game.grid import col_of, index_of, neighbour, row_of
from gridwar_env.game.moves import HOLD, forward, homeward
from gridwar_env.game.state import NOWHERE, Cells, Header, enemy_of, relative_units

ROWS = 4  # of a sector
HEADQUARTERS_BEHIND = 3  # columns
PER_STEP = 2.0  # a post one step further away must lack this many more units
FARTHEST_POST = 3  # steps beyond the nearest enemy cell


@inlined
def _post(header: Header, cells: Cells, row: int) -> int:
    """The row's cell of the front line, looking forward from the active column, or `NOWHERE`."""
    col, ahead = col_of(header, header.active), 1 - 2 * header.player
    while 0 <= col < header.cols and cells[index_of(header, row, col)].owner == header.player:
        index = index_of(header, row, col)
        if cells[neighbour(header, index, forward(header.player))].owner == enemy_of(header.player):
            return index
        col += ahead * max(cells[index].front_distance - 1, 1)  # no enemy is nearer than that
    return NOWHERE


@inlined
def _need(header: Header, cells: Cells, post: int) -> float:
    """By how many units a post is outnumbered, not counting the active stack."""
    garrison = 0.0 if post == header.active else cells[post].units
    facing = cells[neighbour(header, post, forward(header.player))].units
    return relative_units(header, facing - garrison)


@compiled
def deploy(header: Header, cells: Cells, rng: Rng) -> int:
    own_row, own_col = row_of(header, header.active), col_of(header, header.active)
    top = own_row - own_row % ROWS
    bottom = min(top + ROWS, header.rows)
    best_need, down, right, nearest = -math.inf, 0, 0, header.cols
    for row in range(top, bottom):
        post = _post(header, cells, row)
        if post == NOWHERE or not cells[post].supplied:
            continue
        columns = col_of(header, post) - own_col
        steps = abs(row - own_row) + abs(columns)
        nearest = min(nearest, abs(columns))
        need = _need(header, cells, post) - PER_STEP * steps
        if steps < cells[header.active].front_distance + FARTHEST_POST and need > best_need:
            best_need, down, right = need, row - own_row, columns
    if best_need == -math.inf:
        return step_to_front(header, cells, rng)  # the nearest enemy is not facing this sector
    if nearest > HEADQUARTERS_BEHIND:
        down = (top + bottom - 1) // 2 - own_row
        right = (nearest - HEADQUARTERS_BEHIND) * (1 - 2 * header.player)
    step = step_toward(header, cells, rng, down, right)
    return step_to_front(header, cells, rng) if step == HOLD and header.has_terrain else step


@compiled
def choose(header: Header, cells: Cells, rng: Rng, workspace: AllocationWorkspace) -> int:
    attack = allocated_attack(header, cells, rng, workspace)
    if attack != HOLD:
        return attack
    if not cells[header.active].supplied:  # back to the cell that cuts it off
        back = homeward(header.player)
        is_own = cells[neighbour(header, header.active, back)].owner == header.player
        if is_own and not leads_astray(header, cells, back):
            return back
        return step_to_front(header, cells, rng)
    return deploy(header, cells, rng)
