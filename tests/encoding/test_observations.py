import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.encoding import local
from gridwar_env.encoding import planes as board
from tests.boards import drawn, mid_game, mirrored, rebuilt, snapshot

HOLD, UP, RIGHT, DOWN, LEFT = gw.Direction
KINDS = pytest.mark.parametrize("kind", ["planes", "board", "local-v1", "local"])
GAMES = [(seed, 40 + 13 * seed, size) for size in (3, 8, 9, 21) for seed in range(10)]


@KINDS
def test_mirrored_positions_look_the_same_to_their_movers(kind):
    for game in (mid_game(*each) for each in GAMES):
        (seen, mask), (other, other_mask) = gw.observe(game, kind), gw.observe(mirrored(game), kind)
        np.testing.assert_allclose(seen, other, atol=1e-6)
        assert (mask == other_mask).all()


@KINDS
def test_observing_shows_nothing_hidden_and_changes_nothing(kind):
    for game in (mid_game(*each) for each in GAMES):
        before = snapshot(game)
        seen = gw.observe(game, kind)[0]
        np.testing.assert_allclose(seen, gw.observe(rebuilt(game, 77), kind)[0], atol=1e-6)
        assert snapshot(game) == before


def test_the_planes_hold_the_whole_public_state():
    for game in (mid_game(*each) for each in GAMES):
        planes = gw.observe(game, "board")[0][:, :, :: 1 - 2 * game.player]
        own = game.owner == game.player
        assert (planes[board.OWN] == own).all()
        np.testing.assert_allclose(4 * planes[board.OWN_UNITS] ** 2, game.units * own, rtol=1e-5)
        np.testing.assert_allclose(4 * planes[board.ENEMY_UNITS] ** 2, game.units * ~own, rtol=1e-5)
        assert (planes[board.SUPPLIED] == game.supplied).all()
        assert (planes[board.PENDING] == game.pending).all()
        assert np.argwhere(planes[board.ACTIVE]).tolist() == [list(game.active)]
        assert planes[board.VISIBLE].all()
        np.testing.assert_allclose(planes[board.ROUND], game.round / 100)


def test_the_local_vector_has_one_length_at_every_size():
    assert {gw.observe(gw.Game(size, 0), "local")[0].shape for size in (2, 8, 100)} == {(232,)}


def test_the_local_vector_tells_what_each_move_would_do():
    game = drawn(
        """
        x.  x9    o.
        x1  [o4]  o.
        x.  o.    o.
        """
    )
    vector = gw.observe(game, "local")[0]
    moves = vector[local.MOVES_START : local.SUMMARY_START].reshape(5, -1)
    assert moves[:, local.ATTACKS].tolist() == [0, 1, 1, 0, 0]  # player 1's RIGHT is the left
    assert moves[:, local.CAPTURES].tolist() == [0, 0, 1, 0, 0]
    assert moves[UP, local.GAIN] < 0 < moves[RIGHT, local.GAIN]
    window = vector[: local.MOVES_START].reshape(25, -1)
    assert window[12, local.OWN_UNITS] == 1
    assert window[13, local.ENEMY_UNITS] == 0.5
    assert window[:, [local.OWN, local.ENEMY]].sum() == 9


def test_actions_are_in_the_movers_frame_and_a_masked_one_holds():
    game = drawn("x1 [o1] \n x. o.")
    assert gw.observe(game, fractions=(1.0, 0.5))[1].tolist() == [1, 0, 1, 1, 0, 0, 1, 1, 0]
    moves = [gw.to_move(game, action, (1.0, 0.5)) for action in (0, 1, 2, 3, 4, 6)]
    assert moves == [(HOLD, 1), (HOLD, 1), (LEFT, 1), (DOWN, 1), (HOLD, 1), (LEFT, 0.5)]
    with pytest.raises(ValueError, match="action must be a whole number from 0 to 4, not 5"):
        gw.to_move(game, 5)
