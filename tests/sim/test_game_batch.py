import copy
import pickle

import numpy as np
import pytest

import gridwar_env as gw
from tests.boards import drawn, future, mid_game, snapshot

GRIDS = ("owner", "units", "supplied", "pending", "visible", "terrain")


def played(count=6, moves=150, **rules):
    games = gw.GameBatch(count, seed=5, **rules)
    games.play_out("greedy", moves=moves)
    return games


def whole(games):
    return [(snapshot(game), future(game) if game.active else None) for game in games]


def test_the_arrays_are_those_of_each_game_and_writing_to_them_changes_nothing():
    games = played(fog=1)
    before = whole(games)
    for name in (*GRIDS, "active", "player", "round", "over"):
        array = getattr(games, name)
        assert np.array_equal(array, [getattr(game, name) for game in games]), name
        array[:] = 1
    assert games.units.dtype == np.float64
    assert not games.visible.all()
    assert games.winner.tolist() == [-1] * 6
    assert whole(games) == before


def test_large_arrays_stay_as_they_were_while_later_ones_are_made():
    games = played(2000, 5)
    kept = games.units, games[::-1], games.observe("board")[0]
    expected = kept[0].copy(), kept[1].units.copy(), kept[2].copy()
    for _ in range(6):
        games.play_out("random", moves=3)
        assert (games[::-1].units == games.units[::-1]).all()
        assert (games.observe("board")[0] != kept[2]).any()
    assert all(map(np.array_equal, (kept[0], kept[1].units, kept[2]), expected))


@pytest.mark.parametrize(
    "index", [[0, 0, 5], [-1], slice(1, None, 2), np.arange(6) > 3, np.array([2], np.uint8), []]
)
def test_a_gather_is_a_copy(index):
    games = played()
    before, gathered = whole(games), games[index]
    assert whole(gathered) == [before[each] for each in np.arange(6)[index]]
    assert len(gathered.observe()[0]) == len(gathered.active) == len(gathered.determinize(0))
    gathered.step([0] * len(gathered))
    gathered.play_out("random")
    assert whole(games) == before


def test_games_are_overwritten_by_a_batch_or_by_one_game():
    games, other = played(), mid_game()
    before = whole(games)
    games[[0, 1]] = games[[1, 0]]
    games[4:] = other
    assert whole(games) == [before[1], before[0], *before[2:4], *whole([other]) * 2]


def test_each_game_keeps_its_own_rules():
    originals = [gw.Game(4, 0, max_rounds=2), gw.Game(4, 1, 30, "territory", fog=1)]
    games = gw.GameBatch.of(originals)
    assert [game.rules for game in games] == [game.rules for game in originals]
    alone = gw.GameBatch.of(originals[:1])
    for each in (games, alone):
        each.play_out("greedy")
    assert games.round[0] == 2 < games.round[1]
    assert snapshot(games[0]) == snapshot(alone[0])


