"""Each input is refused with a message, or gives something that can be reported on."""

import json

from hypothesis import given
from hypothesis import strategies as st

import gridwar_env as gw
from gridwar_env.evaluation.leaderboard import _entrants
from gridwar_env.evaluation.records.archive import read_records
from gridwar_env.evaluation.reports.folder import as_json as stored
from gridwar_env.evaluation.reports.match import describe_match
from gridwar_env.game.rules import Rules
from tests.evaluation.results import SMALL
from tests.fuzz.damage import as_json, damaged, large_inputs, result_of, reworded
from tests.paths import FORMATS

pytestmark = large_inputs

*OTHERS, LAST = (FORMATS / "match-v1" / "records.jsonl").read_bytes().splitlines(keepends=True)
ROSTER = (FORMATS / "leaderboard-v1" / "roster.txt").read_text()
ROSTER = ROSTER.replace("fickle.py:Fickle", "mine.py:Bot # a class\ntrained = run")
ROSTER_WORDS = [*"=#:\t\r\n\u2028٣2", " = ", " # ", "version", "greedy", "y" * 300_000]


@given(as_json(json.loads(LAST)) | damaged(LAST), st.booleans())
def test_records(folder, line, is_last):
    lines = [*OTHERS, line] if is_last else [line + b"\n", *OTHERS]
    (path := folder / "records.jsonl").write_bytes(content := b"".join(lines))
    if result := result_of(gw.match, "greedy", "random", games=4, records=path, **SMALL):
        assert "4 games" in describe_match(result)
        assert json.loads(stored(result.to_dict()))["games"] == 4
        assert len(read_records(path)[0]) >= 4
    else:
        assert path.read_bytes() == content


@given(
    reworded(ROSTER, ROSTER_WORDS).map(lambda text: text.encode(errors="replace"))
    | damaged(ROSTER.encode())
)
def test_a_roster(folder, content):
    (path := folder / "roster.txt").write_bytes(content)
    if entrants := result_of(_entrants, path, None, Rules(**SMALL)):
        assert len({entrant.version for entrant in entrants}) == len(entrants) >= 2
        assert all(0 < len(entrant.name) <= 4096 for entrant in entrants)  # fit for a record
