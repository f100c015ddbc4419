"""Refuses a run's settings before anything is trained or written."""

import dataclasses
import itertools
from collections.abc import Iterable

from gridwar_env.agents.factory import make_agent
from gridwar_env.agents.neural.convolution import SIDE
from gridwar_env.agents.neural.policy_file import MAX_WIDTH, NETWORKS
from gridwar_env.checks import InputError, flag, one_of, real_number, shown, text, whole_number
from gridwar_env.encoding.actions import count_actions
from gridwar_env.encoding.board import PLANES
from gridwar_env.evaluation.setup import MAX_WORKERS, check_ray, checked_games
from gridwar_env.game.streams import MAX_SEED
from gridwar_env.learn.config import SELF, VALUE_EVERY, TrainConfig
from gridwar_env.sim.options import EnvOptions

MAX_NUMBERS = 2**30  # in a rollout, a gradient step, or the examples that distillation keeps
MAX_WEIGHTS = 2**25
MAX_LAYERS = 16
MAX_AGENTS = 64
BOARD_NUMBERS = 16  # about what distillation keeps for a cell of a recorded position

_PPO = ("mix", "reward", "shaping", "gamma", "gae_lambda", "clip_range", "entropy_bonus")
_OWN_SETTINGS = {
    "ppo": (*_PPO, "promote_at"),
    "league": (*_PPO, "snapshot_every", "pool_size"),
    "distill": (
        *("playout_policy", "playout_radius", "worlds", "candidates", "value_channels", "focus"),
        *("mirror", "replay_size", "optimizer", "weight_decay", "workers", "ray"),
    ),
}
_CHANGEABLE = ("steps", "minutes", "report", "report_games", "device", "threads", "workers", "ray")
_WHOLE_NUMBERS = {
    "seed": (0, MAX_SEED),
    "rollout_steps": (2, 2**20),
    "batch_size": (2, 2**30),
    "epochs": (1, 1000),
    "snapshot_every": (1, 10**15),
    "pool_size": (1, MAX_AGENTS),
    "playout_radius": (0, 200),
    "worlds": (1, 1000),
    "candidates": (2, 1000),
    "replay_size": (2, MAX_NUMBERS),
    "eval_every": (1, 10**15),
    "threads": (1, 1024),
}


