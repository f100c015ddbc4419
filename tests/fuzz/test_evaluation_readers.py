"""Each input is refused with a message, or gives something that can be reported on."""

import json

from hypothesis import given
from hypothesis import strategies as st

import gridwar_env as gw
from gridwar_env.evaluation.leaderboard import _earlier_rows, _load_roster
from gridwar_env.evaluation.records.archive import read_records
from gridwar_env.evaluation.reports.match import describe_match
from gridwar_env.evaluation.reports.report import as_json as stored
from gridwar_env.evaluation.stats.benchmark import read_rows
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
    if agents := result_of(_load_roster, path, None, Rules(**SMALL)):
        assert len({agent.version for agent in agents}) == len(agents) >= 2
        assert all(0 < len(agent.name) <= 4096 for agent in agents)  # fit for a record


@given(
    st.data(), st.sampled_from(["leaderboard-v2/leaderboard.json", "benchmark-v2/benchmark.json"])
)
def test_earlier_rows(folder, data, name):
    stored = json.loads((FORMATS / name).read_text())
    (path := folder / "earlier.json").write_bytes(data.draw(as_json(stored)))
    if "benchmark" in name:
        rows = result_of(read_rows, path) or {}
        assert all(0 <= cell.score <= 1 for row in rows.values() for cell in row.values())
    else:
        agents = result_of(_earlier_rows, path, [], Rules(**SMALL)) or {}
        assert all(isinstance(agent.version, str) and agent.name.strip() for agent in agents)
