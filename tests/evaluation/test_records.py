import json
import shutil

import pytest

import gridwar_env as gw
from gridwar_env.agents.load import load
from gridwar_env.evaluation.records.archive import open_archive, read_records
from gridwar_env.evaluation.records.record import from_line, to_line
from gridwar_env.game.rules import Rules
from tests.evaluation.agents import Wrapped
from tests.evaluation.results import AGENTS, SMALL, untimed
from tests.paths import FORMATS

ROSTER = ["random", "rush", "greedy"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "records.jsonl"


def play(path, **options):
    return gw.match("rush", "random", records=path, **{"games": 10} | SMALL | options)


def test_an_interrupted_tournament_resumes_with_nothing_lost_or_counted_twice(tmp_path, path):
    def interrupt(played, total):
        if played > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gw.leaderboard(ROSTER, out=tmp_path, progress=interrupt, games=20, **SMALL)
    saved = path.read_bytes()
    resumed = gw.leaderboard(ROSTER, out=tmp_path, games=20, **SMALL)
    assert (saved.count(b"\n"), resumed.new_games) == (40, 20)
    assert path.read_bytes().startswith(saved)
    assert untimed(resumed) == untimed(gw.leaderboard(ROSTER, games=20, **SMALL))


@pytest.mark.parametrize("cut", [1, 2, 40, "all but 3"])
def test_a_last_line_that_was_cut_short_is_played_again(path, cut):
    whole = play(path)
    content = path.read_bytes()
    path.write_bytes(content[: -cut if isinstance(cut, int) else content.rindex(b'{"version"') + 3])
    assert untimed(play(path)) == untimed(whole)
    assert len(read_records(path)[0]) == path.read_bytes().count(b"\n") == 10


def test_a_line_is_whole_or_cut_short_wherever_a_write_stops(path):
    play(path, games=2)
    content = path.read_bytes()
    for length in range(len(content)):
        path.write_bytes(content[:length])
        assert len(read_records(path)[0]) == content[: length + 1].count(b"\n")


def test_more_games_add_to_the_stored_ones_and_a_doubled_line_counts_once(path):
    play(path)
    path.write_bytes(path.read_bytes() * 2)
    assert untimed(play(path, games=16)) == untimed(play(None, games=16))
    assert len(read_records(path)[0]) == 26


def test_games_under_other_settings_are_never_merged(path):
    play(path)
    before = path.read_bytes()
    with pytest.raises(ValueError, match=r"holds games on 4x4 with 12 rounds\. Those on 5x5"):
        play(path, size=5)
    assert path.read_bytes() == before
    assert untimed(play(path, seed=1)) == untimed(play(None, seed=1))
    for timeout in (5, 5, 6):
        gw.match(
            f"{AGENTS}:Wrapped",
            "hold",
            games=2,
            records=path,
            move_timeout=timeout,
            resume=True,
            **SMALL,
        )
    assert [game.move_timeout for game in read_records(path)[0][20:]] == [5, 5, 6, 6]


def test_a_resume_plays_a_class_anew_if_its_file_has_changed(tmp_path):
    source = shutil.copy(AGENTS, tmp_path / "mine.py")
    options = {"rate": f"{source}:Careless", "out": tmp_path / "out", "games": 4, **SMALL}
    assert gw.leaderboard(ROSTER, resume=True, **options).new_games == 6 * 4
    assert gw.leaderboard(ROSTER, resume=True, **options).new_games == 0
    source.write_text(source.read_text() + "\n# edited\n")
    assert gw.leaderboard(ROSTER, resume=True, **options).new_games == 3 * 4


@pytest.mark.parametrize("zeros", [1, 4096, 2**19])
@pytest.mark.parametrize("cut", [0, 1, 30])
def test_the_zeros_that_a_power_cut_leaves_cost_no_game(path, zeros, cut):
    whole, content = play(path), path.read_bytes()
    path.write_bytes(content[: len(content) - cut] + bytes(zeros))
    again = play(path)
    assert (untimed(again), again.new_games) == (untimed(whole), int(cut > 1))
    assert b"\0" not in path.read_bytes()


def test_a_version_follows_what_plays_and_not_its_spec(tmp_path):
    def version(agent):
        return load(agent).version

    assert version("planner") == version("planner-v0:worlds=16") == "planner-v0"
    assert (
        version("allocator:keep=2,cap=9")
        == version("allocator:cap=9,keep=2")
        != version("allocator")
    )
    moved = shutil.copy(FORMATS / "run-v1" / "policy.safetensors", tmp_path / "other.safetensors")
    assert version(moved) == version(FORMATS / "run-v1") != version(f"{moved}:sample=true")
    assert version(Wrapped()) != version(Wrapped())
    assert version(f"{shutil.copy(AGENTS, tmp_path)}:Wrapped") != version(f"{AGENTS}:Wrapped")
    specs = [f"{AGENTS}:Faulty:fault={weights}" for weights in (moved, tmp_path)]
    before = {version(spec) for spec in specs}
    moved.write_bytes(b"other weights")
    assert not before & {version(spec) for spec in specs}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 4}, "upgrade GridWar"),
        ({"winner": 2}, "winner must be"),
        ({"agents": ["one"]}, "versions must list 2 values"),
        ({"rules": {"colour": 1}}, "not those of a game"),
        ({"ms_per_move": [1, float("nan")]}, "ms_per_move must be"),
    ],
)
def test_a_bad_line_is_named_and_the_file_is_left_alone(path, change, message):
    play(path)
    lines = path.read_text().splitlines()
    lines[2] = json.dumps(json.loads(lines[2]) | change)
    path.write_text(content := "\n".join(lines))
    with pytest.raises(ValueError, match=f"line 3 of .*{message}"):
        play(path)
    assert path.read_text() == content


def test_a_file_that_holds_no_records_is_left_alone(path):
    path.write_text("my notes")
    with pytest.raises(ValueError, match=r"line 1 .* not a JSON object"):
        play(path)
    assert path.read_text() == "my notes"


def test_games_whose_line_breaks_are_lost_do_not_pass_for_a_cut_line(path):
    play(path)
    path.write_bytes(content := path.read_bytes().replace(b"\n", b"\r"))
    with pytest.raises(ValueError, match="line 1 of"):
        play(path)
    assert path.read_bytes() == content


def test_two_evaluations_cannot_write_to_one_file(path):
    with open_archive(path, Rules(**SMALL)), pytest.raises(ValueError, match="another process"):
        play(path)


def test_stored_records_open_whole():
    games, _ = read_records(FORMATS / "leaderboard-v1" / "records.jsonl")
    assert {game.ending for game in games} == {"conquest", "round_limit", "forfeit"}
    assert [from_line(to_line(game)) for game in games] == games
    games, _ = read_records(path := FORMATS / "records-v3.jsonl")
    for game, stored in zip(games, map(json.loads, path.read_bytes().splitlines()), strict=True):
        rules = Rules().rule_options() | stored["rules"]
        assert json.loads(to_line(game)) == stored | {"rules": rules}
    assert all(game.match_seed and sum(game.cells) == 16 for game in games)
    assert any(sum(game.masked) for game in games)
