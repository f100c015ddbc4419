"""Search over sampled worlds. A world is one guess at all that is hidden from the mover."""

import numpy as np

from gridwar_env._jit import compiled, inlined
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.agents.search.area import Indices
from gridwar_env.game.fog import draw_unseen
from gridwar_env.game.state import NOBODY, Cells, Header, enemy_of
from gridwar_env.game.streams import below, derive
from gridwar_env.game.worth import worth

WIN = 1e9  # no other position is valued above half of this
SOONER = 0.01  # of that, at most, for a quick win


@inlined
def enter_world(header: Header, cells: Cells, rng: Rng) -> np.uint64:
    """The next world's seed. Under fog, the unseen stacks become that world's."""
    world = draw(rng)
    if header.fog:
        draw_unseen(header, cells, world)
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
