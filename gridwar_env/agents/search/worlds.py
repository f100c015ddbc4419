"""Search over worlds. A world is a determinization: a guess at all that the mover cannot see."""

import numpy as np

from gridwar_env._jit import compiled, inlined
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.agents.search.area import Indices
from gridwar_env.game.chance import draw_stacks
from gridwar_env.game.state import NOBODY, Cells, Header, enemy_of
from gridwar_env.game.streams import below, derive
from gridwar_env.game.worth import worth

WIN = 1e9  # the value of a win. No other position is valued above half of it
SOONER = 0.01  # the largest bonus for a quick win, as a share of `WIN`


@inlined
def enter_world(header: Header, cells: Cells, rng: Rng) -> np.uint64:
    """Draw the next world and return its seed. Under fog, this redraws the unseen stacks."""
    world = draw(rng)
    if header.fog:
        draw_stacks(header, cells, world, header.has_memory)
    return world


@compiled
def draw_turns(cells: Cells, area: Indices, world: np.uint64, turns: Indices) -> int:
    """Write the area's pending cells into `turns` in this world's order, and count them."""
    count = 0
    for index in area:
        if cells[index].pending:
            place = below(derive(world, count), count + 1)
            turns[count] = turns[place]
            turns[place] = index
            count += 1
    return count


@inlined
def balance(header: Header, player: int, moves: int) -> float:
    """The player's worth less the enemy's. A win counts for more, the fewer moves it took."""
    if header.winner == NOBODY:
        return max(-WIN / 2, min(worth(header, player) - worth(header, enemy_of(player)), WIN / 2))
    value = WIN * (1 + SOONER / (1 + moves))
    return value if header.winner == player else -value
