"""The benchmark tasks. A released task never changes: add a new version beside it."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal

from gridwar_env.checks import InputError, known_keys, one_of, shown, text
from gridwar_env.game.rules import RULE_NAMES, Rules, as_flag

Split = Literal["train", "test"]


@dataclass(frozen=True)
class Task:
    """A benchmark task: rules to train on, and the games on which agents are scored.

    `gw.TASKS` maps each task's name to its `Task`. A name without a version means version 0.

    Attributes:
        name: The name with its version, such as "large-v0".
        question: What a score on the task measures.
        train_rules: The rule options to train and to select checkpoints on, as keywords.
        test_rules: The rule options of the test games, as keywords.
        opponents: The agents to play. The task's score is the mean of the scores against them.
        games: The number of test games against each opponent.
        seed: The match seed, which fixes the test games.

    Example:
        >>> task = gw.TASKS["large-v0"]
        >>> gw.Game(**task.train_rules).shape, gw.Game(**task.test_rules).shape
        ((8, 8), (12, 12))
    """

    name: str
    question: str
    train_rules: dict[str, Any]
    test_rules: dict[str, Any]
    opponents: tuple[str, ...]
    games: int
    seed: int


_TERRITORY = {"tiebreak": "territory"}
_OPPONENTS = ("front_goal", "champion")
_TASKS = (
    Task(
        name="standard-v0",
        question="How well does it play the standard game?",
        train_rules={},
        test_rules={},
        opponents=_OPPONENTS,
        games=400,
        seed=7_340_001,
    ),
    Task(
        name="large-v0",
        question="Does it transfer to a larger board?",
        train_rules={},
        test_rules={"size": 12, **_TERRITORY},
        opponents=_OPPONENTS,
        games=400,
        seed=7_340_002,
    ),
    Task(
        name="terrain-v0",
        question="Does it transfer from sparse terrain to dense terrain?",
        train_rules={"terrain": 0.1, **_TERRITORY},
        test_rules={"terrain": 0.4, **_TERRITORY},
        opponents=_OPPONENTS,
        games=400,
        seed=7_340_003,
    ),
    Task(
        name="rules-v0",
        question="Does it transfer to combat rules that it has never met?",
        train_rules={
            "attacker_break": (0.7, 0.9),
            "defender_break": (0.4, 0.8),
            "defender_strength": (0.5, 1.5),
            **_TERRITORY,
        },
        test_rules={
            "attacker_break": (0.4, 0.6),
            "defender_break": (0.1, 0.3),
            "defender_strength": (2.0, 4.0),
            **_TERRITORY,
        },
        opponents=("front_goal", "champion-v1"),  # champion is too easy under these rules
        games=400,
        seed=7_340_004,
    ),
    Task(
        name="blind-v0",
        question="How well does it play without seeing the enemy's stacks?",
        train_rules={"fog": "blind", **_TERRITORY},
        test_rules={"fog": "blind", **_TERRITORY},
        opponents=_OPPONENTS,
        games=400,
        seed=7_340_005,
    ),
    Task(
        name="blind-v1",
        question="Can it remember where the enemy's stacks are, as its opponents do?",
        train_rules={"fog": "blind", **_TERRITORY},
        test_rules={"fog": "blind", **_TERRITORY},
        opponents=("front_goal:memory=true", "champion-v1:memory=true"),
        games=400,
        seed=7_340_006,
    ),
)


class _ByName(dict[str, Task]):
    def __missing__(self, name: str) -> Task:
        if (task := self.get(f"{name}-v0")) is None:
            raise KeyError(f"unknown task {shown(name)}: the tasks are {', '.join(self)}")
        return task


# As with agents, a name without a version always means version 0.
TASKS: Mapping[str, Task] = MappingProxyType(_ByName({task.name: task for task in _TASKS}))

# Made at import, so that a user who edits a task's dicts cannot change the games that it plays.
_RULES = {
    (task.name, split): Rules(**options)
    for task in _TASKS
    for split, options in (("train", task.train_rules), ("test", task.test_rules))
}


def short_name(task: Task) -> str:
    return task.name.removesuffix("-v0")


def find_task(name: object) -> Task:
    typed = text("task", name).strip().lower()
    if typed not in TASKS:
        known_keys("task", [typed], list(map(short_name, _TASKS)))
    return TASKS[typed]


def parse_task(spec: object, default: Split) -> tuple[Task, str]:
    """The task and the split that a spec such as "large" or "large-v0/test" names."""
    name, slash, split = text("task", spec).partition("/")
    task, split = find_task(name), split.strip().lower() if slash else default
    return task, one_of("a task's split", split, ("train", "test"))


def rules_of(task: Task, split: str) -> Rules:
    return _RULES[task.name, split]


def with_task_rules(options: Mapping[str, Any], default: Split) -> dict[str, Any]:
    """Add every rule of the options' task, if they name one. A rule that differs is refused."""
    if options.get("task") is None:
        return dict(options)
    task, split = parse_task(options["task"], default)
    fixed = rules_of(task, split).rule_options()
    for name in (name for name in RULE_NAMES if name in options):
        is_unset = name == "size" and options[name] is None
        if not is_unset and getattr(Rules(**{name: options[name]}), name) != fixed[name]:
            raise InputError(
                f"the task {task.name} fixes {name} at {as_flag(fixed[name])}: leave out {name}, "
                "or give all the rules and no task"
            )
    return dict(options) | fixed
