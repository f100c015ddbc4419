"""The page, in headless Chromium."""

import base64
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import gridwar_env as gw
from tests.boards import drawn, snapshot
from tests.viewer.driver import HERE, viewer

MARKUP = "<img src onerror=alert(1)>"
STUCK, HOLDER = (f"{HERE / 'agents.py'}:{name}" for name in ("Stuck", "Holder"))
BROKEN = f"{HERE / 'agents.py'}:Broken:text={MARKUP}"

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def address():
    with viewer("play", "greedy", "rush", STUCK, BROKEN, HOLDER) as served:
        yield served


def open_position(tab, tmp_path, text, **options):
    gw.Replay(drawn(text, **options), []).save(tmp_path / "position.json")
    tab["file"].set_input_files(tmp_path / "position.json")
    tab.shows("state", "The replay ends")
    for seat in ("left", "right"):
        tab[seat].select_option(label="Human")
    tab["fork"].click()
    tab.shows("state", "Your move, Left")


def test_bots_play_the_game_that_a_match_plays(tab, tmp_path):
    gw.match("greedy", "random", games=2, size=5, replays=tmp_path / "match")
    file = min((tmp_path / "match").iterdir())
    matched, seed = gw.Replay.load(file), re.search(r'"seed": (\d+)', file.read_text())[1]
    end = matched.game()
    tab.set_up(*matched.names, size=5, seed=seed)["start"].click()
    tab.shows("state", f"{('Left', 'Right')[end.winner]} wins")
    tab.shows("round", f"Round {end.round}")
    tab.shows(
        ("left-totals", "right-totals")[end.winner], f"25 cells · {end.units.sum():.0f} units"
    )
    saved = gw.Replay.load(tab.save(tmp_path / "saved.json"))
    assert (saved.moves, saved.names) == (matched.moves, matched.names)


def test_the_round_limit_and_the_tiebreak_end_a_game(tab):
    tab.set_up("hold", HOLDER, size=3, max_rounds=2)["start"].click()
    tab.shows("state", "A draw")
    tab["tiebreak"].check()
    tab.shows("steps", "0 / 0")
    tab["start"].click()
    tab.shows("state", "wins")


def test_step_makes_one_action_or_one_round_and_reset_undoes_it(tab):
    start = tab.set_up("hold", "hold", every_action=True, size=4).picture()
    tab["step"].click()
    tab.shows("steps", "1 / 1")
    tab["every-action"].uncheck()
    tab["step"].click()
    tab.shows("steps", "16 / 16")
    tab.shows("round", "Round 2")
    tab["every-action"].check()
    tab.reset()
    assert (tab.step, tab.picture()) == (0, start)


def test_speed_paces_the_game_and_pause_stops_it(tab):
    tab.set_up("hold", "hold", every_action=True, speed=0)
    tab.page.clock.install()
    tab.page.clock.pause_at("2100-01-01")
    tab["start"].click()
    tab.shows("steps", "1 / 1")
    tab.page.clock.run_for(900)
    assert tab.step == 1
    tab["speed"].fill("3")
    tab.page.clock.run_for(100)
    tab.shows("steps", "2 / 2")
    tab.page.clock.run_for(125)
    tab.shows("steps", "3 / 3")
    tab["start"].click()
    tab.page.clock.run_for(10_000)
    assert (tab.step, tab["state"].inner_text()) == (3, "Paused")


def test_size_and_seed_start_another_game_and_a_bad_one_is_refused(tab):
    tab["size"].fill("100")
    tab["size"].press("Enter")
    tab.shows("left-totals", "5,000 cells")
    before, game = tab.picture(), tab.page.locator("body").get_attribute("data-game")
    tab["new-seed"].click()
    expect(tab.page.locator("body")).not_to_have_attribute("data-game", game)
    assert tab.picture() != before
    tab["size"].fill("101")
    tab["size"].press("Enter")
    tab.shows("error", "from 2 to 100, not 101")
    tab.shows("left-totals", "5,000 cells")


