"""A grid over an agent's options, against one opponent."""

import itertools
import math
import os
from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from gridwar_env.agents.load import AgentLike, load
from gridwar_env.agents.spec import OptionValue, format_spec, parse_spec, parse_value
from gridwar_env.checks import InputError, shown
from gridwar_env.evaluation.pairing import Pairing
from gridwar_env.evaluation.records.archive import RECORDS
from gridwar_env.evaluation.reports.report import results_folder
from gridwar_env.evaluation.reports.sweep import FILES, write_sweep
from gridwar_env.evaluation.schedule import OnProgress, Schedule
from gridwar_env.evaluation.setup import Setup, SetupKeywords
from gridwar_env.evaluation.stats.summary import Sweep, summarise
from gridwar_env.options import documents

MAX_CELLS = 1000


@documents(Setup)
def sweep(
    agent: str,
    grid: Mapping[str, Sequence[OptionValue]],
    opponent: AgentLike = "greedy",
    *,
    out: str | os.PathLike[str] | None = None,
    progress: OnProgress | None = None,
    **options: Unpack[SetupKeywords],
) -> Sweep:
    """Play a match for each combination of an agent's options, all on the same seeds.

    Args:
        agent: The agent's spec, with any options that stay fixed.
        grid: The values to try for each option, as in `{"depth": [1, 2]}`.
        opponent: The agent that every combination plays.
        out: A folder for the table, the plot and the records. Games in its records are not played
            again.
        progress: A function that is called with the games played so far and their total.

    Returns:
        A `Sweep`.

    Raises:
        ValueError: For a wrong option, or an agent that cannot be loaded, before any game.

    Example:
        >>> gw.sweep("allocator", {"cap": [4, 64]}, games=2).cells
        [{'cap': 4}, {'cap': 64}]
    """
    setup = Setup.of(options)
    target, fixed = parse_spec(agent)
    cells = _cells(grid)
    setup.require_room_for(len(cells))
    folder = results_folder(out, FILES)
    reference = load(opponent, setup.rules)
    agents = [load(format_spec(target, fixed | cell), setup.rules) for cell in cells]
    with Schedule({setup: folder and folder / RECORDS}, [reference, *agents], progress) as schedule:
        played = schedule.play(Pairing((each, reference), setup) for each in agents)
        result = Sweep(agent, cells, list(map(summarise, played)))
        if folder:
            write_sweep(result, folder)
    return result


def _cells(grid: Any) -> list[dict[str, OptionValue]]:
    if not isinstance(grid, Mapping) or not grid:
        raise InputError(f"the grid must give options their values, not {shown(grid)}")
    for option, values in grid.items():
        if not isinstance(values, list | tuple | range) or not values:
            raise InputError(f"the grid needs a list of values for {option}, not {shown(values)}")
        if values[MAX_CELLS:]:  # a range may be too long for `len`
            raise InputError(f"a sweep has at most {MAX_CELLS:,} cells, and {option} has more")
    if (count := math.prod(map(len, grid.values()))) > MAX_CELLS:
        raise InputError(f"a sweep has at most {MAX_CELLS:,} cells, not {count:,}")
    axes = [[parse_value(str(value)) for value in values] for values in grid.values()]
    if not all(math.isfinite(n) for n in itertools.chain(*axes) if isinstance(n, float)):
        raise InputError("the grid's numbers must be finite")
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*axes)]
