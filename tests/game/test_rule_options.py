"""The four options that take a range, and the size."""

import numpy as np
import pytest

import gridwar_env as gw
from tests.boards import WIDE_RANGES, drawn, snapshot


def test_each_game_draws_its_values_uniformly_and_independently_from_its_seed():
    games = gw.GameBatch(2000, seed=0, size=2, **WIDE_RANGES)
    shares = [(games.rule_values[k] - low) / (high - low) for k, (low, high) in WIDE_RANGES.items()]
    assert np.sort(shares) == pytest.approx(np.tile(np.linspace(0, 1, 2000), (4, 1)), abs=0.04)
    assert np.corrcoef(shares) == pytest.approx(np.eye(4), abs=0.08)
    game = gw.Game(2, seed=7, **WIDE_RANGES)
    assert game.rules == games[7].rules == game.determinize(1).rules
    assert game.rules.reinforcement == games.rule_values["reinforcement"][7] == game.units[0, 0]


def test_a_games_rules_make_that_game_again():
    game = gw.Game((3, 5), seed=4, terrain=0.3, fog="blind", **WIDE_RANGES)
    assert snapshot(gw.Game(seed=4, **game.rules.rule_options())) == snapshot(game)


def test_games_keep_their_own_rules_in_a_batch():
    parts = [gw.Game(3, 0, fog="blind"), gw.Game(3, 0, reinforcement=2, fog=1), gw.Game(3, 0)]
    assert [game.rules for game in gw.GameBatch.of(parts)] == [game.rules for game in parts]


@pytest.mark.parametrize("size", [(6, 12), [6, 12], "6x12", "6 X 12", "6×12", np.array([6, 12])])
def test_a_rectangle_is_the_same_however_it_is_given(size):
    assert gw.Game(size).rules == gw.Game((6, 12)).rules
    assert gw.Game(size).owner.shape == gw.Game(size).shape == (6, 12)


def test_equal_rules_are_equal():
    given = gw.Game((8, 8), reinforcement=(1, 1), attacker_break=[0.8, 0.8], terrain=0)
    assert (given.rules, given.size) == (gw.Game().rules, 8)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"attacker_break": 1}, "attacker_break must be at least 0 and below 1"),
        ({"defender_break": (0.5, 1)}, "below 1, not .0.5, 1."),
        ({"defender_break": -0.1}, "defender_break must be at least 0"),
        ({"defender_strength": 0}, "from 0.01 to 100"),
        ({"reinforcement": (1, 101)}, "each end of reinforcement must be"),
        ({"reinforcement": (2, 1)}, r"must be \(low, high\)"),
        ({"reinforcement": (1, 2, 3)}, "can also be a pair"),
        ({"reinforcement": float("nan")}, "not nan"),
        ({"reinforcement": True}, "not True"),
        ({"terrain": 0.6}, "terrain must be a number from 0 to 0.5"),
        ({"terrain": 0.2, "map": "last_stand"}, "Type the terrain into that map"),
        ({"size": (1, 8)}, "the rows of size"),
        ({"size": "8x101"}, "the columns of size"),
        ({"size": (8, 6), "map": "last_stand"}, "size cannot be 8x6"),
        ({"fog": "dark"}, "can also be 'blind'"),
    ],
)
def test_an_option_out_of_range_is_refused_with_the_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        gw.Game(**options)


@pytest.mark.parametrize("advance", [True, False])
@pytest.mark.parametrize(("tiebreak", "winner"), [(None, None), ("territory", 1)])
def test_a_game_in_which_nobody_can_ever_move_ends_at_once(advance, tiebreak, winner):
    rules = {"attacker_break": 0, "defender_break": 0, "max_rounds": 10**6, "tiebreak": tiebreak}
    game = drawn("o. o2 [x2] \n o. o. x.", **rules)
    game.move(gw.Direction.LEFT, advance=advance)
    assert (game.over, game.winner, game.round, game.units.any()) == (True, winner, 1, False)


def test_a_game_without_units_goes_on_while_a_cell_is_supplied():
    game = drawn("o. o2 [x2] \n o. o. o.", attacker_break=0, defender_break=0)
    game.move(gw.Direction.LEFT)
    assert (game.over, game.round) == (False, 2)


def test_a_cell_outside_a_rectangle_cannot_be_activated():
    games = gw.GameBatch(1, size=(2, 9))
    games.step([0], advance=False)
    with pytest.raises(ValueError, match="row at index 0 must be a whole number from -1 to 1"):
        games.activate([(8, 0)])