def test_each_switch_changes_the_picture_and_changes_it_back(tab):
    tab.set_up("greedy", "rush")
    for number in range(2, 6):
        tab["step"].click()
        tab.shows("round", f"Round {number}")
    for switch in ("numbers", "dots", "every-action"):
        before = tab.picture()
        tab[switch].click()
        assert tab.picture() != before
        tab[switch].click()
        assert tab.picture() == before
    cells = tab.picture("chart")
    tab["measure"].get_by_text("Units").click()
    assert tab.picture("chart") != cells
    tab.click_cell(0, 0, 8)
    tab.shows("cell", re.compile(r"\(0, 0\) \w+, [\d.]+ units"))


@pytest.mark.parametrize(
    ("agent", "meaning", "score"),
    [("champion", "probability", r"\d+%"), ("planner", "lead", r"\.\d")],
)
def test_the_overlay_shows_the_move_that_is_then_played(tab, tmp_path, agent, meaning, score):
    plain = tab.set_up(agent, agent, every_action=True, size=4).picture()
    tab["overlay"].check()
    tab.shows("decision-note", meaning)
    tab.shows("move-hold", re.compile(score))
    assert tab.picture() != plain
    chosen = tab["moves"].locator(".chosen").get_attribute("id")
    tab["step"].click()
    tab.shows("steps", "1 / 1")
    (move,) = gw.Replay.load(tab.save(tmp_path / "saved.json")).moves
    assert chosen == f"move-{move.direction.name.lower()}"


def test_a_human_wins_a_small_game_by_mouse_and_keyboard(tab, tmp_path):
    tab.set_up("Human", "hold", size=2, seed=1)["start"].click()
    game, adviser = gw.Game(2, 1), gw.make_agent("champion")
    steps = ((0, 0), (-1, 0), (0, 1), (1, 0), (0, -1))
    keys = ("Space", "ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft")
    for step in range(200):
        if game.over:
            break
        way = adviser.act(game).direction if game.player == 0 else gw.Direction.HOLD
        if game.player == 0:
            expect(tab["steps"]).to_have_text(f"{step} / {step}")
            tab.shows("state", "Your move, Left")
            if step % 2:
                tab.page.keyboard.press(keys[way])
            else:
                tab.click_cell(*map(sum, zip(game.active, steps[way], strict=True)), 2)
        game.move(way)
    tab.shows("state", "Left wins")
    saved = gw.Replay.load(tab.save(tmp_path / "saved.json"))
    assert (saved.names, snapshot(saved.game())) == (("human", "hold"), snapshot(game))


def test_a_human_sees_a_fights_outcome_first_and_can_send_a_fraction(tab, tmp_path):
    open_position(tab, tmp_path, "x.  x.   x.\nx.  [x8] o3\nx1  o1   x.")
    tab.shows("move-right", "Takes it with 7.4, wipes out all")
    tab.shows("move-up", "Move, to make 8")
    tab["fraction"].fill("50")
    tab.shows("move-right", "Fails: 3.2 return, 1.8 hold")
    tab["board"].press("3")
    tab.shows("move-right", "Takes it with 5.2")
    tab["move-right"].click()
    tab.shows("steps", "1 / 1")
    saved = gw.Replay.load(tab.save(tmp_path / "saved.json"))
    assert saved.moves == [gw.Move(gw.Direction.RIGHT, 0.75)]
    assert saved.game().units[1].tolist() == pytest.approx([0, 2, 27**0.5])


