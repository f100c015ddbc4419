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
from gridwar_env.tables import Table

HERE = Path(__file__).resolve().parent
RUNS = HERE.parent / "runs" / "value-scores"
WORKERS = int(os.environ.get("WORKERS", "2"))
CHAMPION, FORMER = "champion-v2", "champion-v1"
SEARCH = f"{CHAMPION}:worlds=20"
SEEDS = (37, 38, 39)
WIDE_RANGES = {
    "attacker_break": (0.3, 0.95),
    "defender_break": (0.1, 0.9),
    "defender_strength": (0.25, 4),
    "reinforcement": (0.1, 10),
}
OTHER_RULES: dict[str, dict[str, Any]] = {
    "8x8, terrain=0.2": {"terrain": 0.2},
    "8x8, wide ranges": WIDE_RANGES,
}
# Rows of a board, an opponent and a number of games.
TABLES = {
    "On 8x8": [
        ("8x8", FORMER, 1000),
        ("8x8", "champion", 1000),
        ("8x8", "planner", 400),
        ("8x8", "expectimax", 400),
        *((rules, FORMER, 1000) for rules in OTHER_RULES),
    ],
    "On other boards": [
        ("5x5", FORMER, 1000),
        ("12x12", "champion", 200),
        ("16x16", "champion", 100),
        ("16x16", "planner", 40),
        ("10x24", "champion", 100),
        ("32x32", "champion", 30),
        ("100x100", "champion", 10),
    ],
    "Between and beyond the widths that it trained on": [
        *((board, FORMER, 400) for board in ("2x2", "3x3", "4x4", "6x6", "7x7", "9x9")),
        *((board, "champion", 100) for board in ("10x10", "13x13", "21x7", "21x11", "3x19")),
        *((board, "champion", 30) for board in ("14x14", "21x21", "22x22", "7x51")),
    ],
}
FINISHING = ("3x3", "8x8", "17x17", "45x45", "100x100")  # against greedy, with 400 rounds
ABOUT = (
    "Each seed is played from both seats, and a draw is half. Scores have 95% intervals. Games "
    "under other rules than the default have the territory tiebreak."
)
COLUMNS = ("Board", "Against", "Wins-draws-losses", "Score", "At the round limit", "ms a move")


def row(agent: str, board: str, opponent: str, games: int, **more: Any) -> tuple[str, ...]:
    rules: dict[str, Any] = OTHER_RULES.get(board, {"size": board}) | more
    rules |= {} if board == "8x8" else {"tiebreak": "territory"}
    records = RUNS / f"{board}{'-long' * bool(more)}.jsonl"
    result = gw.match(agent, opponent, games=games, workers=WORKERS, records=records, **rules)
    low, high = result.score_interval
    counts, unfinished = (
        f"{result.wins}-{result.draws}-{result.losses}",
        games - result.endings["conquest"],
    )
    score = f"{result.score:.1%} ({low:.1%} to {high:.1%})"
    cells = board, opponent, counts, score, str(unfinished), f"{result.ms_per_move[0]:.2g}"
    print(agent, *cells, flush=True)
    return cells


def champion() -> list[str]:
    tables = {title: [row(CHAMPION, *each) for each in rows] for title, rows in TABLES.items()}
    tables["Finishing won games, with max_rounds=400"] = [
        row(CHAMPION, board, "greedy", 2 if board == "100x100" else 10, max_rounds=400)
        for board in FINISHING
    ]
    tables[f"With search, as {SEARCH}"] = [row(SEARCH, "8x8", FORMER, 400)]
    parts = [f"## {title}\n\n{Table(COLUMNS, rows).markdown()}" for title, rows in tables.items()]
    return [f"# {CHAMPION}", *parts]


def two_minutes() -> list[str]:
    runs = {seed: RUNS / f"td-{seed}" for seed in SEEDS}
    for seed, out in runs.items():
        if not (out / "report.csv").exists():
            flags = f"--minutes 2 --workers 2 --seed {seed} --report"
            command = [sys.executable, str(HERE / "train.py"), "--out", str(out), *flags.split()]
            subprocess.run(command + ["--resume"] * out.exists(), check=True)
    rows = [
        (seed, *row(str(out), "8x8", opponent, games))
        for seed, out in runs.items()
        for opponent, games in (("champion", 1000), ("planner", 200))
    ]
    return ["# Two minutes of td on two cores", Table(("Seed", *COLUMNS), rows).markdown()]


Page = Literal["champion-v2", "td-two-minutes"]
PAGES = {"champion-v2": champion, "td-two-minutes": two_minutes}


def main(pages: tuple[Page, ...] = ("champion-v2", "td-two-minutes")) -> None:
    RUNS.mkdir(parents=True, exist_ok=True)
    for page in pages:
        title, *tables = PAGES[page]()
        (HERE / "results" / f"{page}.md").write_text("\n\n".join([title, ABOUT, *tables]) + "\n")


if __name__ == "__main__":
    tyro.cli(main)
