"""Train each method, network and design choice for a short while, and compare them.

It rewrites results/short-runs.* and results/curves.*, and goes on from the runs in runs/short/.
"""

import csv
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gridwar_env.tables import Table

HERE = Path(__file__).resolve().parent
RUNS = HERE.parent / "runs" / "short"
SECONDS = 60
SEEDS = (11, 12, 13)
CORES = 2  # each run has one

PPO = "ppo --eval-every 250000"
DISTILL = "distill --workers 1 --eval-every 40000"
CONV = "--observation board --network conv --report-games 200 --eval-games 100"

# Each is a config's name, and flags.
CURVES = {
    "ppo": PPO,
    "league": "league --eval-every 250000",
    "distill": DISTILL,
    "ppo, conv": f"{PPO} {CONV} --eval-every 120000",
    "distill, conv": f"{DISTILL} {CONV} --playout-policy front_goal --epochs 1 --batch-size 256 "
    "--num-envs 64 --eval-every 30000",
}
CHANGES = {
    "ppo, no curriculum": f"{PPO} --promote-at 0",
    "ppo, dense on the board": f"{PPO} --observation board",
    "distill, no learned value": f"{DISTILL} --value-channels",
    "distill, whole-board playouts": f"{DISTILL} --playout-radius 14",
    "distill, front_goal in the playouts": f"{DISTILL} --playout-policy front_goal",
    "distill, all five actions": f"{DISTILL} --candidates 5",
    "distill, no focus": f"{DISTILL} --no-focus",
    "distill, no mirror": f"{DISTILL} --no-mirror --epochs 8",
    "distill, Adam": f"{DISTILL} --optimizer adam",
}


class Run(NamedTuple):
    name: str
    flags: str
    seed: int

    @property
    def folder(self) -> Path:
        return RUNS / f"{self.name.replace(',', '').replace(' ', '-')}-{self.seed}"

    def train(self, out: Path, budget: str) -> None:
        config, *flags = self.flags.split()
        shared = f"--seed {self.seed} --eval-games 200 --report-games 2000"
        command = [sys.executable, str(HERE / "train.py"), "--out", str(out)]
        command += ["--config", str(HERE / "configs" / f"{config}.toml")]
        subprocess.run([*command, *shared.split(), *flags, *budget.split()], check=True)

    def finish(self) -> None:
        if not (self.folder / "report.csv").exists():
            resume = "--resume" if self.folder.exists() else ""
            self.train(self.folder, f"--minutes {SECONDS / 60} --report greedy front_goal {resume}")

    def rows(self, name: str) -> list[dict[str, str]]:
        with (self.folder / name).open() as file:
            return list(csv.DictReader(file))


def compile_kernels(runs: list[Run]) -> None:
    """A run of one update, so that no timed run spends its budget on compiling."""
    for run in runs:
        if not (out := RUNS / f"warm-up-{run.folder.name}").exists():
            run.train(out, "--steps 1 --rollout-steps 12 --eval-games 2 --report")


def write_table(runs: list[Run]) -> None:
    rows = []
    for run in runs:
        scores = [
            f"{float(row['score']):.1%} ({float(row['low']):.1%} to {float(row['high']):.1%})"
            for row in run.rows("report.csv")
        ]
        rows.append((run.name, run.seed, f"{int(run.rows('curve.csv')[-1]['steps']):,}", *scores))
    table = Table(("Run", "Seed", "Steps", "Against greedy", "Against front_goal"), rows)
    heading = f"# {SECONDS} seconds on one core\n\nEach score has its 95% interval.\n\n"
    (HERE / "results" / "short-runs.md").write_text(f"{heading}{table.markdown()}\n")


def write_curves(runs: list[Run]) -> None:
    figure = Figure(figsize=(7.5, 4.2), dpi=120, layout="constrained")
    axes, times, points = figure.subplots(), np.arange(SECONDS + 1), []
    for name in CURVES:
        curves = []
        for run in (run for run in runs if run.name == name):
            rows = [(float(row["seconds"]), float(row["score"])) for row in run.rows("curve.csv")]
            points += [(name, run.seed, *row) for row in rows]
            seconds, scores = np.transpose(rows)
            curves.append(np.interp(times, seconds, scores, left=np.nan))
        style = "--" if "conv" in name else "-"
        (line,) = axes.plot(times, np.mean(curves, axis=0), style, label=name)
        spread = np.min(curves, axis=0), np.max(curves, axis=0)
        axes.fill_between(times, *spread, color=line.get_color(), alpha=0.2, linewidth=0)
    axes.set_title("Against front_goal: mean and range of three seeds")
    axes.set(xlabel="Seconds on one core", ylabel="Score", xlim=(0, SECONDS), ylim=(-0.02, 1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    figure.legend(frameon=False, loc="outside right center")
    figure.savefig(HERE / "results" / "curves.png")
    table = Table(("run", "seed", "seconds", "score"), points)
    (HERE / "results" / "curves.csv").write_text(table.csv())


def main() -> None:
    runs = [Run(name, flags, seed) for name, flags in CURVES.items() for seed in SEEDS]
    runs += [Run(name, flags, SEEDS[0]) for name, flags in CHANGES.items()]
    kernels = ("ppo", "distill", "distill, conv")  # between them, these use all
    compile_kernels([run for run in runs if run.name in kernels and run.seed == SEEDS[0]])
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(Run.finish, runs))
    write_table(runs)
    write_curves(runs)


if __name__ == "__main__":
    main()
