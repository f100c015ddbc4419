"""Test the value networks on fresh games, and rewrite their pages in results/.

The games and the runs are kept in runs/, so that a second call goes on where the first stopped.
"""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any, Literal

import tyro

import gridwar_env as gw
from gridwar_env.agents.registry import BOTS
from gridwar_env.tables import Table

HERE = Path(__file__).resolve().parent
RUNS = HERE.parent / "runs" / "value-scores"
WORKERS = int(os.environ.get("WORKERS", "2"))
GAMES = 400
CHAMPION = "champion-v1"
SEARCHES = ((16, "champion"), (128, "champion"), (128, "planner:worlds=64"))  # worlds, opponent
SEEDS = (31, 32, 33)
RULES: dict[str, dict[str, Any]] = {
    "5x5": {"size": 5},
    "16x16": {"size": 16},
    "6x12": {"size": (6, 12)},
    "terrain=0.2": {"terrain": 0.2},
    "Wide ranges": {
        "attacker_break": (0.3, 0.95),
        "defender_break": (0.1, 0.9),
        "defender_strength": (0.25, 4),
        "reinforcement": (0.1, 10),
    },
}
ABOUT = f"{GAMES} games, each seed from both seats. A draw is half. Scores have 95% intervals."
COLUMNS = ("Wins-draws-losses", "Score", "At the round limit", "ms a move")


def cells(agent: str, opponent: str, rules: str = "8x8") -> tuple[str, ...]:
    options: dict[str, Any] = RULES[rules] | {"tiebreak": "territory"} if rules in RULES else {}
    records = RUNS / f"{rules}.jsonl"
    result = gw.match(agent, opponent, games=GAMES, workers=WORKERS, records=records, **options)
    low, high = result.score_interval
    counts = f"{result.wins}-{result.draws}-{result.losses}"
    print(agent, opponent, rules, counts, flush=True)
    unfinished = GAMES - result.endings.get("conquest", 0)
    score = f"{result.score:.1%} ({low:.1%} to {high:.1%})"
    return counts, score, str(unfinished), f"{result.ms_per_move[0]:.2g}"


def one_ply() -> list[str]:
    rows = [(each, *cells(CHAMPION, each)) for each in ("champion", *BOTS, "ppo")]
    others = [(rules, *cells(CHAMPION, "front_goal", rules)) for rules in RULES]
    return [
        f"# {CHAMPION}",
        Table(("On 8x8, against", *COLUMNS), rows).markdown(),
        Table(("Against front_goal, with the territory tiebreak", *COLUMNS), others).markdown(),
    ]


def search() -> list[str]:
    rows = [(n, each, *cells(f"{CHAMPION}:worlds={n}", each)) for n, each in SEARCHES]
    return [
        f"# {CHAMPION} with search",
        Table(("Worlds", "On 8x8, against", *COLUMNS), rows).markdown(),
    ]


def two_minutes() -> list[str]:
    rows = []
    for seed in SEEDS:
        if not ((out := RUNS / f"td-{seed}") / "report.csv").exists():
            flags = f"--method td --minutes 2 --workers 2 --seed {seed} --report"
            command = [sys.executable, str(HERE / "train.py"), "--out", str(out), *flags.split()]
            subprocess.run(command + ["--resume"] * out.exists(), check=True)
        rows += [(seed, each, *cells(str(out), each)) for each in ("champion", "planner")]
    return [
        "# Two minutes of td on two cores",
        Table(("Seed", "Against", *COLUMNS), rows).markdown(),
    ]


Page = Literal["champion-v1", "champion-v1-search", "td-two-minutes"]
PAGES = {"champion-v1": one_ply, "champion-v1-search": search, "td-two-minutes": two_minutes}


def main(pages: tuple[Page, ...] = ("champion-v1", "champion-v1-search", "td-two-minutes")) -> None:
    RUNS.mkdir(parents=True, exist_ok=True)
    for page in pages:
        title, *tables = PAGES[page]()
        (HERE / "results" / f"{page}.md").write_text("\n\n".join([title, ABOUT, *tables]) + "\n")


if __name__ == "__main__":
    tyro.cli(main)
