"""The charts of reports, as PNG. Importing this loads matplotlib."""

import io
import itertools
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, NullFormatter, PercentFormatter

from gridwar_env.checks import one_line
from gridwar_env.evaluation.stats.comparison import AXES, Group
from gridwar_env.evaluation.stats.intervals import Interval

_LONGEST_LABEL = 32
_FASTEST_MS = 1e-5
_SHAPES = "s^DvP*X<>p"
_MOST_KEYS = len(_SHAPES)  # and as many colours
_MOST_PANELS = 8  # rows of panels
_COLOURS = 10  # in matplotlib's cycle. Further groups are dashed.


class Point(NamedTuple):
    label: str
    ms_per_move: float
    value: float
    interval: Interval | None


def heat_map(names: Sequence[str], scores: Sequence[Sequence[float | None]]) -> bytes:
    side = min(3.5 + 0.42 * len(names), 30)
    figure = Figure(figsize=(side, side - 0.3), layout="constrained")
    axes = figure.subplots()
    grid = np.array(scores, float)
    axes.imshow(grid, cmap="RdBu", vmin=0, vmax=1, aspect="auto")  # square cells can clip labels
    for (row, col), score in np.ndenumerate(grid):
        if not np.isnan(score):
            colour, label = "white" if abs(score - 0.5) > 0.3 else "black", round(100 * score, 1)
            axes.text(col, row, f"{label:g}", ha="center", va="center", color=colour, size=8)
    labels, places = [_short_label(name) for name in names], range(len(names))
    axes.set_yticks(places, labels, parse_math=False)
    slanted: dict[str, Any] = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"}
    axes.set_xticks(places, labels, parse_math=False, **slanted)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set_title("The row's score against the column, in %")
    return as_png(figure)


def ratings_plot(points: Sequence[Point], title: str) -> bytes:
    figure, axes = _against_cost(points, [("C0", "o")] * len(points), title, "Elo above greedy")
    _place_labels(figure, axes, [_short_label(point.label) for point in points], _places(points))
    return as_png(figure)


def sweep_plot(points: Sequence[Point], title: str) -> bytes:
    """Plot score against cost. The colour shows the first option, and the marker the others."""
    parts = [point.label.partition(",")[::2] for point in points]
    firsts, others = (dict.fromkeys(column) for column in zip(*parts, strict=True))
    colours = {first: f"C{number}" for number, first in enumerate(firsts)}
    shapes = dict(zip(others, itertools.cycle(_SHAPES)))
    styles = [(colours[first], shapes[other]) for first, other in parts]
    figure, axes = _against_cost(points, styles, title, "Score")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    keys = [(name, colour, "o") for name, colour in colours.items()][:_MOST_KEYS]
    keys += [(name, "grey", shape) for name, shape in shapes.items() if name][:_MOST_KEYS]
    _legend(figure, [(name, {"color": c, "marker": shape, "ls": ""}) for name, c, shape in keys])
    return as_png(figure)


def scores_plot(groups: list[Group]) -> bytes:
    figure = Figure(figsize=(8, 1.4 + 0.45 * len(groups)), layout="constrained")
    means, middles = map(_plain, figure.subplots(1, 2, sharex=True, sharey=True))
    for place, group in enumerate(groups):
        estimates = (
            (means, group.mean, group.mean_interval),
            (middles, group.iqm, group.iqm_interval),
        )
        for axes, value, interval in estimates:
            ends, colour = interval or (value, value), f"C{place}"
            axes.plot(ends, (place, place), colour, lw=12, alpha=0.35, solid_capstyle="butt")
            axes.plot(value, place, f"C{place}|", markersize=16, markeredgewidth=2.5)
        means.plot(np.mean(group.scores, axis=1), [place] * len(group.runs), "k.", markersize=4)
    means.set_title("Mean, with a dot for each run")
    middles.set_title("Interquartile mean")
    labels = [_short_label(group.name) for group in groups]
    means.set_yticks(range(len(groups)), labels, parse_math=False)
    means.set_ylim(len(groups) - 0.4, -0.6)
    means.xaxis.set_major_formatter(PercentFormatter(1))
    figure.supxlabel("Score, with its 95% interval over runs", size="medium")
    return as_png(figure)


