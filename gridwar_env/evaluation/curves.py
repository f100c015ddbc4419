"""The learning curves of a comparison, from the run folders' `curve.csv`."""

import csv
import itertools
import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.neural.run_policies import RUN_CURVE
from gridwar_env.checks import InputError, prefixed, real_number, shown
from gridwar_env.evaluation.groups import training_of
from gridwar_env.evaluation.stats.comparison import AXES, Curve
from gridwar_env.files import exists, read_text

MAX_CURVE_BYTES = 2**24
CURVE_POINTS = 50
SAME_POINT = 0.1  # evaluations within this relative distance count as simultaneous
_LIMITS = {"steps": 1e19, "seconds": 1e12, "score": 1}


def curves_of(runs: list[Agent]) -> list[Curve]:
    """Mean learning curves, by steps and by seconds, kept apart for each opponent and rules."""
    panels, curves = dict[str, list[dict[str, NDArray[np.float64]]]](), []
    for run in runs:
        if run.folder and exists(path := run.folder / RUN_CURVE):
            rules, settings = training_of(run)
            panels.setdefault(f"{settings.get('opponent')} on {rules}", []).append(read_curve(path))
    for (against, own), axis in itertools.product(panels.items(), AXES):
        # All runs count at every point.
        first, last = max(each[axis][0] for each in own), min(each[axis][-1] for each in own)
        if first <= (1 + SAME_POINT) * last:
            at = np.unique(np.linspace(min(first, last), last, CURVE_POINTS))
            scores = np.array([np.interp(at, each[axis], each["score"]) for each in own])
            columns = at, scores.mean(axis=0), scores.min(axis=0), scores.max(axis=0)
            curves.append(Curve(against, axis, *(each.tolist() for each in columns)))
    return curves


def read_curve(path: Path) -> dict[str, NDArray[np.float64]]:
    """Read `curve.csv` by column, even if a spreadsheet changed its separator or decimal mark."""
    lines = read_text(path, "the learning curve", MAX_CURVE_BYTES).lower().splitlines()
    first = next((n for n, line in enumerate(lines) if _is_header(line)), None)
    if first is None:
        raise InputError(f"{path} has no row that names the columns {', '.join(_LIMITS)}")
    separator = max(",;\t", key=lines[first].count)
    rows = []
    try:
        table = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True)
        header = [cell.strip() for cell in next(table)]
        for cells in table:
            if "".join(cells).strip():
                with prefixed(f"line {first + table.line_num} of {path}: "):
                    row = dict(zip(header, cells, strict=False))
                    rows.append([_number(name, row.get(name, ""), separator) for name in _LIMITS])
    except csv.Error as error:
        raise InputError(f"{path} is not valid CSV: {error}") from None
    if not rows:
        raise InputError(f"{path} has no evaluations")
    return dict(zip(_LIMITS, np.array(sorted(rows)).T, strict=True))


def _is_header(line: str) -> bool:
    return set(_LIMITS) <= set(re.findall(r"\w+", line)) and bool(re.search("[,;\t]", line))


def _number(name: str, cell: str, separator: str) -> float:
    try:
        value = float(cell if separator == "," else cell.replace(",", "."))
    except ValueError:
        raise InputError(f"{name} must be a plain number, not {shown(cell)}") from None
    if name == "steps" and value % 1:  # such as 314.828, with a point between the thousands
        raise InputError(f"steps must be a plain whole number, not {shown(cell)}")
    return real_number(name, value, 0, _LIMITS[name])
