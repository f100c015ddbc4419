"""Compare groups of runs, such as the training seeds of two methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import tyro

from gridwar_env.checks import InputError
from gridwar_env.cli.groups import expanded, parse_groups
from gridwar_env.cli.output import Playing, play_and_report
from gridwar_env.cli.parsing import parse, refuse_repeats
from gridwar_env.evaluation.compare import CompareOptions, compare
from gridwar_env.evaluation.reports.groups import comparison_report
from gridwar_env.options import option_of, required


@dataclass(frozen=True)
class _Arguments(Playing, CompareOptions):
    groups: Annotated[list[str], tyro.conf.arg(metavar="NAME=RUN [RUN ...]")] = required(  # type: ignore[assignment]
        "Each name begins a group of runs or agents, as in: td=runs/td-* ppo=runs/a runs/b"
    )
    opponents: tuple[str, ...] = option_of(CompareOptions, "opponents")


def run(arguments: Sequence[str]) -> int:
    about = f"{__doc__} A rule that no flag gives is taken from the run folders."
    given = parse(_Arguments, arguments, "compare", about)
    refuse_repeats(arguments, "opponents")
    if not (named := parse_groups(given.groups, needs_names=True)):
        raise InputError("name the groups, as in: gridwar compare td=runs/td-* ppo=runs/ppo-*")
    groups = {name: expanded(words) for name, words in named.items()}
    return play_and_report(compare, comparison_report, given, groups=groups)
