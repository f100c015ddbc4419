"""Train and score the tasks' baselines, and rewrite TASKS.md and the package's copy.

The runs and the games are kept in runs/tasks/, so a second call goes on where the first stopped.
With `--only`, it scores just those built-in agents, and with `--tasks` on just those tasks. It
keeps the other published scores.
"""

import dataclasses
import itertools
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import tyro

import gridwar_env as gw
from gridwar_env.evaluation.benchmark import BASELINES
from gridwar_env.evaluation.reports.groups import benchmark_report
from gridwar_env.evaluation.reports.report import as_json
from gridwar_env.evaluation.stats.benchmark import BenchmarkRow, read_rows
from gridwar_env.tables import Table

HERE = Path(__file__).resolve().parent
RUNS = Path("runs/tasks")
WORKERS = int(os.environ.get("WORKERS", "2"))
STEPS = 3_000_000
SEEDS = (51, 52, 53)
BUILT_INS = (
    "front_goal",
    "planner",
    "champion",
    "champion-v1",
    "champion-v1:worlds=16",
    "champion-v2",
)
METHODS: dict[str, dict[str, Any]] = {
    "ppo": {"config": "training/configs/ppo.toml", "eval_games": 200},
    "td": {
        "method": "td",
        "workers": 1,
        "fractions": [1],
        "noise": 0.15,
        "num_envs": 64,
        "memory": False,
    },
}
TRAINED_ON = [task for task in gw.TASKS if task != "blind-v1"]  # blind.py trains for that one
WITH_MEMORY = ("front_goal:memory=true", "champion-v1:memory=true")


def training_task(method: str, task: str) -> str:
    # large-v0 trains on the standard rules, and td meets the fog of blind-v0 untrained.
    return "standard-v0" if task == "large-v0" or (method, task) == ("td", "blind-v0") else task


def folder(method: str, task: str, seed: int) -> Path:
    return RUNS / method / task / f"seed{seed}"


def train(method: str, task: str, seed: int) -> None:
    out = folder(method, task, seed)
    if not (out / "report.csv").exists():
        settings: dict[str, Any] = {"steps": STEPS, "eval_every": STEPS // 6, "report": []}
        settings |= METHODS[method]
        print(gw.train(out, task=task, seed=seed, resume=out.exists(), **settings), flush=True)


def train_all() -> None:
    """Train each run on one core, so that the number of workers does not change the results."""
    runs = {
        (method, training_task(method, task), seed)
        for method, task, seed in itertools.product(METHODS, TRAINED_ON, SEEDS)
    }
    with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool:
        for job in [pool.submit(train, *run) for run in sorted(runs)]:
            job.result()


def by_opponent(result: gw.Benchmark) -> Table:
    def cell(row: BenchmarkRow, task: str) -> str:
        means = np.mean(row.tasks[task].scores, axis=0) if task in row.tasks else ()
        return " / ".join(f"{100 * mean:.1f}" for mean in means)

    rows = [(row.name, *(cell(row, task) for task in result.tasks)) for row in result.rows]
    opponents = [" / ".join(gw.TASKS[task].opponents) for task in result.tasks]
    return Table(("Against each opponent", *result.tasks), [("Opponents", *opponents), *rows])


def main(only: tuple[str, ...] = (), tasks: tuple[str, ...] = tuple(gw.TASKS)) -> None:
    os.chdir(HERE.parent)
    if not only:
        train_all()
    agents: dict[str, Any] = {name: name for name in BUILT_INS}
    agents |= {name: dict.fromkeys(("blind-v0", "blind-v1"), name) for name in WITH_MEMORY}
    for method in METHODS:
        agents[f"{method}, {STEPS // 10**6}M steps"] = {
            task: [folder(method, training_task(method, task), seed) for seed in SEEDS]
            for task in TRAINED_ON
        }
    chosen = {name: agents[name] for name in only or agents}
    result = gw.benchmark(chosen, list(tasks), out=RUNS / "benchmark", workers=WORKERS)
    scores = read_rows(BASELINES)
    for row in result.rows:
        scores[row.name] = scores.get(row.name, {}) | row.tasks
    rows = [BenchmarkRow(name, scores[name]) for name in agents if name in scores]
    result = dataclasses.replace(result, tasks=list(gw.TASKS), rows=rows, baselines=[], new_games=0)
    BASELINES.write_text(as_json(result.to_dict()))
    report = benchmark_report(result)._replace(
        heading="Baselines of the benchmark tasks",
        title="Score in % on the GridWar tasks",
        details=[by_opponent(result)],
    )
    (HERE / "TASKS.md").write_text(report.markdown())


if __name__ == "__main__":
    tyro.cli(main)
