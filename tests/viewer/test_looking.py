"""Looking never changes a game, and a view is what the agent saw then, or is said to be unknown."""

import re
import time

import psutil
import pytest
from playwright.sync_api import expect

import gridwar_env as gw
from gridwar_env.replays.replay_file import Recording
from gridwar_env.viewer.agent_view import view_of
from gridwar_env.viewer.credits import Credits
from gridwar_env.viewer.form import unplayed
from gridwar_env.viewer.lineup import Lineup
from gridwar_env.viewer.plan import checked_plan
from gridwar_env.viewer.session import Session
from tests.viewer.driver import HERE, viewer

DREAMER, CLOSE, SLEEPY, UNREPEATABLE = (
    f"{HERE / 'agents.py'}:{name}" for name in ("Dreamer", "Close", "Sleepy", "Unrepeatable")
)

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def address():
    with viewer("play", "hold", "hold", DREAMER, CLOSE, SLEEPY, UNREPEATABLE) as served:
        yield served


class Table:
    """A game of the server, without a page."""

    def __init__(self, agents, recording=None, **rules):
        lineup, self.agents = Lineup(agents), agents
        self.plan = checked_plan({"agents": list(agents), "sight": "all"}, lineup)
        if recording:
            self.session = Session(recording, Credits.of_replay(recording.names), lineup, True)
        else:
            self.session = Session(unplayed({"seed": 0, **rules}, lineup), Credits(), lineup)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.session.players.close()

    def view(self, step):
        while (view := view_of(self.session, step, self.plan))["progress"] is not None:
            pass
        return view

    def play(self, look=lambda step: None, whole_round=False):
        """Play to the end, and return what `look` gives before each move."""
        seen, timeline = [], self.session.timeline
        while not timeline.head.over:
            seen.append(look(timeline.length))
            self.session.advance(timeline.length, whole_round, self.plan)
        return seen

    @property
    def moves(self):
        return self.session.recording().moves.tolist()


def test_one_seed_gives_one_game_with_the_view_off_on_and_after_looking_back(tab, tmp_path):
    games = []
    for looks in ("never", "always", "back"):
        tab["overlay"].set_checked(looks == "always")
        tab.set_up(DREAMER, "hold", every_action=True, size=3, max_rounds=3)
        if looks == "back":
            for _ in range(9):
                tab.page.keyboard.press("n")
            tab.shows("steps", "9 / 9")
            tab["overlay"].check()
            for step in (5, 2, 3, 0):
                tab.seek(step)
                tab.shows("decision-note", ": its")
        tab.play_out()
        games.append(gw.Replay.load(tab.save(tmp_path / "game.json")).moves)
    assert games[0] == games[1] == games[2]
    assert len(set(games[0])) > 2


@pytest.mark.parametrize(
    "source", [pytest.param("own", marks=pytest.mark.slow), "global", "module"]
)
def test_no_generator_lets_a_view_or_a_fork_change_the_game(source):
    agents, rules = (f"{DREAMER}:source={source}", "hold"), {"size": 3, "max_rounds": 3}
    with Table(agents, **rules) as plain, Table(agents, **rules) as watched:
        plain.play()

        def look(step):
            if step == 10:
                fork = watched.session.fork(8)
                fork.advance(8, True, watched.plan)
                fork.players.close()
            return watched.view(step)

        views = [each for each in watched.play(look) if each["agent"] != "hold"]
        assert watched.moves == plain.moves
    if source == "module":  # no copy covers it, so the onlooker strays, and says so
        assert views[-1]["unknown"] == "strays"
    else:
        assert [each["scores"][0] for each in views] == list(range(100, 100 + len(views)))


