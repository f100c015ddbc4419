"""Groups of runs that play the same opponents, as in a comparison and in a benchmark."""

import itertools
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.load import load
from gridwar_env.checks import InputError, prefixed, shown
from gridwar_env.evaluation.pairing import Match, Pairing, Seated
from gridwar_env.evaluation.roster import check_name
from gridwar_env.evaluation.schedule import Schedule
from gridwar_env.evaluation.stats.intervals import Array
from gridwar_env.game.games import Games
from gridwar_env.game.rules import RULE_NAMES, Rules

MAX_GROUPS = 20
MAX_RUNS = 200  # in a group

Name = TypeVar("Name")


def check_groups(groups: object) -> None:
    if not isinstance(groups, Mapping) or not 1 <= len(groups) <= MAX_GROUPS:
        raise InputError(
            f"expected 1 to {MAX_GROUPS} groups, as in {{'td': ['runs/td-0', 'runs/td-1']}}, "
            f"not {shown(groups)}"
        )
    for name in groups:
        check_name(name)


def load_group(
    rules: Rules | Games, what: str, sources: list[Any], most: int = MAX_RUNS
) -> list[Agent]:
    """Load the agents. A repeated agent is refused, as it would count as two independent runs."""
    if not 1 <= len(sources) <= most:
        raise InputError(f"{what} must list 1 to {most} agents, not {len(sources)}")
    agents: dict[object, Agent] = {}
    with prefixed(f"in {what}: "):
        for source in sources:
            agent = load(source, rules)
            key = agent.version if isinstance(source, str | os.PathLike) else id(source)
            if twin := agents.get(key):
                raise InputError(f"{agent.name} is the same agent as {twin.name}")
            agents[key] = agent
    return list(agents.values())


def points_of(matches: list[Match], runs: int) -> Array:
    """A group's points by run, opponent and seed. Its matches go run by run."""
    points = np.array([match.points() for match in matches])
    return points.reshape(runs, -1, points.shape[1])


def play_groups(schedule: Schedule, groups: dict[Name, list[Pairing]]) -> dict[Name, list[Match]]:
    matches = iter(schedule.play(itertools.chain(*groups.values())))
    return {name: [next(matches) for _ in own] for name, own in groups.items()}


def games_of(matches: list[Match]) -> Seated:
    return [game for match in matches for game in match.seated(0)]


def training_of(agent: Agent) -> tuple[Rules | None, dict[str, Any]]:
    """The rules and the settings that a policy file was trained with, if it tells them."""
    with suppress(InputError, TypeError, KeyError, AttributeError):
        training = agent.weights.training  # type: ignore[union-attr]
        settings = training["config"] | {"modified": training.get("modified")}
        rules: Any = {key: tuple(v) if isinstance(v, list) else v for key, v in settings.items()}
        return Rules(**{key: rules[key] for key in RULE_NAMES if key in rules}), settings
    return None, {}
