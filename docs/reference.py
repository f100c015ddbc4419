"""Write the API reference from the public names' signatures and docstrings."""

import dataclasses
import enum
import inspect
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import docstring_parser

import gridwar_env as gw
import gridwar_env.jax
import gridwar_env.openspiel
import gridwar_env.ray
import gridwar_env.sb3
from gridwar_env.envs.single import GridWarGym
from gridwar_env.envs.vector import GridWarGymVector
from gridwar_env.evaluation.setup import Setup
from gridwar_env.evaluation.stats.benchmark import BenchmarkRow, TaskScore
from gridwar_env.evaluation.stats.comparison import Curve, Group, Improvement
from gridwar_env.evaluation.stats.promotion import Promotion
from gridwar_env.evaluation.stats.result import Result
from gridwar_env.evaluation.stats.sequential import Sequential
from gridwar_env.evaluation.stats.standings import Standing
from gridwar_env.learn.methods import AllSettings
from gridwar_env.sim.options import EnvOptions

PAGE = Path(__file__).parent / "api.md"
INTRODUCTION = """\
<!-- Written by `make reference`. Edit the docstrings, or docs/reference.py. -->
# API reference

```python
import gridwar_env as gw

print(gw.match.__doc__)  # Play two agents against each other...
```

`help(gw.match)` shows the same text as this page, with every option.
The names here are public, with the options, keys and flags that the manual gives them. They
[keep working](development.md#what-stays-compatible) in later releases. Every other module and
attribute is private. The package is typed. The examples assume `import gridwar_env as gw` and
`import numpy as np`.

A mistake in an argument or a file raises `ValueError`, and changes nothing. A missing extra raises
`ImportError`, which names the extra.
"""
COMMAND_LINE = """\
## The command line

`gridwar` is also `python -m gridwar_env`, and `gridwar COMMAND --help` lists each flag. Progress
goes to standard error. `--json` prints one object, with a `version`, on standard output. The exit
status is 1 if a side of a match forfeits every game, 2 after a mistake, and 130 after Ctrl-C.
`gridwar --version` prints `gw.__version__`.

| Command | Job |
|---|---|
| `train` | [Train an agent](training.md) |
| `match`, `sweep`, `leaderboard` | [Evaluate agents](evaluation.md) |
| `compare` | [Compare methods](comparing.md) |
| `tasks` | List [the tasks](tasks.md). Its JSON has `tasks`, each with the fields of a `Task` |
| `benchmark` | [Score agents on the tasks](tasks.md#the-command) |
| `agents` | List [the built-in agents](bots.md). Its JSON has `agents`, each with `name`, \
`summary` and `options` |
| `play`, `replay` | Open [the viewer](viewer.md), or write [a GIF](replays.md) |
"""


def _of_package(names: str) -> dict[str, Any]:
    return {f"gw.{name}": getattr(gw, name) for name in names.split()}


def _of_module(module: Any) -> dict[str, Any]:
    return {f"{module.__name__}.{name}": getattr(module, name) for name in module.__all__}


def _returned(*classes: type) -> dict[str, Any]:
    """Users get these from a function, and never import them."""
    return {each.__name__: each for each in classes}


SECTIONS = {
    "The game": _of_package("Game GameBatch Direction Move Terrain Event Events Replay"),
    "Environments": _of_package("env parallel_env BatchEnv BatchStep Encoder")
    | _of_package("TeamEnv TeamStep team_env")
    | {"gymnasium.make": GridWarGym, "gymnasium.make_vec": GridWarGymVector},
    "Agents": _of_package(
        "Agent BatchAgent policy_agent team_agent make_agent load_policy Policy observe to_move"
    ),
    "Training": _of_package("train Run record_dataset"),
    "Evaluation": _of_package("match sweep leaderboard compare benchmark Task"),
    "Results": _of_package("MatchResult")
    | _returned(Promotion, Sequential)
    | _of_package("Sweep Leaderboard")
    | _returned(Standing)
    | _of_package("Comparison")
    | _returned(Group, Curve, Improvement)
    | _of_package("Benchmark")
    | _returned(BenchmarkRow, TaskScore),
    "stable-baselines3": _of_module(gridwar_env.sb3),
    "JAX": _of_module(gridwar_env.jax),
    "OpenSpiel": _of_module(gridwar_env.openspiel),
    "Ray": _of_module(gridwar_env.ray),
}
_NOT_BUILT = (gw.Agent, gw.BatchAgent, gw.Policy, gridwar_env.jax.GridWar)  # by users
_ONLY_RETURNED = "Attributes:"  # in the docstring of a class
_OPTIONS = "\n\nOptions:\n"
_OPTION_PAGES = {
    "environments.md#options": EnvOptions,
    "evaluation.md#options": Setup,
    "training.md#settings": AllSettings,
}
_HELPS = {
    page: {(field.name, field.metadata["help"]) for field in dataclasses.fields(declaration)}
    for page, declaration in _OPTION_PAGES.items()
}


