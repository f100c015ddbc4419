"""The picture of the comparison with peers."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from timing import Subject

OWN, PEER = "#2563a8", "#9aa3ad"

Rates = list[tuple[Subject, float]]


def plot_peers(tables: dict[str, Rates], path: Path) -> None:
    """A panel for each table, each on a scale of its own that starts at 0."""
    figure = Figure(figsize=(8, 4.4), dpi=120, layout="constrained")
    panels = figure.subplots(len(tables), height_ratios=[len(rows) for rows in tables.values()])
    short = EngFormatter(places=1)
    for axes, (title, rows) in zip(panels, tables.items(), strict=True):
        rows = sorted(rows, key=lambda row: row[1])
        names, rates = [each.name.replace("`", "") for each, _ in rows], [rate for _, rate in rows]
        bars = axes.barh(names, rates, color=[OWN if "GridWar" in each else PEER for each in names])
        labels = [f"{short(rate)}  ({each.observation_bytes:,} B)" for each, rate in rows]
        axes.bar_label(bars, labels, padding=4, fontsize=9)
        axes.set_title(title, loc="left", fontsize=11)
        axes.set(xlim=(0, 1.35 * max(rates)), xticks=[])
        axes.tick_params(length=0, labelsize=9)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    panels[-1].set_xlabel("Steps a second on one core (and the size of an observation)")
    figure.savefig(path)
