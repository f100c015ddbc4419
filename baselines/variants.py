"""Play the published results under fog and on the shipped maps, and rewrite variants.md."""

import os
from pathlib import Path
from typing import Any

import gridwar_env as gw
from gridwar_env.evaluation.reports.tables import Table
from gridwar_env.evaluation.stats.intervals import wilson_interval
from gridwar_env.game.maps.choice import SHIPPED

HERE = Path(__file__).resolve().parent
FOGS = (None, 2, 1)
FOG_PAIRS = (
    ("expectimax", "greedy"),
    ("expectimax:worlds=1", "greedy"),
    ("champion", "greedy"),
    ("champion", "expectimax"),
)
MAP_AGENTS = ("rush", "greedy", "front_goal", "front_goal_duel_tree_x", "champion")
MAP_OPPONENT = "front_goal"


def played(a: str, b: str, name: str, **options: Any) -> gw.MatchResult:
    records = HERE.parent / "runs" / "variants" / f"{name}.jsonl"
    return gw.match(a, b, records=records, workers=int(os.environ.get("WORKERS", 2)), **options)


def with_interval(score: float, games: int) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(score, *wilson_interval(score, games))


def under_fog() -> Table:
    rows = []
    for a, b in FOG_PAIRS:
        results = (played(a, b, f"fog-{fog}", fog=fog, games=200) for fog in FOGS)
        rows.append((f"{a} against {b}", *(with_interval(r.score, r.games) for r in results)))
    return Table(("200 games on 8x8", *(f"fog={fog}" if fog else "No fog" for fog in FOGS)), rows)


def on_maps() -> Table:
    def as_player_0(agent: str, name: str) -> str:
        counts = played(agent, MAP_OPPONENT, name, map=name, games=400).by_seat[0]
        return with_interval((counts["wins"] + counts["draws"] / 2) / 200, 200)

    rows = [(agent, *(as_player_0(agent, name) for name in SHIPPED)) for agent in MAP_AGENTS]
    return Table((f"200 games as player 0 against {MAP_OPPONENT}", *SHIPPED), rows)


if __name__ == "__main__":
    (HERE / "variants.md").write_text(
        "# Under fog, and on the maps\n\nA draw is half, and each score has its 95% interval. "
        "`champion` was trained with neither.\n\n"
        f"{under_fog().markdown()}\n\n{on_maps().markdown()}\n"
    )
