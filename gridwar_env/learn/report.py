"""The table that ends a run: its best policy against a few agents, on a match's seeds."""

import itertools
from pathlib import Path

from gridwar_env.checks import InputError
from gridwar_env.evaluation.match import match
from gridwar_env.evaluation.setup import OnProgress
from gridwar_env.evaluation.stats.summary import MatchResult
from gridwar_env.game.rules import as_board
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.settings import Settings
from gridwar_env.tables import Table

_HEADER = ("opponent", "wins", "draws", "losses", "score", "low", "high", "size")


def refuse_forfeits(result: MatchResult) -> None:
    """Raise if any game was forfeited, since an opponent's forfeits would look like wins."""
    if result.forfeits:
        raise InputError(next(iter(result.forfeits)))


def report(config: Settings, out: Path, progress: OnProgress | None = None) -> Table:
    """With several boards, a last column names each row's."""
    boards, rows = config.distinct_boards(), []
    for board, opponent in itertools.product(boards, config.report):
        games, rules = board.report_games, board.rule_options()
        result = match(out, opponent, games=games, seed=config.seed, progress=progress, **rules)
        refuse_forfeits(result)
        counts, size = (result.wins, result.draws, result.losses), as_board(board.rules.shape)
        rows.append((opponent, *counts, result.score, *result.score_interval, size))
    width = len(_HEADER) - (len(boards) == 1)
    table = Table(_HEADER[:width], [row[:width] for row in rows])
    RunFolder(out).save_report(table)
    return table
