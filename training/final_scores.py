"""Test the shipped policies on fresh games, and rewrite results/final-scores.md.

The games are kept in runs/, so that a second call plays only those of a changed policy.
"""

import os
from pathlib import Path
from typing import Any

import gridwar_env as gw
from gridwar_env.agents.registry import BOTS
from gridwar_env.tables import Table

HERE = Path(__file__).resolve().parent
RECORDS = HERE.parent / "runs" / "final-scores"
WORKERS = int(os.environ.get("WORKERS", "2"))
GAMES = 400
SIZES = {4: 400, 6: 400, 8: 400, 12: 400, 16: 400, 24: 100, 32: 100}  # with their games


def cells(policy: str, opponent: str, **options: Any) -> tuple[str, str]:
    records = RECORDS / f"{options.get('size', 'default')}.jsonl"  # one file holds one rule set
    result = gw.match(policy, opponent, seed=0, workers=WORKERS, records=records, **options)
    low, high = result.score_interval
    counts = f"{result.wins}-{result.draws}-{result.losses}"
    print(policy, opponent, result.rules, counts, flush=True)
    return counts, f"{result.score:.1%} ({low:.1%} to {high:.1%})"


def by_opponent(policy: str, opponents: list[str]) -> str:
    rows = [(opponent, *cells(policy, opponent, games=GAMES)) for opponent in opponents]
    table = Table(("Against", "Wins-draws-losses", "Score"), rows)
    return f"## {policy} on 8x8\n\n{table.markdown()}"


def by_size() -> str:
    rows = []
    for size, games in SIZES.items():
        options = {"size": size, "games": games, "tiebreak": "territory"}
        scores = (cells("champion", bot, **options)[1] for bot in ("greedy", "front_goal"))
        rows.append((size, games, *scores))
    table = Table(("Size", "Games", "Against greedy", "Against front_goal"), rows)
    return f"## champion by size, with the territory tiebreak\n\n{table.markdown()}"


def main() -> None:
    RECORDS.mkdir(parents=True, exist_ok=True)
    parts = [
        "# The shipped policies",
        "Each seed is played from both seats. A draw is half, and each score has its 95% interval.",
        by_opponent("champion", [*BOTS, "planner:worlds=64", "ppo"]),
        by_size(),
        by_opponent("ppo", ["greedy", "front_goal", "front_goal_duel_tree_x"]),
    ]
    (HERE / "results" / "final-scores.md").write_text("\n\n".join(parts) + "\n")


if __name__ == "__main__":
    main()
