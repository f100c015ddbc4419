"""Score agents or groups of runs on the benchmark tasks, and write the table for a paper."""

import dataclasses
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tyro

from gridwar_env.checks import InputError
from gridwar_env.cli.groups import expanded, matching_paths, parse_groups
from gridwar_env.cli.output import Switch, out_folder, playing, print_result
from gridwar_env.cli.parsing import parse, refuse_repeats
from gridwar_env.evaluation.benchmark import benchmark, chosen_tasks
from gridwar_env.evaluation.reports.groups import benchmark_report
from gridwar_env.evaluation.setup import Setup
from gridwar_env.options import option_of
from gridwar_env.tasks import TASKS, Task, short_name

_PLACEHOLDER = "{task}"


@dataclasses.dataclass(frozen=True)
class _Arguments:
    agents: Annotated[
        tyro.conf.Positional[list[str]], tyro.conf.arg(metavar="AGENT | NAME=RUN [RUN ...]")
    ]
    """Each agent is a row of the table. NAME= begins a row of several runs, as in td=runs/td-*.
    That row takes every agent up to the next NAME=, so put single agents first. In a path, {task}
    stands for each task's name, as in td=runs/{task}/seed*."""
    task: Annotated[tuple[str, ...], tyro.conf.arg(metavar="TASK [TASK ...]")] = tuple(TASKS)
    """The tasks to play. See `gridwar tasks`."""
    out: Path | None = None
    """The folder for the tables and the records. By default, runs/benchmark-DATE-TIME."""
    games: int | None = None
    """Replaces the tasks' number of games, for a quick look. The baselines are left out."""
    seed: int | None = None
    """Replaces the tasks' test seeds, for development. The baselines are left out."""
    resume: Switch = option_of(Setup, "resume")
    move_timeout: float = option_of(Setup, "move_timeout")
    workers: int = option_of(Setup, "workers")
    ray: str | None = option_of(Setup, "ray")
    json: Switch = False
    """Print one JSON object."""


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "benchmark", __doc__)
    refuse_repeats(arguments, "task")
    if not (groups := parse_groups(given.agents, needs_names=False)):
        raise InputError(
            "name an agent before --task, as in: gridwar benchmark runs/demo --task rules"
        )
    tasks = chosen_tasks(list(given.task))
    agents = {
        name: {task.name: expanded([_for_task(word, task) for word in words]) for task in tasks}
        for name, words in groups.items()
    }
    with out_folder(given.out, "benchmark-", given.resume) as out, playing(out) as progress:
        result = benchmark(
            agents,
            given.task,
            out=out,
            games=given.games,
            seed=given.seed,
            resume=given.resume,
            move_timeout=given.move_timeout,
            workers=given.workers,
            ray=given.ray,
            progress=progress,
        )
    return print_result(result, None if given.json else benchmark_report(result), out)


def _for_task(word: str, task: Task) -> str:
    """Fill in `{task}`: with "large-v0" if such a path exists, and otherwise with "large"."""
    versioned = word.replace(_PLACEHOLDER, task.name)
    parts = [part for part in re.split("[:,]", versioned) if task.name in part]
    option_values = [part.partition("=")[2] for part in parts if "=" in part]
    is_there = any(map(matching_paths, filter(None, parts + option_values)))
    return versioned if is_there else word.replace(_PLACEHOLDER, short_name(task))
