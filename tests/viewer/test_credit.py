"""Each move is credited to the agent that made it, and an unchanged fork is the same game."""

import re

import pytest
from playwright.sync_api import expect

import gridwar_env as gw
from tests.paths import FORMATS
from tests.viewer.driver import HERE, viewer

COUNTING, COUNTING_ALONE = (
    f"{HERE.parent / 'evaluation' / 'agents.py'}:{name}" for name in ("Counting", "CountingAlone")
)
UNREPEATABLE = f"{HERE / 'agents.py'}:Unrepeatable"
SAMPLING, SEARCHING = "ppo:sample=true", "champion-v1:worlds=16"
ONNX = str(FORMATS / "policy-v1.onnx")

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def address():
    offered = COUNTING, COUNTING_ALONE, UNREPEATABLE, SAMPLING, SEARCHING, ONNX
    with viewer("play", "greedy", "rush", *offered) as served:
        yield served


@pytest.fixture
def saved(tab, tmp_path):
    return lambda: gw.Replay.load(tab.save(tmp_path / "saved.json"))


def test_a_result_stays_with_the_agent_that_played(tab, saved):
    tab.set_up("greedy", "hold", size=3).play_out()
    tab.choose("hold", "hold")
    tab.shows("start", "Restart")
    tab.seek(3)
    tab.play_out()
    tab.shows("result", "greedy took every cell")
    expect(tab["left-credit"]).to_have_text("Played by greedy")
    expect(tab["left-credit"]).to_have_class("credit other")
    assert saved().names == ("greedy", "hold")
    tab["start"].click()
    tab.shows("state", "A draw")
    assert saved().names == ("hold", "hold")


def test_a_change_of_agent_is_credited_from_its_first_move(tab, saved):
    tab.set_up("greedy", "hold", size=4)["step"].click()
    tab.shows("round", "Round 2")
    tab.choose("random", "hold")
    tab["step"].click()
    tab.shows("round", "Round 3")
    tab.shows("left-credit", "greedy + random")
    tab["overlay"].check()
    game = saved()
    tab.seek(next(step for step in range(16) if game.game(step).player == 0))
    expect(tab["left-credit"]).to_have_text("Played by greedy")
    tab.shows("decision-note", "greedy: ")


def test_a_replay_shows_its_own_agents(tab, tmp_path, saved):
    start, names = gw.Game(4, 0), ["runs/gone", "runs/gone"]
    names[1 - start.player] = "greedy-v0"
    gw.Replay(start, [gw.Direction.HOLD] * 20, tuple(names)).save(tmp_path / "game.json")
    tab.open(tmp_path / "game.json")
    assert tab.chosen == names
    tab["overlay"].check()
    tab.shows("decision-note", "runs/gone is not on offer")
    tab.shows("decision-note", "--agents")
    assert tab["moves"].locator(".scored").count() == 0
    tab[("left", "right")[start.player]].select_option("champion")
    tab.shows("decision-note", "champion, which did not make this move")
    tab.choose("hold", "hold")
    tab.fork(0)
    tab["every-action"].uncheck()
    tab["step"].click()
    tab.shows("round", "Round 2")
    assert saved().names == ("hold", "hold")


def test_a_replay_can_load_no_agent_but_a_built_in(tab, tmp_path):
    names = f"{HERE / 'agents.py'}:Holder", "greedy:depth=1"
    gw.Replay(gw.Game(4, 0), [], names).save(tmp_path / "game.json")
    tab.open(tmp_path / "game.json")
    assert [tab[seat].input_value() for seat in ("left", "right")] == ["", ""]


@pytest.mark.parametrize(
    ("left", "right", "fields"),
    [
        ("champion", "expectimax", {"size": 6, "max_rounds": 25}),
        ("random", SAMPLING, {"size": 4, "max_rounds": 8}),
        (COUNTING, COUNTING_ALONE, {"size": 4, "max_rounds": 8}),
    ],
    ids=["search", "chance", "memory"],
)
def test_an_unchanged_fork_is_the_same_game(tab, saved, left, right, fields):
    tab.set_up(left, right, **fields).play_out()
    original = saved()
    for step in (40, 45):  # the second is a fork of the fork
        tab.fork(step)
        tab.play_out()
        fork = saved()
        assert (fork.moves, fork.names) == (original.moves, original.names)
        tab.shows("source", "no move unlike the original's")


