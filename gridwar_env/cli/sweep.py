"""Play a grid of an agent's options against one opponent."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tyro

from gridwar_env.agents.spec import OptionValue, parse_value
from gridwar_env.checks import InputError, shown
from gridwar_env.cli.output import Switch, out_folder, playing, print_result
from gridwar_env.cli.parsing import SetupFlags, given_options, parse
from gridwar_env.evaluation.reports.sweep import sweep_report
from gridwar_env.evaluation.setup import Setup
from gridwar_env.evaluation.sweep import sweep


@dataclasses.dataclass(frozen=True)
class _Arguments:
    agent: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="AGENT")]
    """The agent, with any options that stay fixed."""
    grid: Annotated[tyro.conf.Positional[list[str]], tyro.conf.arg(metavar="OPTION=VALUES")]
    """The options to vary, such as worlds=4,16,64 depth=1,2."""
    opponent: str = "greedy"
    """The agent that every combination of options plays against."""
    out: Path | None = None
    """The folder for the records, the table and the plot. By default, runs/sweep-DATE-TIME."""
    json: Switch = False
    """Print one JSON object."""
    setup: SetupFlags = dataclasses.field(default_factory=Setup)


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "sweep", __doc__)
    grid = _parse_grid(given.grid)
    with out_folder(given.out, "sweep-", given.setup.resume) as out, playing(out) as progress:
        options = given_options(given.setup, arguments)
        result = sweep(given.agent, grid, given.opponent, out=out, progress=progress, **options)
    return print_result(result, None if given.json else sweep_report(result), out)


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
