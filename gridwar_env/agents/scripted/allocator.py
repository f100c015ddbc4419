"""Builds whole allocations of attacks, keeps the best few and draws one."""

from gridwar_env._jit import compiled
from gridwar_env.agents.rng import Rng
from gridwar_env.agents.scripted.allocations import AllocationWorkspace, allocated_attack
from gridwar_env.agents.scripted.allocations import BotOptions as BotOptions
from gridwar_env.agents.scripted.steps import step_to_front
from gridwar_env.game.moves import HOLD
from gridwar_env.game.state import Cells, Header


@compiled
def choose(header: Header, cells: Cells, rng: Rng, workspace: AllocationWorkspace) -> int:
    attack = allocated_attack(header, cells, rng, workspace)
    return step_to_front(header, cells, rng) if attack == HOLD else attack