@pytest.mark.parametrize(
    "agents", [("greedy-v0", "expectimax:depth=1"), (COUNTING, "random")], ids=["bots", "memory"]
)
def test_an_unchanged_fork_of_a_match_is_the_same_game(tab, tmp_path, saved, agents):
    gw.match(*agents, games=2, size=4, max_rounds=8, replays=tmp_path / "match")
    matched = gw.Replay.load(file := min((tmp_path / "match").iterdir()))
    tab.set_up("hold", "hold").open(file)
    tab.fork(len(matched) // 2)
    tab.play_out()
    fork = saved()
    assert (fork.moves, fork.names) == (matched.moves, matched.names)


def test_a_fork_says_where_and_why_it_leaves_the_original(tab):
    tab.set_up(UNREPEATABLE, UNREPEATABLE, size=2, max_rounds=2).play_out()
    tab.fork(2)
    tab.play_out()
    tab.shows("source", re.compile("at step 2, where .*Unrepeatable did not repeat its own move"))
    tab.choose("hold", "hold")
    tab.fork(1)
    tab.play_out()
    tab.shows("source", re.compile("at step 1, where hold moved in place of .*Unrepeatable"))


def test_a_fork_and_its_original_each_keep_their_players(tab, saved):
    tab.set_up("greedy", "rush", size=5)["step"].click()
    tab.shows("round", "Round 2")
    tab.choose("hold", "random")
    tab.fork(5)
    tab["back"].click()
    tab.shows("source", "The original game")
    assert tab.chosen == ["greedy", "rush"]
    tab.play_out()
    assert saved().names == ("greedy", "rush")
    tab["back"].click()
    tab.shows("source", "A fork")
    assert tab.chosen == ["hold", "random"]


def test_a_fork_keeps_a_takeover_and_its_fog(tab):
    tab.set_up("hold", "hold", size=4, max_rounds=1, fog="blind").play_out()
    tab.fork(2)
    tab.shows("source", "Choose who plays")
    tab["right"].select_option("Human")
    tab.shows("left-totals", "? units")
    for line, chosen in (("The original", "hold"), ("A fork", "Human")):
        tab["back"].click()
        tab.shows("source", line)
        assert tab.chosen == ["hold", chosen]
    tab.shows("left-totals", "? units")


def test_an_original_keeps_the_view_through_its_fog(tab):
    tab.set_up("hold", "hold", size=4, fog="blind")["step"].click()
    tab.shows("round", "Round 2")
    tab["sight"].select_option("left")
    tab.fork(2)
    tab["sight"].select_option("all")
    tab["back"].click()
    tab.shows("source", "The original")
    tab.shows("right-totals", "? units")


def test_a_view_chosen_for_a_fork_leaves_a_human_in_its_fog(tab):
    tab.set_up("Human", "Human", size=4, fog="blind")["move-hold"].click()
    tab.shows("steps", "1 / 1")
    tab["sight"].select_option("all")
    tab.fork(0)
    tab["back"].click()
    tab.shows("source", "The original")
    tab.shows("status", "? units")


def test_a_hold_with_another_share_is_the_same_move(tab):
    tab.set_up("Human", "Human", size=2)["move-hold"].click()
    tab.shows("steps", "1 / 1")
    tab.fork(0)
    tab["fraction"].fill("50")
    tab["move-hold"].click()
    tab.shows("steps", "1 / 1")
    expect(tab["source-text"]).to_have_text("A fork, with no move unlike the original's so far.")


def test_an_earlier_step_highlights_the_move_that_was_made(tab, saved):
    tab.set_up("random", SAMPLING, size=3, max_rounds=2).play_out()
    tab["overlay"].check()
    for step, move in enumerate(saved().moves[:10]):
        tab.seek(step)
        tab.shows("decision-note", ": its")
        chosen = tab["moves"].locator(".chosen").get_attribute("id")
        assert chosen == f"move-{move.direction.name.lower()}"


def test_the_fog_hides_which_move_was_made(tab, saved):
    tab.set_up("hold", "hold", size=3, max_rounds=1, fog="blind").play_out()
    tab["sight"].select_option("left")
    tab["overlay"].check()
    game = saved()
    tab.seek(next(step for step in range(len(game)) if game.game(step).player == 1))
    tab.shows("decision-note", "The fog hides")
    assert tab["moves"].locator(".chosen").count() == 0


@pytest.mark.parametrize(
    ("agent", "meaning", "score"),
    [
        ("champion-v1", "gain over holding", r"\+0\.0"),
        (SEARCHING, "gain over holding", r"\+0\.0"),
        (COUNTING, "its own score", "−0.25"),
        (ONNX, "its probability", r"\d+%"),
    ],
    ids=["value", "value-search", "batched", "onnx"],
)
def test_each_kind_of_agent_plays_and_shows_its_view(tab, saved, agent, meaning, score):
    tab.set_up(agent, agent, size=4)["overlay"].check()
    tab.shows("decision-note", meaning)
    tab.shows("move-hold", re.compile(score))
    if agent == COUNTING:  # its best score is not its move
        assert tab["moves"].locator(".chosen").count() == 0
    tab["step"].click()
    tab.shows("round", "Round 2")
    assert saved().names == (agent, agent)
