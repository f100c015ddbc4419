"""A run's learning curve, as PNG. Importing this loads matplotlib."""

from matplotlib.ticker import EngFormatter, PercentFormatter

from gridwar_env.evaluation.reports.plots import as_png, chart
from gridwar_env.learn.checkpoint import Evaluation


def curve_plot(evaluations: list[Evaluation], opponent: str) -> bytes:
    """A run's score on the selection seeds, with its 95% interval."""
    figure, axes = chart(7, 4)
    steps = [point.steps for point in evaluations]
    lows, highs = [point.low for point in evaluations], [point.high for point in evaluations]
    axes.fill_between(steps, lows, highs, alpha=0.2, linewidth=0, label="95% interval")
    axes.plot(steps, [point.score for point in evaluations], marker=".", label="score")
    best = max(reversed(evaluations), key=lambda point: point.score)
    axes.plot(best.steps, best.score, "*", markersize=13, clip_on=False, label="best policy")
    axes.set_title(f"Against {opponent}, on the selection seeds", parse_math=False)
    axes.set(xlabel="Training steps", ylabel="Score (a draw is half)", ylim=(0, 1), xlim=(0, None))
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False)
    return as_png(figure)
