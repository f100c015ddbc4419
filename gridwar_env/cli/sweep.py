"""Play a grid of an agent's options against one opponent."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

import tyro

from gridwar_env.agents.spec import OptionValue, parse_value
from gridwar_env.checks import InputError, shown
from gridwar_env.cli.output import Playing, play_and_report
from gridwar_env.cli.parsing import parse
from gridwar_env.evaluation.reports.sweep import sweep_report
from gridwar_env.evaluation.sweep import SweepOptions, sweep
from gridwar_env.options import required


@dataclass(frozen=True)
class _Arguments(Playing, SweepOptions):
    grid: Annotated[list[str], tyro.conf.arg(metavar="OPTION=VALUES")] = required(  # type: ignore[assignment]
        "The options to vary, such as worlds=4,16,64 depth=1,2."
    )


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "sweep", __doc__)
    grid = _parse_grid(given.grid)
    return play_and_report(sweep, sweep_report, given, agent=given.agent, grid=grid)


def _parse_grid(axes: list[str]) -> dict[str, list[OptionValue]]:
    if not axes:
        raise InputError("name the options to vary, as in: gridwar sweep planner worlds=4,16")
    grid = {}
    for axis in axes:
        option, _, values = axis.partition("=")
        if not option.isidentifier() or "=" in values or not all(values.split(",")):
            raise InputError(f"{shown(axis)} is not one option with its values, such as depth=1,2")
        if option in grid:
            raise InputError(f"the option {shown(option)} is given twice")
        grid[option] = [parse_value(value.strip()) for value in values.split(",")]
    return grid
