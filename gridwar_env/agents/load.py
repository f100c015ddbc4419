"""The boundary: whatever a user gives as an agent becomes an `Agent` here."""

import dataclasses
import logging
import os
import secrets
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.compiled import compiled_agent, options_of
from gridwar_env.agents.handle import Handle
from gridwar_env.agents.neural.logits import ActionFunction, function_agent, try_out
from gridwar_env.agents.neural.policy import network_options, stored_agent
from gridwar_env.agents.neural.policy_file import read_policy
from gridwar_env.agents.neural.run_policies import policy_at
from gridwar_env.agents.noise import EPSILON, noisy
from gridwar_env.agents.onnx.agent import SUFFIX, onnx_agent
from gridwar_env.agents.protocol import AnyAgent, is_agent, way_of
from gridwar_env.agents.python import ObjectPlayer
from gridwar_env.agents.registry import BUILT_INS, find_bot, find_policy, is_built_in, versioned
from gridwar_env.agents.spec import COLON, format_spec, last_part, parse_spec
from gridwar_env.agents.user_class import UserClass
from gridwar_env.agents.user_code import blamed_on, name_of, object_version
from gridwar_env.checks import InputError, known_keys, shown, suggestion
from gridwar_env.encoding.observations import Observer
from gridwar_env.files import as_path, exists, similar_path
from gridwar_env.game.games import Games
from gridwar_env.game.rules import Rules
from gridwar_env.game.streams import checked_seed

Spec = str | os.PathLike[str]
AgentLike = Spec | AnyAgent | Agent
_NETWORK_FILES = (".safetensors", SUFFIX)
_log = logging.getLogger("gridwar_env")


def make_agent(spelling: str | os.PathLike[str], seed: int | None = 0) -> Any:
    """Make the agent that an agent spec names. Naming a class runs its code.

    Args:
        spelling: The agent spec: a built-in ("greedy"), a run folder or a policy file
            ("runs/demo:sample=true"), an ONNX file, or a class ("my_bot.py:MyBot:depth=3").
        seed: The agent is reset with it. With `None`, a fresh seed is drawn.

    Returns:
        The agent. Unless it is your own class, it has both `act` and `act_batch`, and several
        threads may call it at once.

    Raises:
        ValueError: For an unknown agent or option, or a file that cannot be read.

    Example:
        >>> game = gw.Game(seed=0)
        >>> gw.make_agent("hold").act(game).direction.name
        'HOLD'
    """
    seed = secrets.randbits(32) if seed is None else checked_seed(seed)
    if isinstance(found := _named(spelling), Agent):
        return Handle(found, seed)
    if reset := getattr(own := found.build(), "reset", None):
        with blamed_on(f"{agent_name(spelling)}, in reset,"):
            reset(seed)
    return own


def load(source: AgentLike, rules: Rules | Games | None = None) -> Agent:
    """The agent that a spec, a path or an object stands for. It must fit any rules or levels."""
    found = _named(source) if isinstance(source, str | os.PathLike) else source
    if isinstance(found, UserClass):
        from gridwar_env.agents.isolated import class_player  # loky would slow every start

        built = load(sample := found.build(), rules)
        return Agent(
            agent_name(source),
            found.version(sample),
            partial(class_player, isinstance(sample, Handle)),
            found,
            built.fractions,
            is_batched=built.is_batched,
            is_known=False,
            may_fail=True,
            needs_secret_seed=True,
            sees_terrain=built.sees_terrain,
        )
    given = found._agent if isinstance(found, Handle) else found
    agent = given if isinstance(given, Agent) else _object_agent(given)
    if isinstance(found, Handle) and agent.may_fail and not agent.is_known:  # a user's network
        agent = dataclasses.replace(agent, version=object_version(agent.name))
    if rules:
        try_out(agent, rules)
    return agent


def load_without_code(spec: Spec, rules: Rules | Games | None = None) -> Agent:
    """`load`, for a spec that must not name a class."""
    if isinstance(found := _named(spec), UserClass):
        raise InputError(f"the policy file {spec} does not exist")
    return load(found, rules)


def reloaded(name: str, spec: str, version: str, rules: Rules | Games) -> Agent:
    """The agent of an earlier result. It can play only if it is sure to be the same."""
    with suppress(InputError, ImportError, OSError):
        if (agent := load_without_code(spec, rules)).is_known and agent.version == version:
            return dataclasses.replace(agent, name=name)
    return Agent(name, version, ObjectPlayer, None, can_play=False)


