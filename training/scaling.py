"""Strength against training compute, for three sizes of network. It rewrites results/scaling.*.

Each point is a run of its own, on one core, so that its learning rate has fallen to 0. The runs
are kept in runs/scaling/, and a second call goes on where the first stopped.
"""

import itertools
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from matplotlib.ticker import PercentFormatter

import gridwar_env as gw
from gridwar_env.evaluation.reports.plots import as_png, chart
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.tables import Table

HERE = Path(__file__).resolve().parent
RUNS = HERE.parent / "runs" / "scaling"
WORKERS = int(os.environ.get("WORKERS", "2"))
WIDTHS = (32, 64, 128)
SECONDS = (4, 15, 60, 240)
GAMES_IN_AN_UPDATE = 64  # enough for 32 cores
SEED, GAMES, OPPONENT = 61, 1000, "champion-v1"


class Point(NamedTuple):
    width: int
    seconds: int
    steps: int
    score: float
    low: float
    high: float


def measure(seconds: int, width: int) -> Point:
    out = RUNS / f"{width}-{seconds}"
    if not (out / "report.csv").exists():
        only_the_last = {"eval_every": 10**12, "eval_games": 2, "report": []}
        settings = {
            "width": width,
            "num_envs": GAMES_IN_AN_UPDATE,
            "minutes": seconds / 60,
            "seed": SEED,
            **only_the_last,
        }
        gw.train(out, workers=1, resume=out.exists(), **settings)  # type: ignore[arg-type]
    result = gw.match(out, OPPONENT, games=GAMES, records=out / "records.jsonl")
    best = RunFolder(out).best()
    assert best
    print(point := Point(width, seconds, best["steps"], result.score, *result.score_interval))
    return point


def plot(points: list[Point]) -> bytes:
    figure, axes = chart(7, 4)
    for width in WIDTHS:
        _, seconds, _, scores, lows, highs = zip(
            *(p for p in points if p.width == width), strict=True
        )
        axes.fill_between(seconds, lows, highs, alpha=0.12, linewidth=0)
        axes.plot(seconds, scores, marker="o", label=f"width {width}")
    axes.set(
        xscale="log",
        xlabel="Training, in seconds of one core",
        ylabel="Score, with its 95% interval",
    )
    axes.set_title(f"td from scratch, against {OPPONENT} on 8x8")
    axes.set_xticks(SECONDS, map(str, SECONDS))
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.legend(frameon=False)
    return as_png(figure)


def main() -> None:
    longest_first = itertools.product(reversed(SECONDS), WIDTHS)
    with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool:
        jobs = [pool.submit(measure, *run) for run in longest_first]
        points = sorted(job.result() for job in jobs)
    (HERE / "results" / "scaling.csv").write_text(Table(Point._fields, list(points)).csv())
    (HERE / "results" / "scaling.png").write_bytes(plot(points))


if __name__ == "__main__":
    main()