def curves_plot(groups: list[Group]) -> bytes:
    """The learning curves: a row of panels for each opponent, against steps and against time."""
    opponents = (curve.against for group in groups for curve in group.curves)
    rows = list(dict.fromkeys(opponents))[:_MOST_PANELS]
    figure = Figure(figsize=(10, 0.4 + 3.4 * len(rows)), layout="constrained")
    panels = figure.subplots(len(rows), len(AXES), sharey=True, squeeze=False)
    keys = {}
    for place, group in enumerate(groups):
        style = {"color": f"C{place}", "linestyle": "-" if place < _COLOURS else "--"}
        for curve in (each for each in group.curves if each.against in rows):
            axes = panels[rows.index(curve.against), AXES.index(curve.axis)]
            axes.plot(curve.at, curve.mean, marker="o" * (len(curve.at) == 1), **style)
            axes.fill_between(curve.at, curve.low, curve.high, color=f"C{place}", alpha=0.2, lw=0)
            keys[group.name] = style
    for against, row in zip(rows, panels, strict=True):
        for axis, axes in zip(AXES, row, strict=True):
            _plain(axes).set(xlabel=f"Training {axis}", xlim=(0, None), ylim=(0, 1))
            axes.xaxis.set_major_formatter(EngFormatter())
        row[0].set_title(f"Against {_short_label(against, 80)}", loc="left", parse_math=False)
        row[0].set_ylabel("Selection score: mean, worst and best")
        row[0].yaxis.set_major_formatter(PercentFormatter(1))
    _legend(figure, list(keys.items()))
    return as_png(figure)


def _legend(figure: Figure, keys: list[tuple[str, dict[str, Any]]]) -> None:
    """A legend leaves out a label that begins with an underscore, so the texts are set later."""
    lines = [Line2D([], [], **style) for _, style in keys]
    legend = figure.legend(lines, ["x"] * len(keys), loc="outside right center", frameon=False)
    for text, (name, _) in zip(legend.get_texts(), keys, strict=True):
        text.set(text=_short_label(name), parse_math=False)


def _places(points: Sequence[Point]) -> list[tuple[float, float]]:
    return [(max(point.ms_per_move, _FASTEST_MS), point.value) for point in points]


def _against_cost(
    points: Sequence[Point], styles: list[tuple[str, str]], title: str, measure: str
) -> tuple[Figure, Axes]:
    figure, axes = chart(8, 4.8)
    for point, (cost, value), (colour, shape) in zip(points, _places(points), styles, strict=True):
        axes.plot([cost, cost], point.interval or (value, value), color=colour, alpha=0.5)
        axes.plot(cost, value, shape, color=colour)
    axes.set(xscale="log", xlabel="Milliseconds a move", ylabel=f"{measure}, with its 95% interval")
    axes.set_title(one_line(title)[:90], parse_math=False)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda cost, _: f"{cost:g}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    low, high = axes.get_xlim()
    room = 5 if high / low < 5 else 2  # so that some power of ten is in view
    axes.set_xlim(low / room, high * room)
    return figure, axes


def _place_labels(
    figure: Figure, axes: Axes, labels: list[str], places: list[tuple[float, float]]
) -> None:
    """Put each label on the first side of its point where it covers nothing."""
    as_png(figure)  # rendering fixes the layout, which the labels need
    taken: list[Any] = [line.get_window_extent().padded(1) for line in axes.lines[1::2]]
    frame = axes.get_window_extent()
    sides = [(across, up) for up in (0, 10, -10, 20, -20, 30, -30) for across in (6, -6)]
    with warnings.catch_warnings(action="ignore"):
        for label, place in zip(labels, places, strict=True):
            text = axes.annotate(label, place, (0, 0), textcoords="offset points", size=8)
            text.set(parse_math=False, va="center", in_layout=False)
            for across, up in [*sides, sides[0]]:
                text.set(position=(across, up), ha="left" if across > 0 else "right")
                box = text.get_window_extent()
                if not box.count_overlaps(taken) and frame.x0 < box.x0 and box.x1 < frame.x1:
                    break
            taken.append(box)


def _short_label(name: str, longest: int = _LONGEST_LABEL) -> str:
    name = one_line(name)
    return name if len(name) <= longest else f"…{name[1 - longest :]}"


def chart(width: float, height: float) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, _plain(figure.subplots())


def _plain(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    return axes


def as_png(figure: Figure) -> bytes:
    picture = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # warnings of glyphs that the font lacks
        figure.savefig(picture, format="png", dpi=120)
    return picture.getvalue()
