"""Refuses a run's settings before anything is trained or written."""

import dataclasses
import itertools

from gridwar_env.agents.load import load
from gridwar_env.agents.neural.convolution import SIDE
from gridwar_env.agents.value.inputs import INPUTS
from gridwar_env.checks import InputError, shown, whole_number
from gridwar_env.encoding.actions import count_actions
from gridwar_env.encoding.observations import WHOLE_BOARD
from gridwar_env.encoding.planes import PLANES
from gridwar_env.game.rules import largest_batch
from gridwar_env.learn.config import MAX_NUMBERS, SELF, TD_SETTINGS, VALUE_EVERY, TrainConfig
from gridwar_env.learn.td.self_play import room_for_game
from gridwar_env.learn.td.variety import largest_area
from gridwar_env.options import checked_fields
from gridwar_env.sim.simulator import Simulator

MAX_WEIGHTS = 2**25
BOARD_NUMBERS = 16  # about what distillation keeps for a cell of a recorded position

_PPO = ("mix", "reward", "shaping", "gamma", "gae_lambda", "clip_range", "entropy_bonus")
_TORCH = (
    "fractions",
    "observation",
    "network",
    "hidden",
    "rollout_steps",
    "epochs",
    "device",
    "threads",
)
_OWN_SETTINGS = {
    "ppo": (*_TORCH, *_PPO, "promote_at"),
    "league": (*_TORCH, *_PPO, "snapshot_every", "pool_size"),
    "distill": (
        *_TORCH,
        *("playout_policy", "playout_radius", "worlds", "candidates", "value_channels", "focus"),
        *("mirror", "replay_size", "optimizer", "weight_decay", "workers", "ray"),
    ),
    "td": (*TD_SETTINGS, "mix", "weight_decay", "workers"),
}
_CHANGEABLE = (
    *("steps", "minutes", "eval_every", "eval_games", "report", "report_games"),
    *("device", "threads", "workers", "ray"),
)


def check(config: TrainConfig) -> None:
    inputs = check_each(config)
    if config.method == "td":
        _check_td(config)
        return
    _check_unused(config)
    _check_network(config, inputs)
    rollout = config.num_envs * config.rollout_steps
    _check_room("a rollout", rollout * inputs, "num_envs or rollout_steps")
    planes = config.rules.area * sum(config.channels) if config.network == "conv" else 0
    step = config.batch_size if config.method == "distill" else min(config.batch_size, rollout)
    _check_room("a gradient step", step * (inputs + planes + sum(config.hidden)), "batch_size")
    if config.method == "distill":
        _check_room("the kept examples", config.replay_size * inputs, "replay_size")
        boards = rollout * config.rules.area * max(BOARD_NUMBERS, *config.value_channels, 0)
        _check_room("a rollout's boards", boards // VALUE_EVERY, "num_envs or rollout_steps")
        actions = min(config.candidates, count_actions(config.fractions))
        ends = actions * config.worlds * config.rules.area * BOARD_NUMBERS
        _check_room("a position's playouts", ends, "worlds or candidates")
        whole_number("rollout_steps", config.rollout_steps, 2 * VALUE_EVERY, 2**20)
    elif rollout % config.batch_size == 1:
        raise InputError(
            f"batch_size {config.batch_size} leaves a last batch of one move out of {rollout}, "
            "whose advantage cannot be normalised"
        )


def check_each(config: TrainConfig) -> int:
    """Check each setting alone, and return the length of an observation."""
    uses: dict[str, object] = {"task": config.task}
    if config.method == "td":
        uses["observation"] = "local-v1"  # this observation supports all rules
    if config.reward == "outcome":
        # An env only warns of an unused `shaping`. `check` refuses it later.
        uses["shaping"] = TrainConfig.shaping
    simulator = Simulator(1, config.env_options() | uses)
    checked_fields(TrainConfig, vars(config))
    whole_number("num_envs", config.num_envs, 1, largest_batch(simulator.rules))
    return simulator.observer.length


def check_resumes(config: TrainConfig, stored: TrainConfig) -> None:
    for name, before in dataclasses.asdict(stored).items():
        now = getattr(config, name)
        if now != before and name not in _CHANGEABLE and not _has_moved(name, before, now):
            raise InputError(
                f"the run has {name} = {shown(before)}, not {shown(now)}. "
                f"A resumed run can change only: {', '.join(_CHANGEABLE)}"
            )


def _has_moved(name: str, before: object, now: object) -> bool:
    """Whether the setting only replaces agents that no longer load, as when a file has moved."""
    if name == "mix" and isinstance(before, tuple) and isinstance(now, tuple):
        pairs = zip(before, now, strict=False)
        return len(before) == len(now) and not any(_loads(old) for old, new in pairs if old != new)
    return name in ("opponent", "playout_policy") and not _loads(str(before))


def _loads(agent: str) -> bool:
    if agent == SELF:
        return True
    try:
        load(agent)
    except InputError:
        return False
    return True


def _check_unused(config: TrainConfig) -> None:
    """Raise if a setting that the run would ignore differs from its default."""

    def is_set(name: str) -> bool:
        value = getattr(config, name)
        return bool(
            (tuple(value) if isinstance(value, list) else value) != getattr(TrainConfig, name)
        )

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


def _check_td(config: TrainConfig) -> None:
    if config.fog:
        raise InputError(
            "method 'td' cannot train under fog, as its network reads every stack. Train without "
            "fog: the result plays under fog too, on a guess at the hidden stacks"
        )
    if config.ray:
        raise InputError(
            "method 'td' does not run on Ray: its games need new weights about every second, and "
            "make a kilobyte of positions for each move. It uses every core of this machine"
        )
    _check_unused(config)
    if config.num_envs % 2:
        raise InputError(f"num_envs must be even for method 'td', not {config.num_envs}")
    cells = config.num_envs * room_for_game(largest_area(config.rules, config.variety))
    _check_room("an update's games", cells * INPUTS.itemsize // 4, "num_envs")


def _check_network(config: TrainConfig, inputs: int) -> None:
    weights = _filter_weights(config.value_channels)
    if config.network == "conv":
        if config.observation not in WHOLE_BOARD:
            raise InputError("network 'conv' needs observation 'board' or 'planes'")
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
