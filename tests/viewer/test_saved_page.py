"""A replay's own page, opened as a file with no network."""

import random
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import gridwar_env as gw
from gridwar_env.cli import main
from gridwar_env.game.games import visible_to
from gridwar_env.render import style, words
from gridwar_env.replays import tape
from tests.boards import mid_game
from tests.paths import FORMATS
from tests.viewer.driver import Tab, viewer

pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "</script><!--<script>alert(1)</script><img src=//x onerror=alert(1)>/* data */\\1\"'&amp;"

# What a user gets by pointing at each cell, and the colour near its left edge.
READ_BOARD = """(canvas, [rows, cols]) => {
  const box = canvas.getBoundingClientRect();
  return Array.from({ length: rows * cols }, (_, cell) => {
    const [down, across] = [(Math.floor(cell / cols) + 0.5) / rows, (cell % cols + 0.16) / cols];
    const at = { clientX: box.left + across * box.width, clientY: box.top + down * box.height };
    canvas.dispatchEvent(new PointerEvent("pointermove", at));
    const pen = canvas.getContext("2d");
    const colour = pen.getImageData(across * canvas.width, down * canvas.height, 1, 1).data;
    return [document.getElementById("cell").textContent, [...colour.slice(0, 3)]];
  });
}"""


@pytest.fixture
def opened(context, tmp_path):
    def open_page(replay):
        context.set_offline(True)
        replay.save_html(file := tmp_path / "game.html")
        return Tab(context.new_page(), file.as_uri())

    return open_page


def played(start, most=3000):
    game, chance, moves = start.copy(), random.Random(0), []
    while not game.over and len(moves) < most:
        moves.append((chance.choice(game.legal_directions()), chance.choice([1, 1, 0.5, 0.3])))
        game.move(*moves[-1])
    return gw.Replay(start, moves, ("one", "other"))


def assert_shows(tab, game, side):
    seen = np.ones(game.shape, bool) if side is None or game.over else visible_to(game, side)[0]
    limits = style.shade_limits(game.rules)
    read = tab["board"].evaluate(READ_BOARD, game.shape)
    for cell, (text, colour) in zip(np.ndindex(game.shape), read, strict=True):
        owner, units, kind = game.owner[cell], game.units[cell], gw.Terrain(game.terrain[cell])
        parts = [("Left", "Right")[owner], "N units" if seen[cell] else "unseen"]
        parts = [*parts, "supplied" if game.supplied[cell] else "cut off"] * int(owner >= 0)
        parts += [f"a {kind.name.lower()}"] * bool(kind) + ["still to act"] * int(
            game.pending[cell]
        )
        assert re.sub(r"[\d.]+ units", "N units", text) == f"{cell} {', '.join(parts)}"
        if seen[cell] and owner >= 0:
            shown = float(re.search(r"([\d.]+) units", text)[1])
            assert shown == pytest.approx(units, abs=0.00501, rel=1e-12)
            shades = np.searchsorted(limits, [units, units - 0.003, units + 0.003 * (units > 0)])
            assert colour in style.COLOURS[owner, int(game.supplied[cell]), shades].tolist()
    for player, name in enumerate(("left", "right")):
        own = game.owner == player
        army = words.whole(game.units[own].sum() + 1e-7) if side != 1 - player or game.over else "?"
        totals = re.findall(r"[\d,?]+", tab[f"{name}-totals"].inner_text())
        assert totals == [f"{own.sum():,}", army, f"{game.supplied[own].sum():,}"]
    assert tab["round"].inner_text() == f"Round {game.round}"


GAMES = {
    "plain": lambda: played(gw.Game(4, 0)),
    "terrain": lambda: played(gw.Game((5, 7), 1, 40, "territory", terrain=0.4)),
    "ranges": lambda: played(gw.Game(4, 2, reinforcement=(0.02, 0.2), defender_strength=(0.2, 3))),
    "fog": lambda: played(gw.Game(6, 3, 30, fog=1, terrain=0.2)),
    "blind": lambda: gw.Replay.load(FORMATS / "replay-v2.json"),
    "mid-game": lambda: played(mid_game(size=5), 100),
    "huge stacks": lambda: played(
        gw.Game.from_position([[0, 1]] * 2, np.full((2, 2), 1e9), (0, 0))
    ),
    "forfeit": lambda: gw.Replay.load(FORMATS / "replay-v1-forfeit.json"),
}


@pytest.mark.parametrize("name", GAMES)
def test_the_page_shows_the_engines_board(opened, name):
    tab = opened(replay := GAMES[name]())
    tab["numbers"].uncheck()
    for step in [0, len(replay), *random.Random(0).sample(range(len(replay)), 5), 1]:
        tab.seek(step)
        game = replay.game(step)
        for side in (0, 1, None) if game.fog else (None,):
            if game.fog:
                tab["sight"].select_option("all" if side is None else str(side))
            assert_shows(tab, game, side)


def test_the_page_draws_what_the_viewer_draws(context, tmp_path):
    GAMES["fog"]().save(tmp_path / "game.json")
    with viewer("replay", tmp_path / "game.json") as address:
        served = Tab(context.new_page(), address)
        saved = Tab(context.new_page(), served.save(tmp_path / "game.html", "export").as_uri())
        served["beliefs"].evaluate("box => box.checked = false")  # a page holds none
        for step, label in ((700, "all"), (701, "as Left"), (35, "as Right")):
            for tab in (served, saved):
                tab["stage"].evaluate("stage => stage.style = 'width: 480px; height: 480px'")
                tab["sight"].select_option(label=label)
                tab.seek(step)
            assert saved.picture() == served.picture()
            assert saved["rules-text"].text_content() == served["rules-text"].text_content()