def test_a_masked_action_holds_and_a_finished_game_stays():
    finished = drawn("[x9] o. \n x. x.")
    finished.move(gw.Direction.RIGHT)
    games = gw.GameBatch.of([drawn("[x3] o1 \n x. o."), finished])
    held = games[0]
    held.move(gw.Direction.HOLD)
    assert games.step([1, 0]).tolist() == [True, False]
    games.step([0, 3], advance=False)
    games.activate([(-1, -1), (0, 0)])
    assert snapshot(games[1]) == snapshot(finished)
    held.move(gw.Direction.HOLD, advance=False)
    assert snapshot(games[0]) == snapshot(held)
    assert (games.active[0].tolist(), games.player[0]) == ([-1, -1], -1)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda g: g[6], "index 6 is out of bounds"),
        (lambda g: g[[0, -7]], "index -7 is out of bounds"),
        (lambda g: g[[0.5]], "cannot index"),
        (lambda g: g[2**70], "cannot index"),
        (lambda g: g[[[0, 1]]], "flat list"),
        (lambda g: g[np.zeros(2**21, int)], "at most"),
        (lambda g: g.__setitem__([0, 9], g[:2]), "out of bounds"),
        (lambda g: g.__setitem__([0, 1], g[:3]), "2 games with 3"),
        (lambda g: g.__setitem__(0, gw.Game(4)), "one board shape"),
        (lambda g: g.__setitem__(0, "game"), "expected a Game"),
        (lambda g: g.step([0] * 5), "expected 6 actions"),
        (lambda g: g.step([0] * 5 + [5]), "index 5 must be"),
        (lambda g: g.step([0.0] * 6), "whole numbers"),
        (lambda g: g.step([0] * 6, fractions=(2,)), "fractions"),
        (lambda g: g.step([0] * 6, advance="no"), "advance"),
        (lambda g: g.activate([(0, 0)] * 6), "waits for a move"),
        (lambda g: g.observe("pixels"), "observation must be"),
        (lambda g: g.play_out("gredy"), "Did you mean 'greedy'"),
        (lambda g: g.play_out("greedy", moves=-1), "moves must be"),
        (lambda g: g.play_out("greedy", seed=-1), "seed must be"),
        (lambda g: gw.GameBatch.of([]), "one Game or more"),
        (lambda g: gw.GameBatch.of([g[0], gw.Game(4)]), "one board shape"),
        (lambda g: gw.GameBatch(0), "num_games must be"),
        (lambda g: gw.GameBatch(2, max_round=3), "Did you mean 'max_rounds'"),
    ],
)
def test_a_mistake_is_refused_before_any_game_changes(mistake, message):
    games = played()
    before = whole(games)
    with pytest.raises(ValueError, match=message):
        mistake(games)
    assert whole(games) == before


def test_one_wrong_cell_or_one_afterstate_stops_the_whole_batch():
    games = gw.GameBatch(3, seed=0)
    acted = games.active
    games.step([0, 0, 0], advance=False)
    cells, before = [np.argwhere(each)[0] for each in games.pending], whole(games)
    for last, message in ((acted[2], "in game 2: it is not"), ((8, 0), "index 2"), ((-1, 3), "2")):
        with pytest.raises(ValueError, match=message):
            games.activate([*cells[:2], last])
    assert whole(games) == before
    games.activate([*cells[:2], (-1, -1)])
    before = whole(games)
    with pytest.raises(ValueError, match="game 2 waits for chance"):
        games.step([0, 0, 0])
    assert whole(games) == before


def test_each_game_gets_a_world_of_its_own_that_owes_nothing_to_the_hidden():
    game = played(1, 200, fog=1)[0]
    worlds = gw.GameBatch.of([game] * 4).determinize(1)
    assert len({tuple(future(each)) for each in (game, *worlds)}) == 5
    assert len({each.units.tobytes() for each in worlds}) == 4
    assert ((worlds.units == game.units) | ~game.visible).all()
    assert whole(gw.GameBatch.of([game.determinize(9)] * 4).determinize(1)) == whole(worlds)


@pytest.mark.parametrize("agent", ["front_goal", "planner:worlds=1", "ppo:sample=true"])
def test_a_playout_makes_that_many_moves_and_repeats_with_its_seed(agent):
    games = gw.GameBatch(4, seed=0, size=5, max_rounds=3)
    games.step([0] * 4, advance=False)
    first, again = games.copy(), games.copy()
    for each in (first, again):
        each.play_out(agent, seed=1, moves=7)
    assert whole(first) == whole(again)
    assert first.pending.sum(axis=(1, 2)).max() == 25 - 9
    first.play_out(agent)
    assert first.over.all()


def test_a_copy_or_a_pickle_is_exact():
    games = played()
    for other in (copy.copy(games), copy.deepcopy(games), pickle.loads(pickle.dumps(games))):
        assert whole(other) == whole(games)
        other.play_out("random", moves=1)
        assert whole(other) != whole(games)
