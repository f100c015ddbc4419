"""A stored game counts only if it would be played the same today."""

import json
import shutil

import pytest

import gridwar_env as gw
from gridwar_env.cli import main
from gridwar_env.evaluation.records.archive import open_archive, read_records
from gridwar_env.game.rules import Rules
from gridwar_env.ray import connected
from tests.evaluation.agents import Counting
from tests.evaluation.results import AGENTS, SMALL, outcome, untimed, with_ray
from tests.paths import FORMATS

OPTIONS = {"games": 10, **SMALL}
CLASS = f"{AGENTS}:Counting"
BOT = """
from pathlib import Path
import gridwar_env as gw

class Bot:
    def __init__(self):
        self.action = int(Path(__file__).with_name("weights.txt").read_text())

    def act(self, game):
        return gw.to_move(game, self.action)
"""


@pytest.fixture
def bot(tmp_path):
    """A class's spec, and a function that changes the weights that it loads."""
    (tmp_path / "bot.py").write_text(BOT)
    (weights := tmp_path / "weights.txt").write_text("2")
    return f"{tmp_path / 'bot.py'}:Bot", weights.write_text


def stop_half_way(played, total):
    if played >= total / 2:
        raise KeyboardInterrupt


def test_a_class_plays_anew_and_a_resume_mixes_in_no_older_game(bot, tmp_path):
    (spec, save), records = bot, tmp_path / "r.jsonl"
    options = {"games": 40, "seed": 0, "records": records, **SMALL}
    before, stored = gw.match(spec, "random", **options), records.read_bytes()
    save("0")
    with pytest.raises(KeyboardInterrupt):
        gw.match(spec, "random", progress=stop_half_way, **options)
    after = gw.match(spec, "random", resume=True, **options)
    assert after.new_games == 20
    assert outcome(after) == outcome(gw.match("hold", "random", games=40, **SMALL))
    assert outcome(after) != outcome(before)
    assert records.read_bytes().startswith(stored)


def test_a_resume_goes_on_with_a_command_that_was_stopped_before_its_first_game(bot, tmp_path):
    def stop(played, total):
        raise KeyboardInterrupt

    (spec, save), options = bot, {"records": tmp_path / "r.jsonl", "games": 2, **SMALL}
    before = gw.match(spec, "hold", **options)
    save("0")
    with pytest.raises(KeyboardInterrupt):
        gw.match(spec, "hold", progress=stop, **options)
    after = gw.match(spec, "hold", resume=True, **options)
    assert (before.score > 0.5, after.score, after.new_games) == (True, 0.5, 2)
    assert before.seed != after.seed


def test_a_stored_mark_of_a_command_gives_a_resume_its_number_and_seed(tmp_path):
    shutil.copy(FORMATS / "commands-v1.json", tmp_path / ".r.jsonl.commands")
    options = {"records": tmp_path / "r.jsonl", "games": 2, "size": 2, "max_rounds": 2}
    result = gw.match("expectimax:ms=0.1", "hold", resume=True, **options)
    assert (result.versions[0][-2:], result.seed) == ("#3", 7)


def test_a_network_in_memory_is_never_reused(tmp_path):
    options = {"records": tmp_path / "r.jsonl", "resume": True, **OPTIONS}
    agent = gw.policy_agent(lambda seen: seen[:, :5])
    assert [gw.match(agent, "hold", **options).new_games for _ in range(2)] == [10, 10]


def test_a_row_of_several_agents_loses_none_to_another_row(tmp_path):
    gw.leaderboard({"mine": ["random", "rush"]}, out=tmp_path, **OPTIONS)
    with pytest.raises(ValueError, match="rush is in the row 'mine'"):
        gw.leaderboard(["rush"], out=tmp_path, **OPTIONS)


def test_a_search_on_the_clock_is_reused_only_by_a_resume(tmp_path):
    options = {"records": tmp_path / "r.jsonl", "games": 2, "size": 2, "max_rounds": 2}
    played = [
        gw.match("expectimax:ms=0.1", "hold", resume=each, **options)
        for each in (False, False, True)
    ]
    assert [each.new_games for each in played] == [2, 2, 0]


@with_ray
def test_ray_loads_a_class_anew_for_each_match(bot):
    (spec, save), options = bot, {"games": 2, "seed": 0, "ray": "auto", **SMALL}
    with connected("local"):
        before = gw.match(spec, "hold", **options)
        save("0")
        assert (before.score, gw.match(spec, "hold", **options).score) == (1, 0.5)


def test_a_class_plays_a_fresh_seed_that_is_stored_and_repeats_its_result(tmp_path, capsys):
    command = ["match", CLASS, "greedy", "--task=standard", "--games=4", "--json"]

    def play(*flags):
        assert main([*command, *flags]) == 0
        return json.loads(capsys.readouterr().out)

    first, second = play(f"--records={tmp_path / 'r.jsonl'}"), play()
    assert 2**63 <= first["seed"] != second["seed"] >= 2**63
    assert {game.match_seed for game in read_records(tmp_path / "r.jsonl")[0]} == {first["seed"]}
    assert untimed(play(f"--seed={first['seed']}")) == untimed(first)
    resumed = play(f"--records={tmp_path / 'r.jsonl'}", "--resume")
    assert (untimed(resumed), resumed["new_games"]) == (untimed(first), 0)
    assert (
        gw.match(Counting(), "greedy", task="standard", games=2).seed == gw.TASKS["standard"].seed
    )


