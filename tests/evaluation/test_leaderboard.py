import csv
import json
import shutil
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

import gridwar_env as gw
from gridwar_env.agents.registry import BUILT_INS
from gridwar_env.evaluation.records.archive import PUBLISHED, read_records
from gridwar_env.evaluation.roster import read_roster
from tests.evaluation.agents import Faulty, Wrapped
from tests.evaluation.results import AGENTS, SMALL, untimed
from tests.paths import FORMATS, ROOT

ROSTER = {*BUILT_INS, "champion-v1:worlds=16"}
OPTIONS = {"games": 20, **SMALL}
CLEAN = "# mine\nversion = 1\nrush\nfast one = allocator:cap=4  # a comment\n"
NAMES = ["<script>alert(1)</script>", "=1+1", "a|b *c* _d_ [e](f) `g` &amp; $x^$ \\", '棋, "q"']


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts, self.sources = set(), [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text)


def test_greedy_joins_as_the_anchor_and_the_table_is_that_of_the_matches():
    board = gw.leaderboard(["hold", "rush"], **OPTIONS)
    assert [row.name for row in board.rows] == ["greedy", "rush", "hold"]
    assert board.rows[0].elo == 0
    assert board.scores[1][2] == 1 - board.scores[2][1] == gw.match("rush", "hold", **OPTIONS).score


def test_names_and_order_change_nothing():
    first = gw.leaderboard({"a": "rush", "b": "random", "c": "greedy"}, **OPTIONS)
    second = gw.leaderboard({"y": "greedy", "z": "random", "x": "rush"}, **OPTIONS)
    numbers = [
        [(row.elo, row.elo_interval, row.members) for row in b.rows] for b in (first, second)
    ]
    assert (numbers[0], first.scores) == (numbers[1], second.scores)


def test_two_objects_of_one_class_are_two_rows():
    board = gw.leaderboard([Wrapped("rush"), Wrapped("hold")], games=2, **SMALL)
    assert {row.name for row in board.rows} == {"greedy", "Wrapped", "Wrapped (2)"}


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", " \t\n\n  ").replace(" = ", "\t=\u00a0"),
        CLEAN.replace("version = 1\n", "").rstrip(),
    ],
    ids=["windows", "spaces", "bare"],
)
def test_a_roster_as_people_save_it_reads_like_a_clean_one(tmp_path, saved):
    (path := tmp_path / "roster.txt").write_bytes(saved.encode())
    lines = [line[:2] for line in read_roster(path)]
    assert lines == [("rush", "rush"), ("fast one", "allocator:cap=4")]


def test_a_rosters_path_keeps_its_spaces(tmp_path):
    shutil.copytree(FORMATS / "run-v1", run := tmp_path / "my  runs")
    (tmp_path / "roster.txt").write_text("mine   =  my  runs")
    assert read_roster(tmp_path / "roster.txt")[0][:2] == ("mine", str(run))


def test_a_rosters_paths_start_at_its_folder_and_results_say_how_a_policy_chose(tmp_path):
    shutil.copytree(FORMATS / "run-v1", tmp_path / "run")
    (tmp_path / "roster.txt").write_text("run\nloose = run:sample=true\n")
    gw.leaderboard(tmp_path / "roster.txt", out=tmp_path / "out", games=2, **SMALL)
    page = (tmp_path / "out" / "LEADERBOARD.md").read_text()
    assert "| run (best move) |" in page
    assert "| loose (sampled) |" in page


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rush\n\nrsh", "line 3 of .*Did you mean 'rush'"),
        ("rush\nrush-v0", "line 2 of .*is the same agent as rush"),
        ("mine=rush", "line 1 of .*name = agent"),
        ("greedy = rush", "that of the built-in"),
        ("PPO #1 = rsh", "unknown agent 'rsh'"),
        ("# nobody", "names no agent"),
        ("greedy", "needs a row beside"),
        ("version = 2\nrush", "upgrade GridWar"),
        pytest.param("rush\n" * 101, "at most 100 agents", id="long"),
    ],
)
def test_a_bad_roster_is_named(tmp_path, text, message):
    (tmp_path / "roster.txt").write_text(text)
    with pytest.raises(ValueError, match=message):
        gw.leaderboard(tmp_path / "roster.txt")


def test_users_text_stays_text_in_every_report(tmp_path):
    roster = dict(zip(NAMES, ["hold", "rush", "random", Faulty("raises")], strict=True))
    board = gw.leaderboard(roster, out=tmp_path, games=4, **SMALL)
    markdown = (
        MarkdownIt("commonmark").enable("table").render((tmp_path / "LEADERBOARD.md").read_text())
    )
    pages = Page(markdown), Page((tmp_path / "leaderboard.html").read_text())
    for page in pages:
        assert set(NAMES) <= set(page.texts)
        assert "<b>lost</b>" in "".join(page.texts)
        assert not page.tags & {"script", "a", "b", "em", "code"}
    assert [source[:15] for source in pages[1].sources] == ["data:image/png;"] * 2
    rows = list(csv.DictReader((tmp_path / "leaderboard.csv").read_text().splitlines()))
    assert {row["name"] for row in rows} == {"greedy", "'=1+1", *NAMES} - {"=1+1"}
    assert [float(row["elo"]) for row in rows] == [row.elo for row in board.rows]
    assert untimed(json.loads((tmp_path / "leaderboard.json").read_text())) == untimed(board)


def test_reports_replace_no_file_that_they_did_not_write(tmp_path):
    (tmp_path / "LEADERBOARD.md").write_text("mine")
    with pytest.raises(ValueError, match="choose another folder"):
        gw.leaderboard(["hold"], out=tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_the_published_leaderboard_has_every_bot_and_follows_from_its_records():
    board = gw.leaderboard()
    assert (board.new_games, {row.name for row in board.rows}) == (0, ROSTER)
    published = json.loads((ROOT / "baselines" / "leaderboard.json").read_text())
    assert [row.elo for row in board.rows] == pytest.approx(
        [row["elo"] for row in published["rows"]]
    )


def test_the_published_games_are_those_that_the_bots_play_today(tmp_path):
    stored = {game.key: game for game in read_records(PUBLISHED / "records.jsonl")[0]}
    for name in ROSTER - {"greedy"}:
        gw.match(name, "greedy", games=2, records=tmp_path / "today.jsonl")
    for game in read_records(tmp_path / "today.jsonl")[0]:
        assert (game.winner, game.moves) == (stored[game.key].winner, stored[game.key].moves)


def test_rating_an_agent_plays_only_its_own_pairings():
    board = gw.leaderboard(rate=f"{AGENTS}:Faulty:fault=raises", games=2)
    assert board.new_games == 2 * len(ROSTER)
    assert len(board.rows) == len(ROSTER) + 1


def test_a_row_of_several_agents_counts_once_in_a_score_and_names_its_members():
    seeds = [f"allocator:cap={cap}" for cap in (4, 5, 6)]
    board = gw.leaderboard({"three": seeds, "rush": "rush", "hold": "hold"}, **OPTIONS)
    for row, scores in zip(board.rows, board.scores, strict=True):
        assert row.score == pytest.approx(sum(filter(None, scores)) / 3)
    (three,) = (row for row in board.rows if row.name == "three")
    assert (list(three.members), three.versions[0]) == (seeds, "allocator-v0:cap=4")


def test_the_longest_roster_is_played_at_the_default_games():
    def stop(played, total):
        raise InterruptedError(total)

    with pytest.raises(InterruptedError, match="1010000"):
        gw.leaderboard([f"allocator:cap={cap}" for cap in range(1, 101)], progress=stop, size=2)
