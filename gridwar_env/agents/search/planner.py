"""`planner`: plays each move out to the end of the round, in the same sampled worlds."""

from dataclasses import dataclass

from gridwar_env.agents.compiled import Bot, Choose
from gridwar_env.agents.scripted import allocator, front_goal, greedy, scenario
from gridwar_env.agents.search.playouts import (
    PlayoutWorkspace,
    choose,
    choose_by_playouts,
    playout_workspace,
)
from gridwar_env.agents.search.worlds import SearchOptions
from gridwar_env.checks import one_of

FAST_BOTS = {bot.name: bot for bot in (greedy.BOT, front_goal.BOT, scenario.BOT, allocator.BOT)}


@dataclass(frozen=True)
class PlannerOptions(SearchOptions):
    policy: str = "front_goal"  # the strongest of the fast bots

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("policy", self.policy, FAST_BOTS)

    def workspace(self, size: int) -> PlayoutWorkspace:
        return playout_workspace(
            size, self.budget(), 1, FAST_BOTS[self.policy].options().workspace(size)
        )

    def variant(self, choose: Choose) -> Choose:
        return choose_by_playouts(FAST_BOTS[self.policy])


BOT = Bot(
    "planner",
    "Plays each move out to the round's end with a fast bot, in sampled worlds.",
    choose,
    PlannerOptions,
)
