"""A grid over an agent's options, against one opponent."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gridwar_env.agents.load import AgentLike, load
from gridwar_env.agents.spec import OptionValue, format_spec, parse_spec, parse_value
from gridwar_env.checks import InputError, shown
from gridwar_env.evaluation.pairing import Pairing
from gridwar_env.evaluation.records.archive import RECORDS
from gridwar_env.evaluation.reports.report import results_folder
from gridwar_env.evaluation.reports.sweep import FILES, write_sweep
from gridwar_env.evaluation.schedule import Schedule
from gridwar_env.evaluation.setup import Reported, Setup
from gridwar_env.evaluation.stats.summary import Sweep, summarise
from gridwar_env.options import option, required, takes

MAX_CELLS = 1000


@dataclass(frozen=True)
class SweepOptions(Reported, Setup):
    agent: str = required("The agent's spec, with any options that stay fixed.")
    grid: Mapping[str, Sequence[OptionValue]] = required("The values to try for each option.")
    opponent: AgentLike = option("greedy", "The agent that every combination plays.")


@takes(SweepOptions)
def sweep(options: SweepOptions) -> Sweep:
    """Play a match for each combination of an agent's options, all on the same seeds.

    Returns:
        A `Sweep`.

    Raises:
        ValueError: For a wrong option, or an agent that cannot be loaded, before any game.

    Example:
        >>> gw.sweep("allocator", {"cap": [4, 64]}, games=2).cells
        [{'cap': 4}, {'cap': 64}]
    """
    setup = Setup.of(options.given(Setup))
    target, fixed = parse_spec(options.agent)
    cells = _cells(options.grid)
    setup.require_room_for(len(cells))
    folder = results_folder(options.out, FILES)
    reference = load(options.opponent, setup.boards)
    agents = [load(format_spec(target, fixed | cell), setup.boards) for cell in cells]
    records = {setup: folder and folder / RECORDS}
    with Schedule(records, [reference, *agents], options.progress) as schedule:
        played = schedule.play(Pairing((each, reference), setup) for each in agents)
        result = Sweep(options.agent, cells, list(map(summarise, played)))
        if folder:
            write_sweep(result, folder)
    return result


def _cells(grid: Any) -> list[dict[str, OptionValue]]:
    if not isinstance(grid, Mapping) or not grid:
        raise InputError(f"the grid must give options their values, not {shown(grid)}")
    for name, values in grid.items():
        if not isinstance(values, list | tuple | range) or not values:
            raise InputError(f"the grid needs a list of values for {name}, not {shown(values)}")
        if values[MAX_CELLS:]:  # a range may be too long for `len`
            raise InputError(f"a sweep has at most {MAX_CELLS:,} cells, and {name} has more")
    if (count := math.prod(map(len, grid.values()))) > MAX_CELLS:
        raise InputError(f"a sweep has at most {MAX_CELLS:,} cells, not {count:,}")
    axes = [[parse_value(str(value)) for value in values] for values in grid.values()]
    if not all(math.isfinite(n) for n in itertools.chain(*axes) if isinstance(n, float)):
        raise InputError("the grid's numbers must be finite")
    return [dict(zip(grid, values, strict=True)) for values in itertools.product(*axes)]
