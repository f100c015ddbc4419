"""`allocator`: plans the attacks of neighbouring stacks together, as in a hex wargame."""

from gridwar_env.bots.compiled import Bot
from gridwar_env.bots.mind import Mind
from gridwar_env.bots.tactics.allocations import AllocationKit, AllocationOptions, allocated_attack
from gridwar_env.bots.tactics.steps import step_to_front
from gridwar_env.core.jit import compiled
from gridwar_env.core.state import HOLD, Cells, Header


@compiled
def choose(game: Header, cells: Cells, mind: Mind, kit: AllocationKit) -> int:
    attack = allocated_attack(game, cells, mind, kit)
    return step_to_front(game, cells, mind) if attack == HOLD else attack


BOT = Bot(
    "allocator",
    "Builds whole allocations of attacks, keeps the best few and draws one.",
    choose,
    AllocationOptions,
)
