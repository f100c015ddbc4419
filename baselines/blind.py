"""Train and score the baselines of blind-v1, and rewrite BLIND.md.

It needs the networks that examples/blind_memory.sh leaves in runs/memory/. The runs and the games
are kept in runs/blind/, so a second call goes on where the first stopped.
"""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from variants import of_seeds, with_interval

import gridwar_env as gw
from gridwar_env.tables import Table

HERE = Path(__file__).resolve().parent
RUNS, TASK, SEEDS, GAMES = Path("runs/blind"), gw.TASKS["blind-v1"], (61, 62, 63), 400
WORKERS = int(os.environ.get("WORKERS", "2"))
KINDS = {"no-memory": False, "memory": True}
TRACKING = "champion-v1:memory=true"
RECURRENT = "examples/recurrent_ppo.py:Agent:path=runs/memory/{}-{}.safetensors"


def train(kind: str, seed: int) -> None:
    if not (out := RUNS / f"td-{kind}-{seed}").exists():
        budget: dict[str, Any] = {"minutes": 2, "workers": 1, "report": []}
        print(gw.train(out, task=TASK.name, seed=seed, memory=KINDS[kind], **budget), flush=True)


def sighted_points(sighted: str, blind: str) -> NDArray[np.float64]:
    """The points of a side that is shown the true stacks, for each seed from both seats."""
    games = gw.GameBatch.of([gw.GameBatch(GAMES // 2, TASK.seed, **TASK.test_rules)] * 2)
    seats, agents = (
        np.arange(GAMES) * 2 // GAMES,
        [gw.make_agent(each) for each in (sighted, blind)],
    )
    while not games.over.all():
        for agent, own in zip(agents, (seats, 1 - seats), strict=True):
            moving = games[ids := np.flatnonzero((games.player == own) & ~games.over)]
            seen = moving.replace(fog=None) if own is seats else moving
            moving.step(agent.act_batch(seen, ids), agent.fractions)
            games[ids] = moving
    return np.where(games.winner < 0, 0.5, games.winner == seats).reshape(2, -1).mean(axis=0)


def baselines() -> Table:
    agents: dict[str, str | list[str]] = {
        "champion-v1, no memory": "champion-v1",
        "champion-v1, the tracker": TRACKING,
        "champion-v2, the tracker": "champion-v2",
    }
    for kind, label in zip(KINDS, ("no memory", "a learned memory"), strict=True):
        agents[f"PPO, {label}"] = [RECURRENT.format(kind, seed) for seed in (1, 2, 3)]
    for kind, label in zip(KINDS, ("no memory", "the tracker"), strict=True):
        agents[f"td, {label}"] = [str(RUNS / f"td-{kind}-{seed}") for seed in SEEDS]
    result = gw.benchmark(
        agents, TASK.name, seed=TASK.seed, out=RUNS / "benchmark", workers=WORKERS
    )
    rows = []
    for row in result.rows:
        own = row.tasks[TASK.name]
        by_run = ", ".join(f"{score:.1%}" for score in np.mean(own.scores, axis=1))
        score = by_run if own.runs[1:] else with_interval(own.score, own.interval)
        rows.append((row.name, score, *(f"{each:.1%}" for each in np.mean(own.scores, axis=0))))
    points = np.array([sighted_points("champion-v2", opponent) for opponent in TASK.opponents])
    against = (f"{each:.1%}" for each in points.mean(axis=1))
    rows.append(("champion-v2, full sight", of_seeds(points.mean(axis=0)), *against))
    return Table(("Agent", "Score, or each run's", *TASK.opponents), rows)


def worth_of_the_tracker() -> Table:
    rows = []
    for name in ("champion-v1", TRACKING):
        result = gw.match(name, "champion-v1", games=GAMES, workers=WORKERS, **TASK.test_rules)
        blind = with_interval(result.score, result.score_interval)
        rows.append((name, blind, of_seeds(1 - sighted_points("front_goal", name))))
    return Table(("Blind", "Against a blind champion-v1", "Against a sighted front_goal"), rows)


if __name__ == "__main__":
    os.chdir(HERE.parent)
    with ProcessPoolExecutor(WORKERS, multiprocessing.get_context("spawn")) as pool:
        for job in [pool.submit(train, kind, seed) for seed in SEEDS for kind in KINDS]:
            job.result()
    parts = (
        "# Blind play",
        f"Each score is over {GAMES} games against each opponent, on 8x8 with the territory "
        "tiebreak. A draw is half, and the brackets hold 95% intervals.",
        "## The task blind-v1",
        "PPO is [the recurrent example](../examples/recurrent_ppo.py). `td` has its defaults, and "
        "two minutes on one core. Full sight breaks the rules, and is the ceiling.",
        baselines().markdown(),
        "## What the tracker is worth",
        worth_of_the_tracker().markdown(),
    )
    (HERE / "BLIND.md").write_text("\n\n".join(parts) + "\n")
