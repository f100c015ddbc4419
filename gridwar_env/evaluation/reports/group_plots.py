"""A comparison's charts, as PNG. Importing this loads matplotlib."""

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, PercentFormatter

from gridwar_env.evaluation.reports.plots import as_png, plain, short_label
from gridwar_env.evaluation.stats.comparison import AXES, Group

MOST_PANELS = 8  # rows of panels
_COLOURS = 10  # in matplotlib's cycle. Further groups are dashed.


def scores_plot(groups: list[Group]) -> bytes:
    figure = Figure(figsize=(8, 1.4 + 0.45 * len(groups)), layout="constrained")
    means, middles = map(plain, figure.subplots(1, 2, sharex=True, sharey=True))
    for place, group in enumerate(groups):
        estimates = (
            (means, group.mean, group.mean_interval),
            (middles, group.iqm, group.iqm_interval),
        )
        for axes, value, interval in estimates:
            axes.plot(
                interval or [value] * 2,
                [place] * 2,
                f"C{place}",
                lw=12,
                alpha=0.35,
                solid_capstyle="butt",
            )
            axes.plot(value, place, f"C{place}|", markersize=16, markeredgewidth=2.5)
        means.plot(np.mean(group.scores, axis=1), [place] * len(group.runs), "k.", markersize=4)
    means.set_title("Mean, with a dot for each run")
    middles.set_title("Interquartile mean")
    means.set_yticks(
        range(len(groups)), [short_label(each.name) for each in groups], parse_math=False
    )
    means.set_ylim(len(groups) - 0.4, -0.6)
    means.xaxis.set_major_formatter(PercentFormatter(1))
    figure.supxlabel("Score, with its 95% interval over runs", size="medium")
    return as_png(figure)


def curves_plot(groups: list[Group]) -> bytes:
    """The learning curves: a row of panels for each opponent, against steps and against time."""
    rows = list(dict.fromkeys(each.against for group in groups for each in group.curves))[
        :MOST_PANELS
    ]
    figure = Figure(figsize=(10, 0.4 + 3.4 * len(rows)), layout="constrained")
    panels = figure.subplots(len(rows), len(AXES), sharey=True, squeeze=False)
    keys = {}
    for place, group in enumerate(groups):
        style = {"color": f"C{place}", "linestyle": "-" if place < _COLOURS else "--"}
        for curve in (each for each in group.curves if each.against in rows):
            axes = panels[rows.index(curve.against), AXES.index(curve.axis)]
            axes.plot(curve.at, curve.mean, marker="o" * (len(curve.at) == 1), **style)
            axes.fill_between(curve.at, curve.low, curve.high, color=f"C{place}", alpha=0.2, lw=0)
            keys[group.name] = Line2D([], [], **style)  # type: ignore[arg-type]
    for against, row in zip(rows, panels, strict=True):
        for axis, axes in zip(AXES, row, strict=True):
            plain(axes).set(xlabel=f"Training {axis}", xlim=(0, None), ylim=(0, 1))
            axes.xaxis.set_major_formatter(EngFormatter())
        row[0].set_title(f"Against {short_label(against, 80)}", loc="left", parse_math=False)
        row[0].set_ylabel("Selection score: mean, worst and best")
        row[0].yaxis.set_major_formatter(PercentFormatter(1))
    # A legend leaves out a label that begins with an underscore, so the texts are set afterwards.
    legend = figure.legend(
        keys.values(), ["x"] * len(keys), loc="outside right center", frameon=False
    )
    for text, name in zip(legend.get_texts(), keys, strict=True):
        text.set(text=short_label(name), parse_math=False)
    return as_png(figure)
