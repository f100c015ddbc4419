"""Sends every stack straight at the enemy's home edge."""

from gridwar_env._jit import inlined
from gridwar_env.agents.compiled import NoWorkspace
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.game.front import nears_front
from gridwar_env.game.grid import stays_on_board
from gridwar_env.game.moves import DOWN, UP, forward, homeward
from gridwar_env.game.state import Cells, Header
from gridwar_env.game.streams import below


@inlined
def choose(header: Header, cells: Cells, rng: Rng, workspace: NoWorkspace) -> int:
    if stays_on_board(header, cells, forward(header.player)):
        return forward(header.player)
    # Once there, it goes for the nearest enemy cell, along the edge if it can.
    for direction in (UP, DOWN) if below(draw(rng), 2) else (DOWN, UP):
        if nears_front(header, cells, header.active, direction):
            return direction
    return homeward(header.player)
