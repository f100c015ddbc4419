"""Train and score the teams' baselines, and rewrite TEAMS.md.

The networks are kept in runs/teams/, so a second call goes on where the first stopped.
"""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gridwar_env as gw
from gridwar_env.tables import Table

HERE = Path(__file__).resolve().parent
EXAMPLE = "examples/team_ppo.py"
WORKERS = int(os.environ.get("WORKERS", "2"))
BUDGETS = ((8, 6), (4, 1), (8, 1), (16, 1))  # the activations, and millions of steps
SEEDS = (71, 72, 73)
GAMES, TEST_SEED = 1000, 7_350_001
INTRODUCTION = f"""\
# Baselines of the teams

`python baselines/teams.py` trains [the MAPPO example](../{EXAMPLE}) against `greedy`
on three seeds, and plays {GAMES:,} fresh games with each run. The example's default, of six million
steps, takes under ten minutes on one core. The control's cells see only their place, the round and
the rules. Scores are in %, with 95% intervals: a run's is over its games, and a mean's is
[over the runs that the method could give](../docs/comparing.md#the-statistics).
"""


def trained(activations: int, millions: int, control: bool, seed: int) -> str:
    kind = "control" if control else "view"
    path = f"runs/teams/{activations}-{millions}M-{kind}-{seed}.safetensors"
    flags = f"--activations {activations} --steps {millions}000000 --seed {seed} --games 2".split()
    if not Path(path).exists():
        command = [sys.executable, EXAMPLE, *flags, "--path", path, *["--control"] * control]
        subprocess.run(command, check=True)
    return f"{EXAMPLE}:Agent:path={path}"


def cell(score: float, interval: tuple[float, float] | None) -> str:
    assert interval
    return "{:.1f} ({:.1f} to {:.1f})".format(*(100 * each for each in (score, *interval)))


def main() -> None:
    os.chdir(HERE.parent)
    cases = [(*budget, control) for budget in BUDGETS for control in (False, True)]
    with ThreadPoolExecutor(WORKERS) as pool:
        jobs = [[pool.submit(trained, *case, seed) for seed in SEEDS] for case in cases]
    rows = []
    for (activations, millions, control), own in zip(cases, jobs, strict=True):
        teams = [gw.make_agent(job.result()) for job in own]
        runs = [gw.match(team, "greedy", games=GAMES, seed=TEST_SEED) for team in teams]
        (group,) = gw.compare({"team": teams}, "greedy", games=GAMES, seed=TEST_SEED).groups
        scores = (cell(run.score, run.score_interval) for run in runs)
        name = "Control" if control else "MAPPO"
        rows.append(
            (activations, f"{millions}M", name, *scores, cell(group.mean, group.mean_interval))
        )
    header = ("activations", "Steps", "Team", *(f"Seed {seed}" for seed in SEEDS), "Mean")
    (HERE / "TEAMS.md").write_text(f"{INTRODUCTION}\n{Table(header, rows).markdown()}\n", "utf-8")


if __name__ == "__main__":
    main()
