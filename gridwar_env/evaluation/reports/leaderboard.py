"""A leaderboard's tables and files."""

from pathlib import Path

from gridwar_env.evaluation.reports.match import how_it_chose
from gridwar_env.evaluation.reports.report import Report, cautions, game_of, write_reports
from gridwar_env.evaluation.stats.standings import Leaderboard, Standing
from gridwar_env.tables import Table, milliseconds

JSON = "leaderboard.json"
_PICTURES = {"ratings.png": "Strength against cost", "pairwise.png": "Every pairing's score"}
FILES = ("LEADERBOARD.md", "leaderboard.html", "leaderboard.csv", JSON, *_PICTURES)

_METHOD = (
    "Ratings are Bradley-Terry on the Elo scale, with greedy at 0. The score is against the "
    "rows that an agent has met, and a draw is half."
)


def leaderboard_report(board: Leaderboard) -> Report:
    columns: dict[str, list[object]] = {
        "#": list(range(1, len(board.rows) + 1)),
        "Agent": [row.name + how_it_chose(row.versions) for row in board.rows],
        "Elo": [f"{round(row.elo):+}" for row in board.rows],
        "95% interval": [_interval(row) for row in board.rows],
        "Spread": [_spread(row) for row in board.rows],
        "Score": [f"{row.score:.1%}" for row in board.rows],
        "Forfeits": [row.forfeits for row in board.rows],
        "ms a move": [
            milliseconds(row.ms_per_move) + ("" if row.batched else " (not batched)")
            for row in board.rows
        ],
    }
    pairwise = [
        (number, row.name, *("" if score is None else f"{100 * score:.1f}" for score in scores))
        for number, (row, scores) in enumerate(zip(board.rows, board.scores, strict=True), 1)
    ]
    cycles = [
        f"A cycle: {a} beats {b}, which beats {c}, which beats {a}." for a, b, c in board.cycles
    ]
    return Report(
        "Leaderboard",
        f"{board.games} games a pairing {game_of(board)}",
        [Table.of_columns(columns)],
        [_METHOD, *cycles, *cautions(board.warnings, board)],
        _PICTURES,
        [Table(("#", "Score in % against", *map(str, columns["#"])), pairwise)],
    )


def write_leaderboard(board: Leaderboard, folder: Path) -> None:
    from gridwar_env.evaluation.reports.plots import Point, heat_map, ratings_plot

    report, names = leaderboard_report(board), [row.name for row in board.rows]
    points = [Point(row.name, row.ms_per_move, row.elo, row.elo_interval) for row in board.rows]
    pictures = ratings_plot(points, report.title), heat_map(names, board.scores)
    texts = report.markdown(), report.html(pictures), _csv(board), board.to_dict()
    write_reports(folder, FILES, (*texts, *pictures))


def _interval(row: Standing) -> str:
    return "{:+} to {:+}".format(*map(round, row.elo_interval)) if row.elo_interval else "anchor"


def _spread(row: Standing) -> str:
    return "" if row.spread is None else f"SD {row.spread:.0f} over {len(row.members)} agents"


def _csv(board: Leaderboard) -> str:
    plain = ("spread", "score", "forfeits", "ms_per_move", "batched")
    rows = [
        (
            row.name,
            row.elo,
            *(row.elo_interval or (None, None)),
            *(getattr(row, column) for column in plain),
            " ".join(row.versions),
            *scores,
        )
        for row, scores in zip(board.rows, board.scores, strict=True)
    ]
    against = (f"against {row.name}" for row in board.rows)
    return Table(("name", "elo", "elo_low", "elo_high", *plain, "versions", *against), rows).csv()
