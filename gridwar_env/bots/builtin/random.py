"""`random`: every legal direction, and holding, with equal chance."""

from gridwar_env.bots.compiled import Bot, NoKit
from gridwar_env.bots.mind import Mind, draw
from gridwar_env.core.jit import inlined
from gridwar_env.core.state import LEFT, Cells, Header, stays_on_board
from gridwar_env.core.streams import below


@inlined
def choose(game: Header, cells: Cells, mind: Mind, kit: NoKit) -> int:
    while True:
        direction = below(draw(mind), LEFT + 1)
        if stays_on_board(game, cells, direction):
            return direction


BOT = Bot("random", "Picks a legal direction or holds, with equal chance.", choose)