@pytest.mark.parametrize(
    ("agent", "fog"),
    [(DREAMER, None), ("champion-v1:worlds=16", None), ("champion-v1", "blind"), ("random", None)],
    ids=["memory", "search", "fog", "chance"],
)
def test_an_earlier_step_shows_what_was_shown_live(agent, fog):
    agents, rules = (agent, "greedy"), {"size": 5, "max_rounds": 12, "fog": fog}
    with Table(agents, **rules) as watched, Table(agents, **rules) as unwatched:
        live = watched.play(watched.view)
        unwatched.play(whole_round=True)
        assert [
            each.get("choice", way) for each, (_, way) in zip(live, watched.moves, strict=True)
        ] == [way for _, way in unwatched.moves]
        with Table(agents, unwatched.session.recording()) as replayed:
            for table in (unwatched, replayed):
                for step in [*range(len(live) - 1, 0, -7), 0, len(live) // 2]:
                    view = table.view(step)
                    assert (view["unknown"], view["scores"]) == (None, live[step]["scores"])


def test_a_replay_by_another_agent_of_that_name_has_no_view_but_its_fork_has():
    with Table(("front_goal", "hold"), size=4, max_rounds=6) as played:
        played.play()
        start, moves, *_ = played.session.recording()
    with Table(("champion", "hold"), Recording(start, moves, ("champion", "hold"))) as table:
        own = [step for step in range(20) if table.session.opened.game(step).player == 0]
        assert {table.view(step)["unknown"] for step in own} == {"strays"}
        table.session = table.session.fork(own[-1])
        views = table.play(table.view)
        assert {each["unknown"] for each in views} == {None}
        assert table.view(own[0])["unknown"] == "strays"


def test_a_replay_knows_which_version_of_a_class_played(tmp_path):
    def write(score):
        (tmp_path / "bot.py").write_text(
            "class Bot:\n    def act(self, game): return (0, 1)\n"
            f"    def explain(self, game): return {{0: {score}}}\n"
        )

    write(7)
    agents = (f"{tmp_path / 'bot.py'}:Bot",) * 2
    with Table(agents, size=2, max_rounds=2) as played:
        played.play()
        recording = played.session.recording()
    with Table(agents, recording) as table:
        assert (table.view(0)["scores"], table.view(0)["is_unconfirmed"]) == ({0: 7}, False)
    write(8)
    with Table(agents, recording) as table:
        assert table.view(0)["unknown"] == "changed"
        table.session = table.session.fork(4)
        assert (table.view(0)["unknown"], table.view(4)["scores"]) == ("changed", {0: 8})
    with Table(agents, recording._replace(versions=("", ""))) as table:
        assert table.view(0)["is_unconfirmed"]


def test_an_unseeded_class_has_no_view_even_if_it_repeats_its_moves():
    with Table((f"{HERE / 'agents.py'}:Unseeded",) * 2, size=2) as table:
        assert (table.view(0)["unknown"], "scores" in table.view(0)) == ("varies", False)


def test_a_failure_to_explain_spoils_only_that_step():
    with Table((f"{HERE / 'agents.py'}:Stammerer", "hold"), size=2, max_rounds=3) as table:
        table.play()
        views = [each for each in map(table.view, range(11, -1, -1)) if each["agent"] != "hold"]
    assert [each["unknown"] for each in views] == [None, None, "fails", "fails", None, None]
    assert "ZeroDivisionError" in views[2]["cause"]


def test_a_search_against_the_clock_has_no_view():
    with Table(("expectimax:ms=1",) * 2, size=3) as table:
        assert (table.view(0)["unknown"], "scores" in table.view(0)) == ("clock", False)


def test_a_class_that_does_not_repeat_itself_shows_no_numbers(tab):
    tab.set_up(UNREPEATABLE, UNREPEATABLE, size=2, max_rounds=2).play_out()
    tab["overlay"].check()
    tab.seek(1)
    tab.shows("decision-note", "is not known")
    assert tab["moves"].locator(".scored").count() == 0


@pytest.mark.slow
def test_a_long_rehearsal_shows_its_progress(tab):
    tab.set_up(SLEEPY, "hold", size=4, max_rounds=8).play_out()
    tab.seek(
        next(
            step
            for step in range(16)
            if gw.Replay(gw.Game(4, 0), [(0, 1)] * 16).game(step).player == 0
        )
    )
    tab["overlay"].check()
    tab.shows("decision-note", re.compile(r"earlier moves again.*\d+%"))
    tab.shows("decision-note", "its probability")


def test_close_scores_get_the_digits_that_tell_them_apart(tab):
    tab.set_up(CLOSE, CLOSE, size=4)["overlay"].check()
    expect(tab["move-hold"].locator("i")).to_have_text("+598")
    labels = tab["moves"].locator(".scored i").all_inner_texts()
    assert labels == [f"+{598 + way / 100:g}" for way in gw.Game(4, 0).legal_directions()]


def test_the_view_does_not_flicker_in_play(tab):
    tab.set_up("hold", "hold", every_action=True, size=3, max_rounds=2)["overlay"].check()
    tab.shows("decision-note", "hold: its move")
    tab.page.clock.install()
    tab.page.clock.pause_at("2100-01-01")  # or a busy machine would outlast the page's patience
    tab["decision-note"].evaluate("""note => {
      window.notes = new Set();
      const read = () => note.checkVisibility() && notes.add(note.textContent);
      new MutationObserver(read).observe(note, { childList: true });
    }""")
    tab.play_out()
    assert tab.page.evaluate("[...notes]") == ["hold: its move. It has no scores here."]


def test_closing_a_game_ends_the_processes_of_its_classes(tab):
    def processes():
        return set(psutil.Process().children(recursive=True))

    before = processes()
    tab.set_up(SLEEPY, "hold", every_action=True, size=2, max_rounds=1)["overlay"].check()
    tab.play_out()
    classes = [each for each in processes() - before if "popen_loky" in " ".join(each.cmdline())]
    assert len(classes) == 3  # it plays in one, and shows its view in the others
    tab.set_up("hold", "hold")
    deadline = time.monotonic() + 30
    while any(each.is_running() for each in classes):
        assert time.monotonic() < deadline
        time.sleep(0.1)
