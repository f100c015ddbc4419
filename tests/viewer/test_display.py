"""What the page shows is in view, true and up to date."""

import itertools
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

import gridwar_env as gw
from gridwar_env.render import words
from tests.boards import drawn
from tests.viewer.driver import HERE, viewer

LONG = [
    f"{HERE / 'agents.py'}:Broken:text=sweep_{group}/learning_rate_0.001/seed{seed}/policy"
    for group in "ab"
    for seed in (1, 2)
]
IS_CUT = "each => each.scrollWidth > each.clientWidth || each.scrollHeight > each.clientHeight"

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def address():
    with viewer("play", "hold", "hold", *LONG) as served:
        yield served


def test_a_pause_between_whole_rounds_shows_the_agents_view(tab):
    tab.set_up("hold", "hold", speed=0, size=3)["overlay"].check()
    tab["start"].click()
    tab.shows("decision-note", "Pause to see")
    tab["start"].click()
    tab.shows("decision-note", "hold: its move")


def test_reset_recovers_from_a_restart_of_the_server(new_tab, tmp_path):
    gw.Replay(gw.Game(3, 0), [gw.Direction.HOLD] * 9, ("hold", "hold")).save(tmp_path / "a.json")
    with viewer("play", "hold", "hold") as address:
        replay, replay_fork, fork = (new_tab(address) for _ in range(3))
        for tab in (replay, replay_fork):
            tab.open(tmp_path / "a.json")
        fork.set_up("hold", "hold", size=2).play_out()
        for tab in (replay_fork, fork):
            tab.fork(2)
    with viewer("play", "hold", "hold", port=urlsplit(address).port):
        for tab, steps in ((replay, "0 / 9"), (replay_fork, "0 / 9"), (fork, "0 / 0")):
            tab["step"].click()
            tab.shows("error", "press Reset")
            before = tab.page.locator("body").get_attribute("data-game")
            tab["reset"].click()
            expect(tab.page.locator("body")).not_to_have_attribute("data-game", before)
            tab.shows("steps", steps)
            expect(tab["error"]).to_be_hidden()


def test_a_refused_value_leaves_its_field_and_the_error_names_that_field(tab):
    tab.page.set_viewport_size({"width": 700, "height": 800})
    tab.set_up("hold", "hold", size=100)
    for field, typed, error, kept in (
        ("size", "101", "Size must be", "100"),
        ("max-rounds", "0", "Rounds must be", "100"),
        ("max-rounds", "501", "Rounds is at most 500", "100"),
        ("attacker-break", "2", "Attacker break must be", "0.8"),
    ):
        tab[field].fill(typed)
        tab[field].press("Enter")
        tab.shows("error", error)
        expect(tab["error"]).to_be_in_viewport(ratio=1)
        expect(tab[field]).to_have_value(kept)


@pytest.mark.parametrize("width", [700, 1280])
def test_the_largest_board_fits_with_its_totals_and_readout(tab, width):
    tab.page.set_viewport_size({"width": width, "height": 800})
    tab.set_up("Human", "Human", size=100, reinforcement=100)
    tab.page.evaluate("scrollTo(0, 0)")
    tab.click_cell(99, 99, 100)
    tab.shows("cell", "(99, 99)")
    for name in ("left-totals", "right-totals", "board", "cell", "start"):
        expect(tab[name]).to_be_in_viewport(ratio=1)
        assert not tab[name].evaluate(IS_CUT), name


def test_the_previews_stay_in_view_and_the_panel_stands_still(tab):
    tab.page.set_viewport_size({"width": 1280, "height": 800})
    tab.set_up("Human", "Human", size=2)["overlay"].check()
    tab["map"].scroll_into_view_if_needed()
    expect(tab["moves"]).to_be_in_viewport(ratio=1)
    tab.page.evaluate("""() => {
      window.heights = new Set();
      const panel = document.getElementById("decision");
      const measure = () => heights.add(panel.offsetHeight);
      new MutationObserver(measure).observe(panel, { childList: true, subtree: true });
    }""")
    for step in range(1, 5):
        tab["move-hold"].click()
        tab.shows("steps", f"{step} / {step}")
        tab.shows("decision-note", "the helper")
    assert tab.page.evaluate("heights.size") == 1


def test_long_names_keep_what_tells_them_apart(tab):
    labels = []
    for name in LONG:
        tab.choose(name, name)
        expect(tab["left"]).to_have_attribute("title", name)
        labels.append(tab.chosen[0])
    assert len(set(labels)) == len(LONG)
    assert max(map(len, labels)) <= 22


@pytest.mark.parametrize(("units", "written"), [(1500, "1.5k"), (25_400, "25k"), (1.5e6, "1.5M")])
def test_a_large_stack_keeps_two_digits(tab, tmp_path, units, written):
    gw.Replay(drawn(f"[x{units:.0f}] o1\nx1 o1"), []).save(tmp_path / "large.json")
    tab["overlay"].check()
    tab.open(tmp_path / "large.json")
    tab.shows("decision-title", f"to move {written} at")


