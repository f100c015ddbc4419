"""Score agents or groups of runs on the benchmark tasks, and write the table for a paper."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import tyro

from gridwar_env.agents.spec import COLON
from gridwar_env.checks import InputError
from gridwar_env.cli.groups import expanded, matching_paths, parse_groups
from gridwar_env.cli.output import Playing, play_and_report
from gridwar_env.cli.parsing import parse, refuse_repeats
from gridwar_env.evaluation.benchmark import BenchmarkOptions, benchmark, chosen_tasks
from gridwar_env.evaluation.reports.groups import benchmark_report
from gridwar_env.options import option_of, required
from gridwar_env.tasks import TASKS, Task, short_name

_PLACEHOLDER = "{task}"


@dataclass(frozen=True)
class _Arguments(Playing, BenchmarkOptions):
    agents: Annotated[list[str], tyro.conf.arg(metavar="AGENT | NAME=RUN [RUN ...]")] = required(
        "Each agent is a row of the table. NAME= begins a row of several runs, as in td=runs/td-*. "
        "That row takes every agent up to the next NAME=, so put single agents first. In a path, "
        "{task} stands for each task's name, as in td=runs/{task}/seed*."
    )
    task: Annotated[tuple[str, ...], tyro.conf.arg(metavar="TASK [TASK ...]")] = option_of(
        BenchmarkOptions, "task", default=tuple(TASKS)
    )


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "benchmark", __doc__)
    refuse_repeats(arguments, "task")
    if not (groups := parse_groups(given.agents, needs_names=False)):
        raise InputError(
            "name an agent before --task, as in: gridwar benchmark runs/demo --task rules"
        )
    tasks = chosen_tasks(given.task)
    agents = {
        name: {task.name: expanded([_for_task(word, task) for word in words]) for task in tasks}
        for name, words in groups.items()
    }
    return play_and_report(benchmark, benchmark_report, given, agents=agents)


def _for_task(word: str, task: Task) -> str:
    """Fill in `{task}`: with "large-v0" if such a path exists, and otherwise with "large"."""
    versioned = word.replace(_PLACEHOLDER, task.name)
    parts = [part for part in re.split(f"{COLON.pattern}|,", versioned) if task.name in part]
    option_values = [part.partition("=")[2] for part in parts if "=" in part]
    is_there = any(map(matching_paths, filter(None, parts + option_values)))
    return versioned if is_there else word.replace(_PLACEHOLDER, short_name(task))
