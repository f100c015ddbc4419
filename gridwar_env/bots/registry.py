"""The built-in agents by name. A bare name means version 0 for good."""

from pathlib import Path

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
    module.BOT.name: module.BOT
    for module in (
        hold,
        random,
        rush,
        greedy,
        front_goal,
        front_goal_duel_tree_x,
        allocator,
        sector,
        scenario,
        rollout,
        expectimax,
        planner,
    )
}

# Each is a file in `shipped/`.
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
    return Path(__file__).parent / "shipped" / f"{versioned(name)}.safetensors"


def find_bot(name: str) -> Bot | None:
    return BOTS.get(name.removesuffix("-v0"))


def versioned(name: str) -> str:
    return name.removesuffix("-v0") + "-v0"
