from collections import Counter

import numpy as np
import pytest

import gridwar_env as gw
from tests.boards import drawn, future

HOLD, UP, RIGHT, DOWN, LEFT = gw.Direction


def test_an_odd_board_splits_its_middle_column_and_draws_the_centre():
    owners = np.array([gw.Game(5, seed).owner for seed in range(400)])
    assert (owners[:, :, :2] == 0).all()
    assert (owners[:, :2, 2] == 0).all()
    assert (owners[:, 3:, 2] == 1).all()
    assert owners[:, 2, 2].mean() == pytest.approx(0.5, abs=0.08)


def test_a_capture_cuts_supply_at_once_and_the_cut_cells_gain_nothing():
    game = drawn(
        """
        x.  x.   x1  o.
        o1  [o2] o.  o.
        x.  x.   x.  o.
        x.  x.   x.  o.
        """,
        last=True,
    )
    game.move(UP)
    assert game.round == 2
    assert game.supplied[0].tolist() == [True, True, False, True]
    assert game.units[0].tolist() == [1, 3, 1, 1]


def test_a_cell_on_the_enemys_home_edge_is_no_source_of_supply():
    game = drawn("o1 [x1] \n o. x.")
    assert not game.supplied.any()


def test_retreating_units_are_shared_among_the_defenders_neighbours():
    game = drawn(
        """
        x1*  o1  o.
        [x9] o5  o.
        x.   o.  o.
        """
    )
    game.move(RIGHT)
    assert game.units == pytest.approx(np.array([[1, 2, 0], [0, 65**0.5, 1], [0, 1, 0]]))
    assert game.owner[1].tolist() == [0, 0, 1]


def test_a_failed_fractional_attack_returns_to_the_units_left_behind():
    game = drawn("[x10] o5 \n x1* o.")
    game.move(RIGHT, 0.5)
    assert game.units[0].tolist() == pytest.approx([9, 4])


def test_a_stack_that_lands_on_a_pending_cell_moves_again():
    game = drawn("[x3] o.* \n x. o.")
    game.move(RIGHT)
    assert (game.round, game.active, game.player) == (1, (0, 1), 0)


def test_a_player_who_owns_every_cell_wins_at_once():
    game = drawn("[x3] o1 \n x1 x1")
    game.move(RIGHT)
    assert (game.over, game.winner, game.round, game.legal_directions()) == (True, 0, 1, [])


@pytest.mark.parametrize(("tiebreak", "winner"), [(None, None), ("territory", 1)])
def test_the_round_limit_is_a_draw_unless_territory_decides(tiebreak, winner):
    game = drawn("[x3] o1 \n o1 o1", last=True, round=7, max_rounds=7, tiebreak=tiebreak)
    game.move(HOLD)
    assert (game.over, game.winner, game.round) == (True, winner, 7)


def test_the_order_does_not_depend_on_the_play():
    held, played, agent = gw.Game(6, 3), gw.Game(6, 3), gw.make_agent("random")
    while held.round < 3:
        held.move(HOLD)
    while played.round < 3:
        played.move(*agent.act(played))
    order = [cell for cell in future(held, 36) if played.units[cell]]
    assert future(played, len(order)) == order


def test_every_order_is_equally_likely():
    counts = Counter(tuple(future(gw.Game(2, seed), 4)) for seed in range(2400))
    assert len(counts) == 24
    assert sum((count - 100) ** 2 / 100 for count in counts.values()) < 50  # χ², p = 0.001
