"""`hold`: the bot that never moves."""

from gridwar_env.bots.compiled import Bot, NoKit
from gridwar_env.bots.mind import Mind
from gridwar_env.core.jit import inlined
from gridwar_env.core.state import HOLD, Cells, Header


@inlined
def choose(game: Header, cells: Cells, mind: Mind, kit: NoKit) -> int:
    return HOLD


BOT = Bot("hold", "Never moves.", choose)
