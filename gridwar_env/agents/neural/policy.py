"""A policy file's network as an agent. It needs no torch."""

import hashlib
import json
from functools import cache
from importlib import import_module
from typing import Any

from gridwar_env._jit import variant
from gridwar_env.agents.agent import Agent
from gridwar_env.agents.compiled import Choose, CompiledPlayer, compiled_agent
from gridwar_env.agents.neural.dense import Dense, forward, pack
from gridwar_env.agents.neural.logits import Network, NetworkPlayer, network_agent
from gridwar_env.agents.neural.policy_file import NetworkData, PolicyData
from gridwar_env.agents.rng import Rng
from gridwar_env.agents.spec import format_spec
from gridwar_env.agents.value import search
from gridwar_env.agents.value.agent import ValueOptions
from gridwar_env.checks import InputError, flag
from gridwar_env.encoding.kinds import KINDS
from gridwar_env.encoding.observations import observer
from gridwar_env.game.actions import WHOLE_STACKS
from gridwar_env.game.grid import is_legal
from gridwar_env.game.moves import DIRECTIONS, HOLD, mirrored
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.state import MAX_SIZE, Cells, Header


def network_options(data: NetworkData) -> dict[str, Any]:
    """The options that this kind of network takes, with their defaults."""
    if isinstance(data, PolicyData):
        return {"sample": False, "memory": False}
    return {"worlds": 0, "memory": data.memory}


def stored_agent(name: str, data: NetworkData, /, **given: Any) -> Agent:
    options = network_options(data) | given
    memory: dict[str, Any] = {"memory": True} if flag("memory", options["memory"]) else {}
    if not isinstance(data, PolicyData):
        own, kind = ValueOptions(data, **options), (data.fractions, data.scale_above)
        is_plain = kind == (WHOLE_STACKS, MAX_SIZE) and len(data.experts) == 1
        digest = _digest(data, None if is_plain else [data.boards, *kind])
        worlds = {"worlds": options["worlds"]} if own.worlds else {}
        version = format_spec(f"value@{digest}", worlds | memory)
        return compiled_agent(name, version, search, own, fractions=data.fractions, weights=data)
    if memory and KINDS[data.observation].needs_fog:
        raise InputError(
            f"{name} observes the events, which its belief does not hold: leave out memory"
        )
    sample = flag("sample", options["sample"])
    digest = _digest(data, [data.observation, data.fractions])
    shape = observer(data.observation, data.size, 1).shape
    takes = (shape[0], None, None) if data.filters else shape
    network = Network(data.logits, data.observation, sample, takes, memory=bool(memory))
    version = format_spec(f"policy@{digest}", {"sample": sample} | memory)
    return network_agent(name, version, network, fractions=data.fractions, weights=data)


def _digest(data: NetworkData, kind: object) -> str:
    digest = hashlib.sha256(json.dumps(kind).encode())
    for array in data.arrays().values():
        digest.update(repr(array.shape).encode() + array.tobytes())
    return digest.hexdigest()[:16]


def compiled_choice(agent: Agent, size: Size) -> tuple[Choose, Any] | None:
    """The `choose` with which an agent can move inside a playout, and a new workspace for it."""
    if agent.fractions != WHOLE_STACKS:
        return None
    if agent.make_player is CompiledPlayer:
        bot, options = agent.parts
        return options.choose(import_module(bot)), options.workspace(size)
    data = agent.weights
    if (
        agent.make_player is not NetworkPlayer
        or not isinstance(data, PolicyData)
        or agent.parts.sample
    ):
        return None
    fits = not KINDS[data.observation].is_whole_board
    return (choose_by_network(data.observation), pack(data.layers)) if fits else None


write: Any = None  # `variant` replaces it with each local observation's writer


def _choose_by_network(header: Header, cells: Cells, rng: Rng, network: Dense) -> int:
    """A dense policy on a local observation, in the form of a bot's `choose`."""
    write(header, cells, header.player, network.values[0, : network.widths[0]])
    forward(network)
    logits, best = network.values[-1], HOLD
    for action in DIRECTIONS:
        allowed = is_legal(header, cells, mirrored(header.player, action))
        if allowed and logits[action] > logits[best]:
            best = action
    return mirrored(header.player, best)


@cache
def choose_by_network(observation: str) -> Choose:
    return variant(_choose_by_network, write=KINDS[observation].write)
