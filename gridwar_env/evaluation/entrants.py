"""An agent as it enters an evaluation: loaded, and with a version that tells when it changed."""

import dataclasses
import hashlib
import inspect
import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gridwar_env.bots.compiled import BotAgent
from gridwar_env.bots.factory import AgentLike, agent_name, as_agent
from gridwar_env.bots.policy import PolicyAgent
from gridwar_env.bots.protocol import Agent, BatchAgent
from gridwar_env.bots.spelling import parse_spelling, spelled
from gridwar_env.bots.tactics.worlds import SearchOptions
from gridwar_env.core.batch import Batch, Rules


@dataclass(frozen=True)
class Entrant:
    name: str
    version: str  # equal for agents that play the same
    agent: Agent | str  # a user's class stays a spelling, to be loaded in a process of its own

    @property
    def is_users(self) -> bool:
        return not isinstance(self.agent, BatchAgent)

    @property
    def is_slow(self) -> bool:
        searches = isinstance(self.agent, BotAgent) and isinstance(
            self.agent.options, SearchOptions
        )
        return searches or self.is_users


def enter(source: AgentLike, rules: Rules, name: str | None = None) -> Entrant:
    """Load an agent, so that one that cannot play is refused before any game."""
    agent, name = as_agent(source), name or agent_name(source)
    if isinstance(agent, BatchAgent):
        agent.player(Batch(1, rules))
        return Entrant(name, _own_version(agent), agent)
    if isinstance(source, str):
        return Entrant(name, class_version(source, agent), source)
    # An object may have learned since its last game, so no stored game counts for it.
    return Entrant(name, f"{type(agent).__name__}@object-{secrets.token_hex(8)}", agent)


def class_version(spelling: str, agent: Agent) -> str:
    """From the class's file, any files that its options name, and its `version` if it has one."""
    target, options = parse_spelling(spelling)
    source, _, class_name = target.rpartition(":")
    module = None if source.endswith(".py") else inspect.getmodule(type(agent))
    paths = [getattr(module, "__file__", source), *options.values()]
    digest = hashlib.sha256(str(getattr(agent, "version", "")).encode())
    for path in paths:
        if isinstance(path, str) and os.path.isfile(path := os.path.expanduser(path)):  # noqa: PTH111, PTH113
            with Path(path).open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    return spelled(f"{class_name}@{digest.hexdigest()[:16]}", dict(sorted(options.items())))


def _own_version(agent: BatchAgent) -> str:
    if isinstance(agent, PolicyAgent):
        data = agent.data
        digest = hashlib.sha256(json.dumps([data.observation, data.fractions]).encode())
        for layer in data.layers:
            for array in layer:
                digest.update(repr(array.shape).encode() + array.tobytes())
        return spelled(f"policy@{digest.hexdigest()[:16]}", {"sample": agent.sample})
    assert isinstance(agent, BotAgent)
    defaults: dict[str, Any] = dataclasses.asdict(type(agent.options)())
    # Only what differs from the defaults, so that a new option leaves old games valid.
    options = dataclasses.asdict(agent.options).items()
    changed = {key: value for key, value in options if value != defaults[key]}
    return spelled(parse_spelling(agent.name).target.removesuffix("-v0") + "-v0", changed)