def test_a_helper_plays_the_rear_stacks_and_the_rest_of_a_round(tab, tmp_path):
    tab.set_up("Human", "Human", seed=3)["helper"].select_option("greedy")
    columns = set()
    for _ in range(2):
        for _ in range(12):
            if tab["start"].inner_text() == "Start":
                tab["start"].click()
            tab.shows("state", "Your move")
            columns.add(int(re.search(r", (\d)\)", tab["decision-title"].inner_text())[1]))
            before = tab["steps"].inner_text()
            tab["move-hold"].click()
            expect(tab["steps"]).not_to_have_text(before)
        if tab["rear"].is_checked():
            assert columns <= {2, 3, 4, 5}
            tab["rear"].uncheck()
    assert columns - {2, 3, 4, 5}
    other = "Right" if "Left" in tab["decision-title"].inner_text() else "Left"
    tab["finish"].click()
    tab.shows("state", f"Your move, {other}")
    tab["finish"].click()
    tab.shows("round", "Round 2")
    tab.shows("state", "Your move")
    assert gw.Replay.load(tab.save(tmp_path / "saved.json")).game().pending.sum() >= 60


def test_a_replay_is_scrubbed_and_forked(new_tab, tmp_path):
    gw.match("greedy", "random", games=2, size=4, replays=tmp_path)
    file = min(tmp_path.iterdir())
    replay = gw.Replay.load(file)
    with viewer("replay", file) as address:
        tab = new_tab(address)
        tab.shows("source", " against ".join(replay.names))
        for step in (len(replay), 5, 40):
            tab["time"].fill(str(step))
            expect(tab["steps"]).to_have_text(f"{step} / {len(replay)}")
            tab.shows("left-totals", f"{(replay.game(step).owner == 0).sum()} cell")
        for seat in ("left", "right"):
            tab[seat].select_option("hold")
        tab["fork"].click()
        tab.shows("steps", "40 / 40")
        tab["every-action"].uncheck()
        tab["step"].click()
        tab.shows("round", f"Round {replay.game(40).round + 1}")
        fork = gw.Replay.load(tab.save(tmp_path / "fork.json"))
        assert fork.moves[:40] == replay.moves[:40]
        assert set(fork.moves[40:]) == {gw.Move(gw.Direction.HOLD)}
        tab["back"].evaluate("button => { button.click(); button.click() }")
        tab.shows("steps", f"40 / {len(replay)}")
        tab["reset"].click()
        expect(tab["steps"]).to_have_text(f"0 / {len(replay)}")
        tab["back"].click()
        tab.shows("steps", f"{len(fork)} / {len(fork)}")


def test_an_unfinished_replay_stops_at_its_end_and_seats_the_named_agent(tab, tmp_path):
    start = gw.Game(4, 0, fog=1)
    gw.Replay(start, [gw.Direction.HOLD] * 20, ("learner", "rush")).save(tmp_path / "short.json")
    tab["left"].select_option("hold")
    tab["file"].set_input_files(tmp_path / "short.json")
    tab.shows("steps", "0 / 20")
    tab["start"].click()
    tab.shows("state", "The replay ends")
    assert (tab["steps"].inner_text(), tab.chosen) == ("20 / 20", ["learner", "rush"])
    tab["fork"].click()
    tab.shows("source", "A fork")
    assert tab.chosen == ["greedy", "rush"]


def test_start_waits_for_a_setting_that_was_just_typed(tab):
    tab.set_up("hold", "hold", max_rounds=2)["size"].fill("101")
    tab["start"].click()
    tab.shows("error", "not 101")
    tab["size"].fill("3")
    tab["start"].click()
    tab.shows("steps", "18 / 18")
    tab["time"].click()
    tab.shows("state", "Paused")
    tab.page.keyboard.press("p")
    tab.shows("state", "A draw")


def test_a_damaged_replay_is_refused_and_the_game_stays(tab, tmp_path):
    tab.set_up("hold", "hold", size=2)["step"].click()
    tab.shows("steps", "4 / 4")
    file = tab.save(tmp_path / "saved.json")
    file.write_bytes(file.read_bytes()[:-20])
    tab["file"].set_input_files(file)
    tab.shows("error", "the file is not a JSON object, or is cut short")
    tab["step"].click()
    tab.shows("steps", "8 / 8")


