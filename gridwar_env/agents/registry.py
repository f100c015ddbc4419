"""The built-in agents by name. A bare name means version 0 for good."""

from pathlib import Path

from gridwar_env.agents.compiled import Bot
from gridwar_env.agents.scripted import (
    allocator,
    front_goal,
    greedy,
    hold,
    random,
    rush,
    scenario,
    sector,
)
from gridwar_env.agents.scripted.allocations import AllocationOptions
from gridwar_env.agents.search import expectimax, front_goal_duel_tree_x, planner, rollout

_BOTS = (
    Bot(hold),
    Bot(random),
    Bot(rush),
    Bot(greedy),
    Bot(front_goal, front_goal.FrontGoalOptions),
    Bot(front_goal_duel_tree_x, front_goal_duel_tree_x.DuelOptions),
    Bot(allocator, AllocationOptions),
    Bot(sector, AllocationOptions),
    Bot(scenario, scenario.ScenarioOptions),
    Bot(rollout, rollout.RolloutOptions),
    Bot(expectimax, expectimax.ExpectimaxOptions),
    Bot(planner, planner.PlannerOptions),
)
BOTS = {bot.name: bot for bot in _BOTS}

# Each is a file in `neural/shipped/`.
POLICIES = {
    "ppo": "A small network, trained by PPO against a mix of bots: the baseline.",
    "champion": "The strongest agent: a network distilled from a search, which plays without one.",
}

BUILT_INS = (*BOTS, *POLICIES)


def is_built_in(name: str) -> bool:
    return name.removesuffix("-v0") in BUILT_INS


def find_policy(name: str) -> Path | None:
    if name.removesuffix("-v0") not in POLICIES:
        return None
    return Path(__file__).parent / "neural" / "shipped" / f"{versioned(name)}.safetensors"


def find_bot(name: str) -> Bot | None:
    return BOTS.get(name.removesuffix("-v0"))


def versioned(name: str) -> str:
    return name.removesuffix("-v0") + "-v0"