def test_a_tiebreak_is_given_as_the_reason_and_a_file_is_named_after_its_game(tab):
    tab["tiebreak"].check()
    tab.set_up("hold", "hold", size=3, max_rounds=1, seed=7).play_out()
    tab.shows("result", "hold won the tiebreak, by 5 cells to 4.")
    with tab.page.expect_download() as download:
        tab["save"].click()
    assert download.value.suggested_filename == "gridwar-hold-vs-hold-3x3-seed7-step9.json"


def test_no_key_press_is_dropped_while_the_server_is_slow(tab):
    tab.set_up("hold", "hold", size=4, max_rounds=3).play_out()
    tab["every-action"].check()
    tab.page.evaluate("""() => {
      const real = fetch;
      const wait = () => new Promise((resolve) => setTimeout(resolve, 40));
      window.fetch = (...request) => wait().then(() => real(...request));
    }""")
    tab["time"].click(position={"x": 1, "y": 5})
    tab.shows("steps", "0 / 48")
    expect(tab["time"]).to_be_focused()
    for key, step in (("ArrowRight", 10), ("n", 20), ("b", 10), ("ArrowLeft", 0)):
        for _ in range(10):
            tab.page.keyboard.press(key)
        expect(tab["steps"]).to_have_text(f"{step} / 48")


def test_back_goes_to_the_start_of_a_round(tab):
    tab.set_up("hold", "hold", size=4, max_rounds=3).play_out()
    tab.seek(20)
    for step in (16, 0):
        tab["step-back"].click()
        expect(tab["steps"]).to_have_text(f"{step} / 48")
    expect(tab["step-back"]).to_be_disabled()


@pytest.mark.parametrize(("width", "height"), [(390, 800), (730, 600), (920, 600), (1100, 600)])
def test_no_control_covers_another_on_the_largest_board(tab, tmp_path, width, height):
    tab.page.set_viewport_size({"width": width, "height": height})
    tab.set_up("hold", "hold", size=100)
    tab["steps"].evaluate("counter => counter.textContent = '1,000,000 / 1,000,000'")
    parts = tab["transport"].locator("button, input, span").all()
    boxes = [each.bounding_box() for each in (*parts, tab.page.locator("aside"))]
    for one, other in itertools.combinations(boxes, 2):
        assert any(
            max(one[at], other[at]) >= min(one[at] + one[length], other[at] + other[length])
            for at, length in (("x", "width"), ("y", "height"))
        )
    assert not tab["steps"].evaluate(IS_CUT)


def test_a_phone_shows_the_largest_board_in_its_whole_width_and_zooms(tab):
    tab.page.set_viewport_size({"width": 390, "height": 800})
    tab.set_up("hold", "hold", size=100)
    assert tab["board"].bounding_box()["width"] > 360
    for _ in range(4):
        tab["zoom-in"].click()
    expect(tab["zoom-in"]).to_be_disabled()
    tab.click_cell(0, 0, 6)
    tab.shows("cell", "(47, 47) Left")
    tab["board"].drag_to(tab["board"], target_position={"x": 60, "y": 183}, steps=4)
    tab.click_cell(0, 0, 6)
    tab.shows("cell", "(47, 49) Left")
    for _ in range(4):
        tab.page.keyboard.press("-")
    tab.click_cell(99, 99, 100)
    tab.shows("cell", "(99, 99) Right")


def test_a_zoomed_board_follows_a_humans_stack(tab):
    tab.set_up("hold", "hold", size=40)["rear"].evaluate("box => box.checked = false")
    tab["zoom-in"].click()
    tab.choose("Human", "Human")
    game = gw.Game(40, 0)
    for step in range(4):
        tab.shows("steps", f"{step} / {step}")
        tab.shows("state", "Your move")
        frame = tab["board"].evaluate("""canvas => {
          const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
          const at = new Uint32Array(data.buffer).indexOf(0xffffffff);
          const scale = canvas.clientWidth / canvas.width;
          return { x: scale * (at % canvas.width) + 8, y: scale * at / canvas.width + 8 };
        }""")
        tab["board"].click(position=frame)  # the active cell, which holds
        tab.shows("cell", f"{game.active}")
        game.move(gw.Direction.HOLD)


def test_the_page_and_the_pictures_write_amounts_alike(tab):
    numbers = [0, 0.001, 0.094, 0.095, 0.25, 2.5, 9.94, 9.95, 10.5, 999.4, 999.5, 1500, 12_500]
    numbers += np.exp(np.random.default_rng(0).uniform(-6, 35, 500)).tolist()
    written = tab.page.evaluate(
        """async (numbers) => {
          const { amount, whole } = await import("./words.js");
          return numbers.map((each) => [amount(each), whole(each)]);
        }""",
        numbers,
    )
    assert written == [[words.amount(each), words.whole(each)] for each in numbers]
