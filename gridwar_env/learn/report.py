"""The table that ends a run: its best policy against a few agents, on a match's seeds."""

from pathlib import Path

from gridwar_env.checks import InputError
from gridwar_env.evaluation.match import match
from gridwar_env.evaluation.setup import OnProgress
from gridwar_env.evaluation.stats.summary import MatchResult
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.settings import Settings
from gridwar_env.tables import Table

_HEADER = ("opponent", "wins", "draws", "losses", "score", "low", "high")


def refuse_forfeits(result: MatchResult) -> None:
    """Raise if any game was forfeited, since an opponent's forfeits would look like wins."""
    if result.forfeits:
        raise InputError(next(iter(result.forfeits)))


def report(config: Settings, out: Path, progress: OnProgress | None = None) -> Table:
    rules = config.rule_options()
    rows = []
    for opponent in config.report:
        result = match(
            out, opponent, games=config.report_games, seed=config.seed, progress=progress, **rules
        )
        refuse_forfeits(result)
        counts = result.wins, result.draws, result.losses
        rows.append((opponent, *counts, result.score, *result.score_interval))
    table = Table(_HEADER, rows)
    RunFolder(out).save_report(table)
    return table