def check(config: TrainConfig) -> None:
    inputs = check_each(config)
    _check_unused(config)
    _check_network(config, inputs)
    rollout = config.num_envs * config.rollout_steps
    _check_room("a rollout", rollout * inputs, "num_envs or rollout_steps")
    planes = config.size**2 * sum(config.channels) if config.network == "conv" else 0
    step = config.batch_size if config.method == "distill" else min(config.batch_size, rollout)
    _check_room("a gradient step", step * (inputs + planes + sum(config.hidden)), "batch_size")
    if config.method == "distill":
        _check_room("the kept examples", config.replay_size * inputs, "replay_size")
        boards = rollout * config.size**2 * max(BOARD_NUMBERS, *config.value_channels, 0)
        _check_room("a rollout's boards", boards // VALUE_EVERY, "num_envs or rollout_steps")
        actions = min(config.candidates, count_actions(config.fractions))
        ends = actions * config.worlds * config.size**2 * BOARD_NUMBERS
        _check_room("a position's playouts", ends, "worlds or candidates")
        whole_number("rollout_steps", config.rollout_steps, 2 * VALUE_EVERY, 2**20)
    elif rollout % config.batch_size == 1:
        raise InputError(
            f"batch_size {config.batch_size} leaves a last batch of one move out of {rollout}, "
            "whose advantage cannot be normalised"
        )


def check_each(config: TrainConfig) -> int:
    """Check each setting alone, and return the length of an observation."""
    options = EnvOptions(config.env_options())
    one_of("method", config.method, _OWN_SETTINGS)
    one_of("network", config.network, NETWORKS)
    one_of("optimizer", config.optimizer, ("muon", "adam"))
    for name in ("opponent", "playout_policy", "device"):
        text(name, getattr(config, name))
    if config.start_from is not None:
        text("start_from", config.start_from)
    for name in ("mix", "report"):
        for agent in _listed(config, name, 0, MAX_AGENTS, "agents"):
            text(f"each of {name}", agent)
    for name, least in (("hidden", 1), ("channels", 1), ("value_channels", 0)):
        for width in _listed(config, name, least, MAX_LAYERS, "widths"):
            whole_number(f"each of {name}", width, 1, MAX_WIDTH)
    for name, (low, high) in _WHOLE_NUMBERS.items():
        whole_number(name, getattr(config, name), low, high)
    whole_number("num_envs", config.num_envs, 1, options.rules.largest_batch)
    for name, high in (("steps", 10**15), ("workers", MAX_WORKERS)):
        if getattr(config, name) is not None:
            whole_number(name, getattr(config, name), 1, high)
    if config.minutes is not None:
        real_number("minutes", config.minutes, 0, 1e7, above=True)
    for name in ("eval_games", "report_games"):
        checked_games(name, getattr(config, name))
    for name in ("learning_rate", "clip_range"):
        real_number(name, getattr(config, name), 0, 1, above=True)
    for name in ("gamma", "gae_lambda", "entropy_bonus", "promote_at", "weight_decay"):
        real_number(name, getattr(config, name), 0, 1)
    real_number("final_learning_rate", config.final_learning_rate, 0, 1)
    for name in ("focus", "mirror"):
        flag(name, getattr(config, name))
    check_ray(config.ray)
    return options.observer.length


def check_resumes(config: TrainConfig, stored: TrainConfig) -> None:
    for name, before in dataclasses.asdict(stored).items():
        now = getattr(config, name)
        if now != before and name not in _CHANGEABLE and not _has_moved(name, before, now):
            raise InputError(
                f"the run has {name} = {shown(before)}, not {shown(now)}. "
                f"A resumed run can change only: {', '.join(_CHANGEABLE)}"
            )


def _has_moved(name: str, before: object, now: object) -> bool:
    """An agent whose file has moved needs a new spelling."""
    if name == "mix" and isinstance(before, tuple) and isinstance(now, tuple):
        pairs = zip(before, now, strict=False)
        return len(before) == len(now) and not any(_loads(old) for old, new in pairs if old != new)
    return name in ("opponent", "playout_policy") and before != SELF and not _loads(str(before))


def _loads(agent: str) -> bool:
    try:
        make_agent(agent)
    except InputError:
        return False
    return True


def _listed(config: TrainConfig, name: str, least: int, most: int, what: str) -> Iterable[object]:
    values = getattr(config, name)
    if not isinstance(values, tuple) or not least <= len(values) <= most:
        raise InputError(f"{name} must list {least} to {most} {what}, not {shown(values)}")
    return values


def _check_unused(config: TrainConfig) -> None:
    """A setting that would do nothing is a mistake."""

    def is_set(name: str) -> bool:
        return bool(getattr(config, name) != getattr(TrainConfig, name))

    for method, names in _OWN_SETTINGS.items():
        for name in names:
            if name not in _OWN_SETTINGS[config.method] and is_set(name):
                raise InputError(f"{name} is a setting of method {method!r}, not {config.method!r}")
    if is_set("channels") and config.network != "conv":
        raise InputError("channels is a setting of network 'conv'")
    if is_set("shaping") and config.reward != "shaped":
        raise InputError("shaping is a setting of reward 'shaped'")
    if is_set("promote_at") and len(config.mix) < 2:
        raise InputError("promote_at needs a mix of two agents or more")


def _check_network(config: TrainConfig, inputs: int) -> None:
    weights = _filter_weights(config.value_channels)
    if config.network == "conv":
        if config.observation != "board":
            raise InputError("network 'conv' needs observation 'board'")
        inputs, weights = 2 * config.channels[-1], weights + _filter_weights(config.channels)
    weights += sum(a * b for a, b in itertools.pairwise([inputs, *config.hidden]))
    if weights > MAX_WEIGHTS:
        raise InputError(f"the layers make {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")


def _filter_weights(channels: tuple[int, ...]) -> int:
    return sum(SIDE**2 * a * b for a, b in itertools.pairwise([PLANES, *channels]))


def _check_room(what: str, numbers: int, settings: str) -> None:
    if numbers > MAX_NUMBERS:
        raise InputError(
            f"{what} would hold {numbers:,} numbers, and the limit is {MAX_NUMBERS:,}: "
            f"lower {settings}"
        )
