"""Plays each move out to the round's end with a fast bot, in sampled worlds."""

from dataclasses import dataclass
from typing import Annotated

from gridwar_env.agents.compiled import Bot
from gridwar_env.agents.scripted import allocations, allocator, front_goal, greedy, scenario
from gridwar_env.agents.search.playouts import PlayoutOptions
from gridwar_env.checks import one_of

FAST_BOTS = {
    "greedy": Bot(greedy),
    "front_goal": Bot(front_goal, front_goal.FrontGoalOptions),
    "scenario": Bot(scenario, scenario.ScenarioOptions),
    "allocator": Bot(allocator, allocations.AllocationOptions),
}


@dataclass(frozen=True)
class PlannerOptions(PlayoutOptions):
    policy: Annotated[str, one_of, tuple(FAST_BOTS)] = "front_goal"  # the strongest fast bot

    def playouts(self) -> tuple[Bot, int]:
        return FAST_BOTS[self.policy], 1
