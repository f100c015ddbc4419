"""Compare groups of runs, such as the training seeds of two methods."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tyro

from gridwar_env.checks import InputError
from gridwar_env.cli.groups import expanded, parse_groups
from gridwar_env.cli.output import Switch, out_folder, playing, print_result
from gridwar_env.cli.parsing import SetupFlags, given_options, parse, refuse_repeats
from gridwar_env.evaluation.compare import DEFAULT_OPPONENTS, compare
from gridwar_env.evaluation.reports.groups import comparison_report
from gridwar_env.evaluation.setup import Setup


@dataclasses.dataclass(frozen=True)
class _Arguments:
    groups: Annotated[tyro.conf.Positional[list[str]], tyro.conf.arg(metavar="NAME=RUN [RUN ...]")]
    """Each name begins a group of runs or agents, as in: td=runs/td-* ppo=runs/a runs/b"""
    opponents: tuple[str, ...] = DEFAULT_OPPONENTS
    """The agents that every run plays against."""
    out: Path | None = None
    """The folder for the records and reports. By default, runs/compare-DATE-TIME."""
    json: Switch = False
    """Print one JSON object."""
    setup: SetupFlags = dataclasses.field(default_factory=Setup)


def run(arguments: Sequence[str]) -> int:
    about = f"{__doc__} A rule that no flag gives is taken from the run folders."
    given = parse(_Arguments, arguments, "compare", about)
    refuse_repeats(arguments, "opponents")
    if not (named := parse_groups(given.groups, needs_names=True)):
        raise InputError("name the groups, as in: gridwar compare td=runs/td-* ppo=runs/ppo-*")
    groups = {name: expanded(words) for name, words in named.items()}
    options = given_options(given.setup, arguments)
    with out_folder(given.out, "compare-", given.setup.resume) as out, playing(out) as progress:
        found = compare(groups, given.opponents, out=out, progress=progress, **options)
    return print_result(found, None if given.json else comparison_report(found), out)