def test_a_stuck_bot_freezes_neither_the_controls_nor_another_tab(new_tab, tmp_path):
    stuck, other = (
        new_tab().set_up("hold", "hold", size=2),
        new_tab().set_up("hold", "hold", size=3),
    )
    stuck["step"].click()
    stuck.shows("steps", "4 / 4")
    stuck["left"].select_option(STUCK)
    stuck["start"].click()
    stuck.shows("state", "Thinking")
    other["step"].click()
    other.shows("steps", "9 / 9")
    stuck["time"].fill("2")
    stuck.shows("steps", "2 / 4")
    stuck.shows("start", "Start")
    assert len(gw.Replay.load(stuck.save(tmp_path / "saved.json"))) == 4
    stuck.set_up("greedy", "random", size=4)["start"].click()
    stuck.shows("state", "wins")
    assert other.step == 9


def test_names_and_errors_stay_text(tab, tmp_path):
    tab.set_up(BROKEN, BROKEN)["start"].click()
    tab.shows("error", f"RuntimeError: {MARKUP}")
    tab.shows("start", "Start")
    gw.Replay(gw.Game(seed=0), [], (MARKUP, "\ud800"), MARKUP).save(tmp_path / "named.json")
    tab["file"].set_input_files(tmp_path / "named.json")
    tab.shows("source", f"{MARKUP} against")
    assert tab.page.locator("img").count() == 0


def test_a_narrow_window_needs_no_scrolling_sideways(tab):
    tab.page.set_viewport_size({"width": 360, "height": 700})
    tab.set_up(BROKEN, "Human", size=100)
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 360


def test_under_fog_a_human_is_sent_only_what_it_sees(tab):
    tab["map"].select_option("breakthrough")
    tab.shows("left-totals", "80 units")
    tab.set_up("Human", "hold", fog=1).shows("right-totals", "? units")
    tab.click_cell(0, 4, 8)
    tab.shows("cell", "7.00 units")
    tab.click_cell(0, 5, 8)
    tab.shows("cell", "unseen")
    with tab.page.expect_response("**/seek") as reply:
        tab["sight"].select_option("right")
    units = np.frombuffer(base64.b64decode(reply.value.json()["cells"]["units"]), "<f4")
    assert units[:8].tolist() == [0, 0, 0, 4, 7, 1, 1, 1]
    tab["sight"].select_option("all")
    tab.shows("left-totals", "80 units")


def test_a_blind_human_is_told_of_fights_and_only_a_spectator_gets_the_beliefs(tab):
    tab.set_up("Human", "rush", size=2, fog="blind")
    tab["start"].click()
    for _ in range(4):
        tab.shows("state", "Your move")
        with tab.page.expect_response("**/move") as reply:
            tab["move-hold"].click()
        assert "belief" not in reply.value.json()["cells"]
    tab.shows("events", "Your 1.8 held (1,\u00a00) against (1,\u00a01), with 1.4 left.")
    expect(tab["beliefs-row"]).to_be_hidden()
    tab["sight"].select_option("all")
    tab.page.mouse.move(0, 0)
    expect(tab["beliefs-row"]).to_be_visible()
    tab["board"].hover(position={"x": 5, "y": 5})
    tab.shows("cell", "as Right believes")


def test_a_human_plays_on_a_rectangle_with_terrain_and_drawn_rules(tab):
    tab["map"].select_option("twin_cities")
    expect(tab["size"]).to_have_value("6x10")
    tab.set_up("Human", "hold", defender_strength="4", reinforcement="2..3")
    for (row, col), text in {(0, 7): "a mountain", (2, 5): "a fort", (5, 6): "a city"}.items():
        tab.click_cell(row, col, 10)
        tab.shows("cell", f"({row}, {col})")
        tab.shows("cell", text)
    drew = gw.Game(seed=0, reinforcement=(2, 3)).rules.reinforcement
    for rule in ("A defender has 4 times", "More than 2.67 to 1", f"grow by {drew:.3g}."):
        tab.shows("rules-text", rule)
    tab["reinforcement"].fill("1,5")
    tab["reinforcement"].press("Enter")
    tab.shows("error", "ambiguous")