def test_only_a_classs_own_pairings_play_its_seed(tmp_path):
    gw.leaderboard(["rush"], out=tmp_path, **OPTIONS)
    board = gw.leaderboard(["rush"], rate=CLASS, out=tmp_path, **OPTIONS)
    assert (board.new_games, board.seed >= 2**63) == (20, True)
    assert untimed(gw.leaderboard(["rush"], rate=CLASS, seed=board.seed, **OPTIONS)) == untimed(
        board
    )


def test_a_class_keeps_the_baselines_beside_its_row_and_others_their_test_games():
    result = gw.benchmark([CLASS, "front_goal"], "standard")
    (own, other), seed = (row.tasks["standard-v0"] for row in result.rows), result.seed
    assert (own.seed, other.seed, seed >= 2**63) == (seed, None, True)
    assert result.rows[1] in result.baselines


def test_resume_without_records_is_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="resume needs the records"):
        gw.match("hold", "hold", resume=True)
    assert main(["leaderboard", "--resume"]) == 2
    assert ("needs --out" in capsys.readouterr().err, list(tmp_path.iterdir())) == (True, [])


@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
@pytest.mark.posix
def test_a_records_file_is_locked_under_every_name(tmp_path, link):
    with open_archive(path := tmp_path / "r.jsonl", Rules(**SMALL)):
        getattr(other := tmp_path / "other.jsonl", link)(path)
        with pytest.raises(ValueError, match="another process"):
            gw.match("rush", "random", records=other, **OPTIONS)


def test_earlier_rows_stay_and_a_name_that_is_rated_again_replaces_its_row(tmp_path):
    def rate(agents):
        return gw.leaderboard(["hold"], rate=agents, out=tmp_path, **OPTIONS)

    rate({"mine": "rush"})
    both = rate({"net": FORMATS / "run-v1"})
    at_once = gw.leaderboard(["hold"], rate={"mine": "rush", "net": FORMATS / "run-v1"}, **OPTIONS)
    assert untimed(both) == untimed(at_once)
    versions = {row.name: row.versions for row in rate({"mine": "random"}).rows}
    assert (versions["mine"], len(versions)) == (["random-v0"], 4)
    assert "| net (best move) |" in (tmp_path / "LEADERBOARD.md").read_text()


def test_an_earlier_row_that_cannot_be_loaded_again_keeps_its_games(bot, tmp_path):
    def rate(name, agent):
        board = gw.leaderboard(["hold"], rate={name: agent}, out=tmp_path / "out", **OPTIONS)
        names = [row.name for row in board.rows]
        return {
            a: dict(zip(names, line, strict=True))
            for a, line in zip(names, board.scores, strict=True)
        }

    (spec, save), run = bot, shutil.copytree(FORMATS / "run-v1", tmp_path / "run")
    rate("run", run)
    shutil.rmtree(run)
    first = rate("first", spec)
    save("0")
    second = rate("second", spec)
    assert [second[name]["hold"] for name in ("first", "second")] == [first["first"]["hold"], 0.5]
    assert second["first"]["hold"] > 0.5
    assert second["run"]["greedy"] == first["run"]["greedy"] is not None
    page = (tmp_path / "out" / "LEADERBOARD.md").read_text()
    assert "first keeps its 10 games a pairing from an earlier command, on the seed " in page
    assert second["first"]["second"] is second["run"]["second"] is None


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("leaderboard.json", "{", "cannot keep the earlier rows"),
        ("leaderboard.json", '{"version": 1, "rows": [3]}', "not those of a result"),
        ("records.jsonl", "", "lack the games of .*mine"),
    ],
)
def test_earlier_rows_that_cannot_stay_stop_the_command(tmp_path, name, content, message):
    gw.leaderboard({"mine": Counting()}, out=tmp_path, **OPTIONS)
    (tmp_path / name).write_text(content)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ValueError, match=message):
        gw.leaderboard(["rush"], out=tmp_path, **OPTIONS)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(("sample", "pairings"), [("leaderboard-v1", 3), ("leaderboard-v2", 4)])
def test_a_released_leaderboard_keeps_its_rows_and_its_games(
    tmp_path, sample, pairings, monkeypatch
):
    monkeypatch.chdir(FORMATS)
    folder = shutil.copytree(FORMATS / sample, tmp_path / "stored")
    stored = json.loads((folder / "leaderboard.json").read_text())
    options = {"out": folder, "games": 4, **SMALL}
    board = gw.leaderboard(["hold"], **options)
    ratings = {row["name"]: row["elo"] for row in stored["rows"]}
    assert (board.new_games, {row.name: row.elo for row in board.rows}) == (
        0,
        pytest.approx(ratings),
    )
    assert gw.leaderboard(FORMATS / sample / "roster.txt", **options).new_games == 4 * pairings
