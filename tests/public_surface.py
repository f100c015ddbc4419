"""What users' programs may rely on, beyond the libraries' own interfaces, one item a line.

Run it to add what is new to the stored list.
"""

import contextlib
import dataclasses
import enum
import inspect
import io
import re

import gymnasium
import pettingzoo

import gridwar_env as gw
import gridwar_env.jax
import gridwar_env.openspiel
import gridwar_env.ray
import gridwar_env.sb3
from gridwar_env import cli
from gridwar_env.agents.compiled import options_of
from gridwar_env.agents.registry import BOTS, POLICIES
from gridwar_env.envs.aec import GridWarAEC
from gridwar_env.envs.parallel import GridWarParallel
from gridwar_env.envs.single import GridWarGym
from gridwar_env.envs.vector import GridWarGymVector
from gridwar_env.evaluation.setup import Setup
from gridwar_env.evaluation.stats.benchmark import BenchmarkRow, TaskScore
from gridwar_env.evaluation.stats.comparison import Curve, Group, Improvement
from gridwar_env.evaluation.stats.promotion import Promotion
from gridwar_env.evaluation.stats.sequential import Sequential
from gridwar_env.evaluation.stats.standings import Standing
from gridwar_env.game.maps.choice import NAMES as MAPS
from gridwar_env.game.rules import RULE_NAMES
from gridwar_env.learn.methods import METHODS
from gridwar_env.openspiel.game import PARAMETERS
from gridwar_env.sim import options
from tests.paths import DATA

PINNED = DATA / "public_surface.txt"

# Users get these from a function, and never name them.
RETURNED = {
    "aec": GridWarAEC,
    "parallel": GridWarParallel,
    "single": GridWarGym,
    "vector": GridWarGymVector,
    "promotion": Promotion,
    "sequential": Sequential,
    "row": Standing,
    "group": Group,
    "curve": Curve,
    "improvement": Improvement,
    "benchmark row": BenchmarkRow,
    "task score": TaskScore,
}
NEVER_BUILT = (gw.Agent, gw.BatchAgent, gw.Policy, gridwar_env.jax.GridWar)  # by users
NEVER_BUILT += (GridWarAEC, GridWarParallel)


def arguments(label, function):
    """One line each, so that a new last argument changes no old line."""
    named = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    for place, each in enumerate(named):
        where = f"{place}: " if each.kind == each.POSITIONAL_OR_KEYWORD else ""
        yield f"{label}({where}{each.replace(annotation=each.empty)})"


def described(label, thing):
    yield label
    if inspect.isfunction(thing) or inspect.ismethod(thing):
        yield from arguments(label, thing)
    if not inspect.isclass(thing):
        return
    if issubclass(thing, enum.Enum):
        yield from (f"{label}.{each.name}={each.value}" for each in thing)
        return
    is_result = dataclasses.is_dataclass(thing)
    if is_result:
        yield from (
            f"{label}.{field.name}" for field in dataclasses.fields(thing) if field.name[0] != "_"
        )
    elif thing not in NEVER_BUILT:
        yield from arguments(label, thing)
    libraries = [each for each in thing.__mro__ if not each.__module__.startswith("gridwar_env")]
    for name in dir(thing):
        if (
            name != "replace"
            and not name.startswith("_")
            and not any(name in vars(each) for each in libraries)
        ):
            yield from described(f"{label}.{name}", getattr(thing, name))


def flags(command):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.suppress(SystemExit):
        cli.main([command, "--help"])
    listed = re.findall(r"^\W{1,4}?(--\w[\w-]*(?:, --[\w-]+)?)", out.getvalue(), re.MULTILINE)
    return [flag for each in listed for flag in each.split(", ")]


def surface():
    lines = []
    for module in (gw, gridwar_env.sb3, gridwar_env.ray, gridwar_env.jax, gridwar_env.openspiel):
        for name in module.__all__:
            lines += described(f"{module.__name__}.{name}", getattr(module, name))
    for label, kind in RETURNED.items():
        lines += described(label, kind)
    lines += [f"env id {name}" for name in gymnasium.registry if name.startswith("GridWar")]
    for kind, make in (("aec", gw.env), ("parallel", gw.parallel_env)):
        assert type(pettingzoo.make(kind, "gridwar/gridwar-v0")) is type(make())
        lines.append(f"env id {kind} gridwar/gridwar-v0")
    own = vars(options.EnvOptions()).items()
    lines += [f"env option {name}" for name in RULE_NAMES]
    lines += [f"env option {name}={value!r}" for name, value in own if name not in RULE_NAMES]
    lines += [f"match option {name}={value!r}" for name, value in vars(Setup()).items()]
    for method, kind in METHODS.items():
        lines += [f"train {method} {name}={value!r}" for name, value in vars(kind()).items()]
    lines += [f"info {key}" for key in GridWarGym("random", reward_parts=True).reset()[1]]
    lines += [f"gridwar_env.BatchEnv.{name}" for name in vars(gw.BatchEnv(1)) if name[0] != "_"]
    lines += [f"openspiel parameter {key}={value!r}" for key, value in PARAMETERS.items()]
    lines += [f"task {name}" for name in gw.TASKS]
    lines += [f"map {name}" for name in MAPS]
    lines += [f"agent {name}" for name in (*BOTS, *POLICIES)]
    for name, bot in BOTS.items():
        lines += [f"agent {name}:{key}={value!r}" for key, value in vars(options_of(bot)()).items()]
    lines += [f"gridwar {command} {flag}" for command in cli._COMMANDS for flag in flags(command)]
    return set(lines)


def pinned():
    return set(PINNED.read_text().splitlines())


if __name__ == "__main__":
    PINNED.write_text("".join(f"{line}\n" for line in sorted(pinned() | surface())))
