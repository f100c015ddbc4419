"""Play two agents against each other, on each seed from both seats."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from gridwar_env.cli.output import Playing, playing, print_json
from gridwar_env.cli.parsing import parse
from gridwar_env.evaluation.match import MatchOptions, match
from gridwar_env.evaluation.reports.match import describe_match
from gridwar_env.files import as_path


@dataclass(frozen=True)
class _Arguments(Playing, MatchOptions):
    pass


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "match", __doc__)
    with playing(as_path("records", given.records) if given.records else None) as progress:
        result = match(given.a, given.b, progress=progress, **given.given(MatchOptions))
    if given.json:
        print_json(result.to_dict())
    else:
        print(describe_match(result))
        if given.records:
            note = f"Played {result.new_games:,} new games. Any others are from {given.records}."
            print(note, file=sys.stderr)
    return int(result.games in result.forfeited)
