"""The built-in agents by name. A bare name always means version 0."""

import re
from pathlib import Path
from types import ModuleType

from gridwar_env.agents.scripted import SCRIPTED
from gridwar_env.agents.search import expectimax, front_goal_duel_tree_x, planner, rollout

BOTS = SCRIPTED | {
    "front_goal_duel_tree_x": front_goal_duel_tree_x,
    "rollout": rollout,
    "expectimax": expectimax,
    "planner": planner,
}

# Each is a file in `neural/shipped/`.
POLICIES = {
    "ppo": "A small network, trained by PPO against a mix of bots: the baseline.",
    "champion": "A network distilled from a search, which plays without one.",
    "champion-v1": "A value network from self-play on 8x8, which sends whole stacks.",
    "champion-v2": "The strongest agent: a value network for each of eight kinds of board.",
}

BUILT_INS = (*BOTS, *POLICIES)


def versioned(name: str) -> str:
    return name if re.search(r"-v[0-9]+$", name) else f"{name}-v0"


def is_built_in(name: str) -> bool:
    return versioned(name) in map(versioned, BUILT_INS)


def shipped_file(name: str) -> Path:
    return Path(__file__).parent / "neural" / "shipped" / f"{versioned(name)}.safetensors"


def find_policy(name: str) -> Path | None:
    return shipped_file(name) if versioned(name) in map(versioned, POLICIES) else None


def find_bot(name: str) -> ModuleType | None:
    return BOTS.get(name.removesuffix("-v0"))
