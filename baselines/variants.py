"""Play the published results under other rules and fog and on the maps, and rewrite variants.md."""

import os
from pathlib import Path
from typing import Any

import numpy as np

import gridwar_env as gw
from gridwar_env.evaluation.stats.intervals import score_interval
from gridwar_env.game.maps.choice import SHIPPED
from gridwar_env.tables import Table

HERE = Path(__file__).resolve().parent
WIDE = {
    "attacker_break": (0.3, 0.95),
    "defender_break": (0.1, 0.9),
    "defender_strength": (0.25, 4),
    "reinforcement": (0.1, 10),
}
RULES: dict[str, dict[str, Any]] = {
    "Default": {},
    "terrain=0.2": {"terrain": 0.2},
    "6x12": {"size": (6, 12)},
    "Wide ranges": WIDE,
    "defender_strength=10": {"defender_strength": 10},
}
LADDER = (
    ("greedy", "random"),
    ("front_goal", "greedy"),
    ("planner", "front_goal"),
    ("champion", "front_goal"),
)
BLIND_AGENTS = ("planner", "champion")
FOGS = (None, 2, 1, "blind")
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


def with_interval(score: float, interval: tuple[float, float]) -> str:
    return "{:.1%} ({:.1%} to {:.1%})".format(score, *interval)


def of_seeds(points: Any) -> str:
    return with_interval(np.mean(points), score_interval(np.array(points)))


def under_other_rules() -> Table:
    def score(a: str, b: str, name: str) -> str:
        result = played(a, b, f"rules-{name}", games=200, tiebreak="territory", **RULES[name])
        return with_interval(result.score, result.score_interval)

    rows = [(f"{a} against {b}", *(score(a, b, name) for name in RULES)) for a, b in LADDER]
    return Table(("200 games, territory tiebreak", *RULES), rows)


def fairness() -> Table:
    """Each game has a seed of its own: a match would play the same game from both seats."""
    rows = []
    for share in (0.2, 0.5):
        games = gw.GameBatch(4000, seed=0, terrain=share, tiebreak="territory")
        games.play_out("greedy")
        rows.append((f"terrain={share}", of_seeds((games.winner == 0) + (games.winner == -1) / 2)))
    return Table(("4,000 games of greedy against itself", "Player 0"), rows)


def blind_against_sighted(name: str, games: int = 200) -> str:
    """The blind side decides on a copy of each position under `fog="blind"`, from either seat."""
    points = np.zeros(games)
    for number in range(games):
        game, blind_seat = gw.Game(seed=number // 2), number % 2
        agents = [gw.make_agent(name, 2 * number + seat) for seat in range(2)]
        while not game.over:
            position = game.owner, game.units, game.active, game.pending, game.round
            is_blind = game.player == blind_seat
            seen = gw.Game.from_position(*position, fog="blind") if is_blind else game
            game.move(*agents[game.player].act(seen))
        points[number] = 0.5 if game.winner is None else game.winner == blind_seat
    return of_seeds(points.reshape(-1, 2).mean(axis=1))


def cost_of_blindness() -> Table:
    rows = [(name, blind_against_sighted(name)) for name in BLIND_AGENTS]
    return Table(("200 games on 8x8", "Blind, against itself with full sight"), rows)


def under_fog() -> Table:
    rows = []
    for a, b in FOG_PAIRS:
        results = (played(a, b, f"fog-{fog}", fog=fog, games=200) for fog in FOGS)
        rows.append(
            (f"{a} against {b}", *(with_interval(r.score, r.score_interval) for r in results))
        )
    return Table(("200 games on 8x8", *(f"fog={fog}" if fog else "No fog" for fog in FOGS)), rows)


def on_maps() -> Table:
    def as_player_0(agent: str, name: str) -> str:
        counts = played(agent, MAP_OPPONENT, name, map=name, games=400).by_seat[0]
        return of_seeds([1] * counts["wins"] + [0.5] * counts["draws"] + [0] * counts["losses"])

    rows = [(agent, *(as_player_0(agent, name) for name in SHIPPED)) for agent in MAP_AGENTS]
    return Table((f"200 games as player 0 against {MAP_OPPONENT}", *SHIPPED), rows)


if __name__ == "__main__":
    ranges = ", ".join(f"`{name}` {low} to {high}" for name, (low, high) in WIDE.items())
    parts = (
        "# Under other rules, under fog, and on the maps",
        "A draw is half, and each score has its 95% interval. `champion` was trained under the "
        "default rules alone.",
        f"## Other rules\n\nThe wide ranges are {ranges}.",
        under_other_rules().markdown(),
        fairness().markdown(),
        "## Fog\n\nIn the first table, both sides are under the same fog.",
        under_fog().markdown(),
        cost_of_blindness().markdown(),
        "## Maps",
        on_maps().markdown(),
    )
    (HERE / "variants.md").write_text("\n\n".join(parts) + "\n")