def is_called(thing: Any) -> bool:
    """Whether users call it. They do not build a result, an enum or a protocol."""
    is_enum = inspect.isclass(thing) and issubclass(thing, enum.Enum)
    return not (is_enum or thing in _NOT_BUILT or _ONLY_RETURNED in thing.__doc__)


def members(cls: type) -> dict[str, Any]:
    """The public methods and properties that this package adds to any library's base class."""
    own = [base for base in cls.__mro__ if base.__module__.startswith("gridwar_env")]
    inherited = {name for base in cls.__mro__ if base not in own for name in vars(base)}
    names = dict.fromkeys(name for base in own for name in vars(base) if name[0] != "_")
    found = {name: getattr(cls, name, None) for name in names if name not in inherited}
    found.pop("replace", None)  # pgx's dataclass adds it
    return {k: v for k, v in found.items() if inspect.isroutine(v) or isinstance(v, property)}


def parameters(thing: Any) -> list[inspect.Parameter]:
    return [each for each in inspect.signature(thing).parameters.values() if each.name != "self"]


def _signature(name: str, thing: Any) -> str:
    plain = [each.replace(annotation=each.empty) for each in parameters(thing)]
    if name.startswith("gymnasium."):
        return f'{name}("gridwar_env:GridWar-v1", {str(inspect.Signature(plain))[1:]}'
    return f"{name}{inspect.Signature(plain)}"


def _one_line(text: str | None) -> str:
    return " ".join((text or "").split())


def _table(title: str, rows: dict[str, str]) -> Iterator[str]:
    if rows:
        lines = (f"| `{name}` | {text} |" for name, text in rows.items())
        yield "\n".join([f"| {title} | Meaning |", "|---|---|", *lines])


def docstring(thing: Any) -> str:
    """With its declared options among its arguments, and its example last."""
    text, _, options = (inspect.getdoc(thing) or "").partition(_OPTIONS)
    if inspect.isclass(thing) and not options:
        options = (inspect.getdoc(thing.__init__) or "").partition(_OPTIONS.lstrip())[2]
    text, heading, example = text.partition("\n\nExample:\n")
    if options:
        before, _, arguments = text.partition("\n\nArgs:\n")
        own, gap, after = arguments.partition("\n\n")
        rows = "\n".join(filter(None, (own, options)))
        text = f"{before}\n\nArgs:\n{rows}{gap}{after}"
    return text + heading + example


def _described(thing: Any, more_attributes: dict[str, str]) -> Iterator[str]:
    text, _, example = docstring(thing).partition("\n\nExample:\n")
    parsed = docstring_parser.parse(text, docstring_parser.DocstringStyle.GOOGLE)
    yield from filter(None, (parsed.short_description, parsed.long_description))
    listed = {
        kind: {p.arg_name: _one_line(p.description) for p in parsed.params if p.args[0] == kind}
        for kind in ("param", "attribute")
    }
    arguments = listed["param"]
    if inspect.isclass(thing) and thing is not Result and issubclass(thing, Result):
        shared = docstring_parser.parse(inspect.getdoc(Result) or "").params
        listed["attribute"] |= {each.arg_name: _one_line(each.description) for each in shared}
    page = max(_HELPS, key=lambda each: len(_HELPS[each] & arguments.items()))
    own = {name: text for name, text in arguments.items() if (name, text) not in _HELPS[page]}
    yield from _table("Argument", own)
    if own != arguments:
        yield f"The {'other ' * bool(own)}arguments are [these options]({page})."
    yield from _table("Attribute", listed["attribute"] | more_attributes)
    if "\nReturns:\n" in text:
        yield "**Returns:** " + _one_line(text.partition("\nReturns:\n")[2].partition("\n\n")[0])
    for error in parsed.raises:
        yield f"**Raises** `{error.type_name}`: {_one_line(error.description)}"
    if example:
        yield f"```pycon\n{textwrap.dedent(example)}\n```"


def _entry(name: str, thing: Any) -> Iterator[str]:
    yield f"### {name}"
    if is_called(thing):
        lines = textwrap.wrap(_signature(name, thing), 90, subsequent_indent="    ")
        yield "\n".join(["```text", *lines, "```"])
    own = members(thing) if inspect.isclass(thing) else {}
    properties = {k: _one_line(v.__doc__) for k, v in own.items() if isinstance(v, property)}
    yield from _described(thing, properties)
    for method in (key for key in own if key not in properties):
        yield f"#### {method}"
        lines = textwrap.wrap(_signature(method, own[method]), 90, subsequent_indent="    ")
        yield "\n".join(["```text", *lines, "```"])
        yield from _described(own[method], {})


def page() -> str:
    parts = [INTRODUCTION.rstrip()]
    for title, entries in SECTIONS.items():
        parts += [f"## {title}", *(part for each in entries.items() for part in _entry(*each))]
    return "\n\n".join([*parts, COMMAND_LINE])


if __name__ == "__main__":
    PAGE.write_text(page())
