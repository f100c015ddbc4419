"""`rush`: every stack heads for the enemy's home edge, whatever is in its way."""

from gridwar_env.bots.compiled import Bot, NoKit
from gridwar_env.bots.mind import Mind, draw
from gridwar_env.core.front import nears_front
from gridwar_env.core.jit import inlined
from gridwar_env.core.state import DOWN, UP, Cells, Header, forward, homeward, stays_on_board
from gridwar_env.core.streams import below


@inlined
def choose(game: Header, cells: Cells, mind: Mind, kit: NoKit) -> int:
    if stays_on_board(game, cells, forward(game.player)):
        return forward(game.player)
    # Once there, it goes for the nearest enemy cell, along the edge if it can.
    for direction in (UP, DOWN) if below(draw(mind), 2) else (DOWN, UP):
        if nears_front(game, cells, game.active, direction):
            return direction
    return homeward(game.player)


BOT = Bot("rush", "Sends every stack straight at the enemy's home edge.", choose)
