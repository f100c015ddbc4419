"""`hold`: the bot that never moves."""

from gridwar_env._jit import inlined
from gridwar_env.agents.compiled import Bot, NoWorkspace
from gridwar_env.agents.rng import Rng
from gridwar_env.game.state import HOLD, Cells, Header


@inlined
def choose(header: Header, cells: Cells, rng: Rng, workspace: NoWorkspace) -> int:
    return HOLD


BOT = Bot("hold", "Never moves.", choose)