def test_the_controls_play_step_and_switch(opened):
    tab = opened(gw.Replay(gw.Game(4, 0, max_rounds=3), [gw.Direction.HOLD] * 48))
    for key, step in (("ArrowRight", 1), ("n", 2), ("b", 1), ("ArrowLeft", 0), ("ArrowLeft", 0)):
        tab.page.keyboard.press(key)
        assert tab.step == step
    tab.seek(20)
    for switch in ("numbers", "dots", "every-action"):
        before = tab.picture()
        tab[switch].uncheck()
        assert tab.picture() != before
    for button, step in (("step", 32), ("step-back", 16), ("step-back", 0)):
        tab[button].click()
        assert tab.step == step
    tab["every-action"].check()
    tab["speed"].fill("2")
    tab.page.clock.install()
    tab.page.clock.pause_at("2100-01-01")
    for _ in ("play", "pause"):
        tab["start"].click()
        tab.page.clock.run_for(2100)
        assert tab.step == 9  # one at once, and then four a second
    tab["start"].click()
    tab.page.clock.run_for(10_000)
    assert [tab[name].inner_text() for name in ("state", "start")] == ["A draw", "Replay"]
    tab.shows("result", "The round limit is reached, with 8 cells to 8.")


def test_space_plays_after_a_click_on_a_control(opened):
    tab = opened(gw.Replay(gw.Game(4, 0), [gw.Direction.HOLD] * 1000))
    for control, state in (("step", "Playing"), ("numbers", "Paused")):
        tab[control].click()
        expect(tab["board"]).to_be_focused()
        tab.page.keyboard.press("Space")
        tab.shows("state", state)


def test_a_forfeit_is_the_result_at_the_last_step_only(opened):
    tab = opened(GAMES["forfeit"]())
    assert tab["result"].text_content() == ""
    tab.play_out()
    tab.shows("state", "Right wins")
    tab.shows("result", "quitter.py:Quitter forfeited the game.")


def test_names_and_notes_stay_text(opened):
    tab = opened(gw.Replay(gw.Game(3, 0), [(0, 1)], (MARKUP, "\ud800\u2028é"), MARKUP))
    text = tab["source-text"].text_content()
    assert text.startswith(f"A replay of {MARKUP} against ")
    assert text.endswith(f"\u2028é. {MARKUP}")
    assert (tab.page.locator("img").count(), tab.page.locator("script").count()) == (0, 2)


def test_the_players_in_a_notebook_do_not_disturb_each_other(context, tmp_path):
    replays = [gw.Replay(gw.Game(3, 0), [(0, 1)] * n, (MARKUP, "\ud800")) for n in (5, 7)]
    cells = "".join(each._repr_html_() for each in replays)
    (file := tmp_path / "notebook.html").write_text(f"<p id=steps>mine</p>{cells}", "utf-8")
    (page := context.new_page()).goto(file.as_uri())
    first, second = (page.frame_locator("iframe").nth(number) for number in range(2))
    expect(second.locator("#steps")).to_have_text("0 / 7")
    second.locator("#step").click()
    page.keyboard.press("n")
    for place, text in ((second, "2 / 7"), (first, "0 / 5"), (page, "mine")):
        expect(place.locator("#steps")).to_have_text(text)
    expect(first.locator("#source-text")).to_contain_text(MARKUP)


@pytest.mark.parametrize("size", [2, 100])
def test_a_phone_needs_no_scrolling_sideways(opened, size):
    tab = opened(gw.Replay(gw.Game(size, 0), [(0, 1)], ("a" * 300, "b" * 300)))
    tab.page.set_viewport_size({"width": 390, "height": 800})
    tab.page.wait_for_function("() => document.getElementById('board').clientWidth < 390")
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 390
    assert tab["board"].bounding_box()["width"] > 360


def test_the_command_writes_a_small_page_and_never_over_the_replay(tmp_path, capsys):
    gw.match("random", "random", games=2, replays=tmp_path)  # as long as a game on 8×8 gets
    line = ["replay", str(file := min(tmp_path.iterdir())), "--html"]
    assert main([*line, str(tmp_path / "game.html")]) == 0
    assert len(gw.Replay.load(file)) > 6000
    assert (tmp_path / "game.html").stat().st_size < 120_000
    assert main([*line, str(file)]) == 2
    assert "ends in .html" in capsys.readouterr().err


@pytest.mark.slow
def test_a_hundred_rounds_on_the_largest_board_fit_in_ten_megabytes(opened, tmp_path):
    replay = played(gw.Game(100, 0, fog=2, terrain=0.1), 10**6)
    tab, end = opened(replay), replay.game()
    assert (end.round, (tmp_path / "game.html").stat().st_size < 10**7) == (100, True)
    tab.seek(len(replay))
    tab.click_cell(50, 50, 100)
    tab.shows("cell", f"{end.units[50, 50]:.2f} units")


@pytest.mark.parametrize(("limit", "cause"), [("MAX_MOVES", "40 moves"), ("MAX_BYTES", "changes")])
def test_a_game_past_a_limit_is_refused_and_a_notebook_says_why(
    monkeypatch, tmp_path, limit, cause
):
    monkeypatch.setattr(tape, limit, 40)
    replay = gw.Replay(gw.Game(4, 0), [(0, 1)] * 41)
    with pytest.raises(ValueError, match=f"a page holds .*{cause}"):
        replay.save_html(tmp_path / "game.html")
    assert (list(tmp_path.iterdir()), cause in replay._repr_html_()) == ([], True)
