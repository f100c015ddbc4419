"""Play two agents against each other, on each seed from both seats."""

import dataclasses
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import tyro

from gridwar_env.cli.output import Switch, playing, print_json
from gridwar_env.cli.parsing import SetupFlags, given_options, parse, refuse_flags
from gridwar_env.evaluation.match import match
from gridwar_env.evaluation.reports.match import describe_match
from gridwar_env.evaluation.setup import Setup
from gridwar_env.evaluation.stats.promotion import DEFAULT_BUDGET_MS
from gridwar_env.evaluation.stats.sequential import DEFAULT_ELO


@dataclasses.dataclass(frozen=True)
class _Arguments:
    a: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="A")]
    """The challenger. Results are given from its side. See `gridwar agents`."""
    b: Annotated[tyro.conf.Positional[str], tyro.conf.arg(metavar="B")]
    """The reference agent, which A is compared with."""
    records: Path | None = None
    """A file of game records. Its games are not played again, and new games are added to it."""
    replays: Path | None = None
    """A folder to save each game in, for `gridwar replay`."""
    budget_ms: float = DEFAULT_BUDGET_MS
    """A is promoted only if its mean move takes at most this many milliseconds."""
    sequential: Switch = False
    """Stop once a sequential probability ratio test (SPRT) decides. --games is then a maximum."""
    elo: tuple[float, float] = DEFAULT_ELO
    """The two hypotheses of --sequential: A's Elo advantage over B under each."""
    json: Switch = False
    """Print one JSON object."""
    setup: SetupFlags = dataclasses.field(default_factory=Setup)


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "match", __doc__)
    if given.sequential:
        refuse_flags(arguments, ["budget_ms"], "with --sequential, which promotes nobody")
    with playing(given.records) as progress:
        result = match(
            given.a,
            given.b,
            records=given.records,
            replays=given.replays,
            budget_ms=given.budget_ms,
            sequential=given.sequential,
            elo=given.elo,
            progress=progress,
            **given_options(given.setup, arguments),
        )
    if given.json:
        print_json(result.to_dict())
    else:
        print(describe_match(result))
        if given.records:
            note = f"Played {result.new_games:,} new games. Any others are from {given.records}."
            print(note, file=sys.stderr)
    return int(result.games in result.forfeited)
