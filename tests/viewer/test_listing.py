"""`gridwar replay FOLDER`."""

import json
import shutil

import pytest
from playwright.sync_api import expect

import gridwar_env as gw
from gridwar_env.cli import main
from gridwar_env.replays.listing import listing_of
from tests.paths import FORMATS
from tests.viewer.driver import viewer

pytestmark = pytest.mark.xdist_group("browser")

MARKUP = "<img src onerror=alert(1)>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    games = tmp_path_factory.mktemp("games")
    gw.match("greedy", "rush", games=10, size=3, max_rounds=8, replays=games)
    gw.Replay(gw.Game(3, 0), [], (MARKUP, "b")).save(games / "000011-named.json")
    damaged = json.loads((FORMATS / "replay-v1.json").read_text()) | {"moves": "HHH"}
    (games / "000012-damaged.json").write_text(json.dumps(damaged | {"names": ["c", "d"]}))
    shutil.copy(FORMATS / "replay-v1-forfeit.json", games / "000013-loss.json")
    return games


@pytest.fixture(scope="module")
def address(folder):
    with viewer("replay", folder) as served:
        yield served


def test_the_list_has_each_games_agents_seats_result_and_rounds(tab, folder):
    rows = [row.locator("td").all_inner_texts() for row in tab["rows"].locator("tr").all()]
    for number, file in enumerate(sorted(folder.iterdir())[:10], 1):
        replay = gw.Replay.load(file)
        result = {0: "Left won", 1: "Right won", None: "Draw"}[(end := replay.game()).winner]
        assert rows[number - 1] == [str(number), *replay.names, result, str(end.round)]
    assert rows[10][3:] == ["Unfinished", "1"]
    assert rows[12] == ["13", "quitter.py:Quitter", "greedy", "Right won by forfeit", "2"]
    assert tab.page.locator("img").count() == 0


def test_an_agents_losses_follow_one_another(tab, folder):
    replays = dict(enumerate(map(gw.Replay.load, sorted(folder.iterdir())[:10]), 1))
    losses = [n for n, each in replays.items() if each.game().winner == each.names.index("greedy")]
    assert 1 < len(losses) < 10
    tab["which"].select_option(label=f"Lost by rush: {len(losses)} games")
    for number in losses:
        expect(tab["rows"].locator("[aria-current=true] td").first).to_have_text(str(number))
        expect(tab["steps"]).to_have_text(f"0 / {len(replays[number])}")
        tab.page.keyboard.press("]")
    expect(tab["next"]).to_be_disabled()
    tab["previous"].click()
    expect(tab["steps"]).to_have_text(f"0 / {len(replays[losses[-2]])}")


def test_the_list_goes_on_past_a_damaged_game(tab):
    tab["rows"].locator("tr").nth(10).click()
    tab.shows("source", f"{MARKUP} against b")
    tab["next"].click()
    tab.shows("error", "000012-damaged.json is damaged")
    tab["next"].click()
    tab.shows("source", "KeyError")
    tab.play_out()
    tab.shows("state", "Right wins")
    tab.shows("result", "quitter.py:Quitter forfeited")


def test_the_next_game_waits_for_a_forks_unsaved_moves(tab):
    tab.choose("Human", "Human")
    tab.fork(1)
    tab["move-hold"].click()
    tab.shows("steps", "2 / 2")
    for answer in (["Escape"], ["Tab", "Tab", "Enter"]):
        tab.shows("source", "A fork")
        tab.page.keyboard.press("]")
        expect(tab["keep"]).to_be_focused()
        with tab.page.expect_request(lambda sent: sent.method == "DELETE"):
            for key in answer:
                tab.page.keyboard.press(key)
    expect(tab["rows"].locator("[aria-current=true] td").first).to_have_text("2")


def test_other_files_are_left_out_and_numbers_are_in_order(tmp_path):
    for name in ("game-10.json", "game-2.JSON", ".game-1.json"):
        shutil.copy(FORMATS / "replay-v1.json", tmp_path / name)
    for name in ("match.json", "notes.txt"):
        (tmp_path / name).write_text("{}")
    listing = listing_of(tmp_path)
    assert [each.file for each in listing.games] == ["game-2.JSON", "game-10.json"]
    assert ["match.json is not a GridWar replay" in each for each in listing.faults] == [True]


def test_a_folder_without_replays_is_refused_with_a_hint(folder, tmp_path, capsys):
    shutil.copytree(folder, tmp_path / "replays")
    assert main(["replay", str(tmp_path)]) == 2
    assert f"has no replays. Did you mean {tmp_path / 'replays'}?" in capsys.readouterr().err
    assert main(["replay", str(folder), "--html", str(tmp_path / "game.html")]) == 2
    assert "--html takes one replay" in capsys.readouterr().err
