"""A human's keys and clicks do what the page says, and unsaved moves are never dropped unasked."""

import pytest
from playwright.sync_api import expect

import gridwar_env as gw
from tests.viewer.driver import viewer

pytestmark = pytest.mark.xdist_group("browser")


@pytest.fixture(scope="module")
def address():
    with viewer("play", "hold", "hold") as served:
        yield served


def hold(tab, times):
    for step in range(tab.step + 1, tab.step + times + 1):
        tab["move-hold"].click()
        tab.shows("steps", f"{step} / {step}")


def type_size(tab, _):
    tab["size"].fill("3")
    tab["size"].press("Enter")


def open_file(tab, folder):
    gw.Replay(gw.Game(3, 0), []).save(folder / "other.json")
    tab["file"].set_input_files(folder / "other.json")


DROPS = {
    "reset": lambda tab, _: tab["reset"].click(),
    "new seed": lambda tab, _: tab["new-seed"].click(),
    "map": lambda tab, _: tab["map"].select_option("twin_cities"),
    "size": type_size,
    "replay": open_file,
}


def test_whatever_would_drop_a_humans_moves_asks_first(tab, tmp_path):
    hold(tab.set_up("Human", "Human", size=4), 1)
    for moves, drop in enumerate(DROPS.values(), 1):
        drop(tab, tmp_path)
        tab.shows("unsaved-text", f"not saved {moves} move")
        tab.page.keyboard.press("Space")  # a player's habit keeps the game
        expect(tab["unsaved"]).to_be_hidden()
        for field, value in {"size": "4", "seed": "0", "map": ""}.items():
            expect(tab[field]).to_have_value(value)
        hold(tab, 1)
    tab["reset"].click()
    tab["discard"].click()
    tab.shows("steps", "0 / 0")


def fork_again(tab, _):
    tab.seek(1)
    tab["fork"].click()


@pytest.mark.parametrize("way", ["Escape", "Enter", "script"])
def test_only_an_explicit_choice_drops_moves(tab, tmp_path, way):
    hold(tab.set_up("Human", "Human", size=4), 2)
    tab["reset"].click()
    tab["discard"].click()  # an earlier answer must not count again
    tab.shows("steps", "0 / 0")
    hold(tab, 2)
    tab.fork(1)
    hold(tab, 2)
    game = tab.page.locator("body").get_attribute("data-game")
    for drop in (*DROPS.values(), fork_again):
        drop(tab, tmp_path)
        expect(tab["keep"]).to_be_focused()
        with tab.page.expect_request(lambda sent: sent.method == "DELETE") as closed:
            if way == "script":
                tab["unsaved"].evaluate("dialog => dialog.close()")
            else:
                tab.page.keyboard.press(way)
        assert game not in closed.value.url
        assert tab.page.locator("body").get_attribute("data-game") == game
    assert len(gw.Replay.load(tab.save(tmp_path / "fork.json"))) == 3


@pytest.mark.parametrize(("tabs", "saves"), [(1, 1), (2, 0)], ids=["save", "discard"])
def test_the_keyboard_alone_answers_the_question(tab, tabs, saves):
    keys, downloads = tab.set_up("Human", "Human", size=4).page.keyboard, []
    tab.page.on("download", downloads.append)
    keys.press("Space")
    tab.shows("steps", "1 / 1")
    while not tab["reset"].evaluate("button => button === document.activeElement"):
        keys.press("Tab")
    keys.press("Enter")
    expect(tab["keep"]).to_be_focused()
    for key in ["Tab"] * tabs + ["Enter"]:
        keys.press(key)
    tab.shows("steps", "0 / 0")
    keys.press("Space")
    tab.shows("steps", "1 / 1")
    assert [len(gw.Replay.load(each.path())) for each in downloads] == [1] * saves


@pytest.mark.parametrize("lost", ["the reply", "the reply and the server", "the request"])
def test_a_move_is_made_once_whatever_is_lost(tab, lost):
    def lose(route):
        if lost != "the request":
            route.fetch()
        route.abort()

    tab.set_up("Human", "Human", size=4).page.route("**/move", lose, times=1)
    if lost == "the reply and the server":
        tab.page.route("**/seek", lambda route: route.abort(), times=1)
    tab["move-hold"].click()
    if lost != "the reply":
        tab.shows("error", "does not answer")
        tab["move-hold"].click()
    tab.shows("steps", "1 / 1")
    expect(tab["error"]).to_be_hidden()
    hold(tab, 1)
    tab["reset"].click()
    tab.shows("unsaved-text", "not saved 2 moves")


