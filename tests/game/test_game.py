import copy
import pickle
import re

import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.game.games import cells_of, headers_of
from tests.boards import drawn, future, mid_game, rebuilt, snapshot

HOLD, UP, RIGHT, DOWN, LEFT = gw.Direction
POSITION = {"owner": [[0, 1], [0, 1]], "units": [[1, 1], [0, 2]], "active": (0, 0)}


def test_every_size_starts_at_a_decision():
    for size in range(2, 101):
        game = gw.Game(size, seed=size)
        assert (game.round, game.pending.sum(), game.units.sum()) == (1, size**2 - 1, size**2)
        assert game.visible.all()


def test_writing_to_the_arrays_changes_no_game():
    game = mid_game()
    before = snapshot(game)
    for grid in (game.owner, game.units, game.supplied, game.pending, game.visible):
        grid[:] = 0
    assert snapshot(game) == before


@pytest.mark.parametrize(
    "duplicate",
    [gw.Game.copy, copy.copy, copy.deepcopy, lambda game: pickle.loads(pickle.dumps(game))],
)
def test_a_copy_is_exact_and_independent(duplicate):
    game = mid_game()
    before, twin = snapshot(game), duplicate(game)
    assert (snapshot(twin), future(twin)) == (before, future(game))
    twin.move(HOLD)
    assert snapshot(game) == before


def test_determinize_keeps_what_is_public_and_forgets_the_order():
    game = mid_game(seed=5)
    world = game.determinize(5)
    assert snapshot(world) == snapshot(game)
    assert future(world) != future(game)
    assert future(world) != future(game.determinize(6))
    assert future(world) == future(rebuilt(game, seed=99).determinize(5))


def test_determinize_leaves_no_trace_of_the_true_order_in_the_state():
    game = mid_game()
    first, second = (each.determinize(1) for each in (game, rebuilt(game, 7)))
    assert (cells_of(first) == cells_of(second)).all()
    assert headers_of(first)[["seed", "turn"]] == headers_of(second)[["seed", "turn"]]


@pytest.mark.parametrize(
    ("move", "message"),
    [
        ((UP,), "UP from (0, 0) leaves the board"),
        ((5,), "direction must be a whole number from 0 to 4, not 5"),
        (("right",), "direction"),
        ((RIGHT, 0), "fraction must be a number above 0"),
        ((RIGHT, 1.01), "fraction"),
        ((RIGHT, float("nan")), "fraction"),
        ((RIGHT, "1"), "fraction"),
    ],
)
def test_a_bad_move_is_named_and_changes_nothing(move, message):
    game = gw.Game.from_position(**POSITION)
    before = snapshot(game), future(game)
    with pytest.raises(ValueError, match=re.escape(message)):
        game.move(*move)
    assert (snapshot(game), future(game)) == before


def test_a_finished_game_takes_no_move():
    game = drawn("[x3] o. \n x. x.")
    game.move(RIGHT)
    with pytest.raises(ValueError, match="the game is over"):
        game.move(HOLD)


@pytest.mark.parametrize(
    "options",
    [
        {"size": 1},
        {"size": 101},
        {"size": 8.0},
        {"seed": -1},
        {"seed": 2**64},
        {"max_rounds": 0},
        {"max_rounds": True},
        {"tiebreak": "cells"},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
        gw.Game(**options)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"owner": [[0, 2], [0, 1]]}, "owner must be 0 or 1, but is 2 at (0, 1)"),
        ({"owner": [[0, 0], [0, 0]]}, "already over"),
        ({"owner": [[0, 1], [0]]}, "differ in length"),
        ({"owner": [[0, 1, 1]]}, "2 to 100 rows and columns"),
        ({"owner": [[0, 1], [-1, 1]]}, "0 or 1 where terrain= has no mountain"),
        ({"terrain": [[0, 4], [0, 0]]}, "terrain must be 0, 1, 2 or 3"),
        ({"terrain": [[0, 1], [1, 0]]}, "cut the board in two"),
        ({"units": np.ones((3, 3))}, "the shape of owner"),
        ({"units": [[1, -1], [0, 0]]}, "units must be from 0"),
        ({"units": [[1, np.nan], [0, 0]]}, "nan at (0, 1)"),
        ({"active": (1, 0)}, "has no units"),
        ({"active": (-1, 0)}, "active row"),
        ({"active": 3}, "(row, col) pair"),
        ({"pending": np.ones((2, 2))}, "cannot be pending"),
        ({"round": 101}, "round must be"),
    ],
)
def test_a_bad_position_is_named(change, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        gw.Game.from_position(**POSITION | change)
