"""The built-in bots by name. A bare name means version 0 for good."""

from gridwar_env.bots.builtin import (
    allocator,
    expectimax,
    front_goal,
    front_goal_duel_tree_x,
    greedy,
    hold,
    planner,
    random,
    rollout,
    rush,
    scenario,
    sector,
)
from gridwar_env.bots.compiled import Bot

BOTS: dict[str, Bot] = {
    "hold": hold.BOT,
    "random": random.BOT,
    "rush": rush.BOT,
    "greedy": greedy.BOT,
    "front_goal": front_goal.BOT,
    "front_goal_duel_tree_x": front_goal_duel_tree_x.BOT,
    "allocator": allocator.BOT,
    "sector": sector.BOT,
    "scenario": scenario.BOT,
    "rollout": rollout.BOT,
    "expectimax": expectimax.BOT,
    "planner": planner.BOT,
}


def find_bot(name: str) -> Bot | None:
    return BOTS.get(name.removesuffix("-v0"))


def versioned(name: str) -> str:
    return name.removesuffix("-v0") + "-v0"