def test_finishing_a_round_leaves_the_other_persons_stacks_alone(tab):
    game = gw.Game(4, 0)
    first = game.player
    tab.set_up("Human", "Human", size=4)["helper"].select_option("hold")
    tab["finish"].click()
    for step in range(16):
        if game.player != first:
            tab.shows("steps", f"{step} / {step}")
            tab.shows("state", f"Your move, {('Left', 'Right')[game.player]}")
            tab["move-hold"].click()
        game.move(gw.Direction.HOLD)
    tab.shows("round", "Round 2")
    assert tab[("left-credit", "right-credit")[1 - first]].inner_text() == "Played by human"


def test_space_holds_after_a_box_was_ticked(tab):
    tab.set_up("Human", "Human", size=4)
    for step, box in enumerate(("rear", "numbers"), 1):
        tab[box].press("Space")
        tab.page.keyboard.press("Space")
        tab.shows("steps", f"{step} / {step}")
        expect(tab[box]).not_to_be_checked()


def test_an_earlier_step_says_how_to_play_from_it(tab):
    hold(tab.set_up("Human", "Human", size=4), 2)
    tab["step-back"].click()
    tab.shows("cell", "press Fork here")
    expect(tab["fork"]).to_be_enabled()


def test_saved_moves_are_dropped_without_a_question(tab, tmp_path):
    hold(tab.set_up("Human", "Human", size=4), 2)
    tab["reset"].click()
    with tab.page.expect_download() as download:
        tab["save-first"].click()
    assert len(gw.Replay.load(download.value.path())) == 2
    tab.shows("steps", "0 / 0")
    hold(tab, 1)
    tab.save(tmp_path / "saved.json")
    tab.reset()
    assert tab.step == 0


def test_a_new_fork_asks_about_the_moves_of_the_last(tab):
    hold(tab.set_up("Human", "Human", size=4), 2)
    tab.fork(1)
    hold(tab, 3)
    tab.seek(3)
    tab["fork"].click()
    tab.shows("unsaved-text", "not saved 1 move in the fork.")
    tab["keep"].click()
    tab["back"].click()
    tab.shows("steps", "1 / 2")
    tab["fork"].click()
    tab.shows("unsaved-text", "not saved 3 moves in the fork.")
    tab["keep"].click()
    tab["reset"].click()
    tab.shows("unsaved-text", "2 moves in the game, and 3 moves in the fork")


def test_leaving_the_page_asks_first(tab):
    hold(tab.set_up("Human", "Human", size=4), 1)
    asked = []
    tab.page.on("dialog", lambda dialog: asked.append(dialog.type))
    tab.page.reload()
    assert asked == ["beforeunload"]


def test_keys_are_moves_after_a_control_was_used(tab):
    tab.set_up("Human", "Human", size=4)
    keys, body = tab.page.keyboard, tab.page.locator("body")
    before = body.get_attribute("data-game")
    tab["reset"].press("Enter")
    expect(body).not_to_have_attribute("data-game", before)
    keys.press("Space")
    tab.shows("steps", "1 / 1")
    for step, closing in ((2, "Escape"), (3, "Enter")):
        tab["map"].click()
        keys.press(closing)
        keys.press("ArrowDown" if tab["move-down"].is_enabled() else "ArrowUp")
        tab.shows("steps", f"{step} / {step}")
        assert tab["map"].input_value() == ""


def test_a_double_click_or_a_held_key_moves_one_stack(tab):
    tab.set_up("Human", "Human", size=4)["move-hold"].click()
    tab.shows("steps", "1 / 1")
    for target in ("move-hold", "finish"):
        tab[target].dispatch_event("click", {"detail": 2})
    tab.page.keyboard.down("Space")
    tab.shows("steps", "2 / 2")
    tab.page.keyboard.down("Space")
    tab["move-hold"].dblclick(delay=100)
    tab["reset"].click()
    tab.shows("unsaved-text", "not saved 3 moves")


def test_when_the_bot_moves_first_the_page_says_so_and_a_move_starts_it(tab):
    game = gw.Game(4, 0)
    sides = ["Human", "Human"]
    sides[game.player] = "hold"
    tab.set_up(*sides, size=4).shows("state", "Press Start")
    tab.shows("hint", "moves next. Press Start")
    tab.click_cell(*game.active, 4)
    tab.shows("state", "Your move")
    tab.shows("hint", "Click a neighbour")