def load_opponent(source: AgentLike | ActionFunction, seeing: Observer, *env: Any) -> Agent:
    """`load`, for an env. It also takes a function of the env's own observations and masks."""
    if callable(source) and not is_agent(source):
        return function_agent(source, seeing, *env)
    return load(source)  # type: ignore[arg-type]


def agent_name(agent: object) -> str:
    if isinstance(agent, str | os.PathLike):
        return os.fspath(agent).strip()
    return agent.name if isinstance(agent, Agent | Handle) else name_of(agent)


def _object_agent(given: Any) -> Agent:
    if isinstance(given, type):
        raise InputError(f"pass an instance of the class, as in {given.__name__}()")
    if not is_agent(given):
        hint = ". To play by a network, pass gw.policy_agent(network)" if callable(given) else ""
        raise InputError(
            f"{shown(given)} is not an agent's name, or an object with act(game) or act_batch{hint}"
        )
    batched, fractions = way_of(name := name_of(given), given)
    if batched and hasattr(given, "reset") and not hasattr(given, "reset_batch"):
        _log.warning("%s plays in batches, so its reset is never called: give it reset_batch", name)
    own = Agent(name, object_version(name), ObjectPlayer, given, fractions, is_batched=batched)
    return dataclasses.replace(own, is_known=False, may_fail=True)


def _named(spec: Spec) -> Agent | UserClass:
    """What a spec names. A class is not run yet."""
    if isinstance(spec, os.PathLike):
        return _file_agent(os.fspath(spec), as_path("a policy", spec), {})
    (target, options), name = parse_spec(spec), spec.strip()
    if options and not is_built_in(target) and exists(name):
        target, options = name, {}  # a path such as runs/12:00:lr=1

    if bot := find_bot(target):
        defaults = vars(options_of(bot)())
        known_keys(f"{target} option", options, [*defaults, EPSILON])
        epsilon = options.pop(EPSILON, 0)
        own = options_of(bot)(**options)  # type: ignore[arg-type]
        # Only what differs from the defaults, so that a new option leaves old games valid.
        changed = {key: value for key, value in vars(own).items() if value != defaults[key]}
        return noisy(
            compiled_agent(name, format_spec(versioned(target), changed), bot, own), epsilon
        )

    path = find_policy(target) or as_path("an agent", target)
    if exists(path) or target.endswith(_NETWORK_FILES):
        if target.endswith(".py"):
            raise InputError(f"name the class in {target} too, as in {target}:MyBot")
        return _file_agent(name, path, options, target if is_built_in(target) else "policy")

    source, class_name = last_part(target)
    if "=" in class_name and source:
        raise InputError(f"in {shown(name)}, separate the options by commas, not by colons")
    is_policy = os.sep in source or "/" in source or source.endswith(_NETWORK_FILES)
    is_whole = is_built_in(source) or COLON.search(source) or is_policy
    if is_whole and not source.endswith(".py"):
        raise InputError(f"in {shown(name)}, the option {shown(class_name)} is not key=value")
    if source and class_name.isidentifier():
        return UserClass(source, class_name, options)
    if os.sep in target or "/" in target:
        raise InputError(f"the run folder or file {path} does not exist{similar_path(path)}")
    hint = suggestion(target, BUILT_INS) or similar_path(path).removeprefix(".")
    raise InputError(
        f"unknown agent {shown(target)}.{hint} No run folder or policy file has that name, and it "
        f"is no built-in ({', '.join(BUILT_INS)}) or class such as my_bot.py:MyBot."
    )


def _file_agent(name: str, path: Path, options: dict[str, Any], kind: str = "policy") -> Agent:
    is_run = os.path.isdir(path)  # noqa: PTH112 (Path may raise)
    if path.suffix.lower() == SUFFIX and not is_run:
        return onnx_agent(name, path, options)
    data = policy_at(path, options.pop("step")) if "step" in options else read_policy(path)
    known_keys(f"{kind} option", options, [*network_options(data), EPSILON, *["step"] * is_run])
    epsilon, folder = options.pop(EPSILON, 0), path if is_run else None
    return noisy(dataclasses.replace(stored_agent(name, data, **options), folder=folder), epsilon)
