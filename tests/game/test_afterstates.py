import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import gridwar_env as gw
from tests.boards import drawn, future, mid_game, random_legal, snapshot

HOLD, UP, RIGHT, DOWN, LEFT = range(5)
FRACTIONS = (0.3, 1.0)

RULES = st.fixed_dictionaries(
    {
        "size": st.integers(2, 9),
        "max_rounds": st.integers(1, 6),
        "tiebreak": st.sampled_from([None, "territory"]),
        "fog": st.sampled_from([None, 1]),
        "map": st.sampled_from([None, "train"]),
    }
)


def choose_the_cells_of(truth, game):
    """Activate by hand what `truth` skipped, round by round, and then its active cell."""
    while game.player is None and not game.over:
        is_due = game.pending & (game.units == 0)
        if game.round == truth.round and not truth.over:
            is_due &= ~truth.pending
        game.activate(tuple(np.argwhere(is_due)[0]) if is_due.any() else truth.active)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(RULES, st.integers(0, 2**63))
def test_every_way_to_play_gives_the_same_games(rules, seed):
    whole, halves = gw.GameBatch(3, seed, **rules), gw.GameBatch(3, seed, **rules)
    plain, stepped, by_hand = ([gw.Game(seed=seed + i, **rules) for i in range(3)] for _ in "abc")
    generator = np.random.default_rng(seed)
    while not whole.over.all():
        observations, masks = whole.observe("local", FRACTIONS)
        actions = random_legal(masks, generator)
        for number, game in enumerate(plain):
            assert (gw.observe(game, "local", FRACTIONS)[0] == observations[number]).all()
            if not game.over:
                move = gw.to_move(game, actions[number], FRACTIONS)
                game.move(*move)
                stepped[number].move(*move, advance=False)
                by_hand[number].move(*move, advance=False)
        whole.step(actions, FRACTIONS)
        halves.step(actions, FRACTIONS, advance=False)
        assert list(map(snapshot, halves)) == list(map(snapshot, stepped))
        halves.activate()
        for number, game in enumerate(plain):
            stepped[number].activate()
            choose_the_cells_of(game, by_hand[number])
            by_hand[number].activate()
            others = whole[number], halves[number], stepped[number], by_hand[number]
            assert [snapshot(each) for each in others] == [snapshot(game)] * 4


def test_an_afterstate_has_no_mover_and_refuses_a_move():
    game = drawn("[x3] o1 \n x. o.")
    game.move(RIGHT, advance=False)
    assert (game.active, game.player, game.legal_directions()) == (None, None, [])
    assert game.owner[0, 1] == 0
    assert "afterstate" in repr(game)
    assert game._repr_png_()
    before = snapshot(game)
    for refused in (
        lambda: game.move(HOLD),
        lambda: gw.to_move(game, 0),
        lambda: gw.make_agent("greedy").act(game),
        lambda: gw.make_agent("ppo").act(game),
        lambda: gw.Replay(game, []),
    ):
        with pytest.raises(ValueError, match=r"waits for chance.*activate"):
            refused()
    assert snapshot(game) == before
    observation, mask = gw.observe(game, "board")
    assert (observation[5].any(), mask.tolist()) == (False, [1, 0, 0, 0, 0])


def test_a_move_that_ends_the_round_stops_after_the_reinforcement():
    game = drawn("[x3] o1 \n x. o.", last=True)
    game.move(HOLD, advance=False)
    assert (game.round, game.units.tolist()) == (2, [[4, 2], [1, 1]])
    assert game.pending.all()


def test_a_game_that_ends_in_an_afterstate_has_no_mover():
    game = drawn("[x3] o1 \n x. o.", last=True, max_rounds=1)
    game.move(HOLD, advance=False)
    assert (game.over, game.player) == (True, None)
    with pytest.raises(ValueError, match="over"):
        game.activate((0, 0))


def test_an_empty_cell_is_skipped_and_the_game_waits_again():
    game = drawn("[x3] o1* \n x.* o.")
    game.move(HOLD, advance=False)
    game.activate((1, 0))
    assert (game.player, game.pending.sum()) == (None, 1)
    game.activate((0, 1))
    assert (game.player, game.active) == (1, (0, 1))


def test_after_a_chosen_cell_the_others_keep_their_order():
    game = gw.Game(4, seed=3)
    order = future(game, 16)
    game.move(HOLD, advance=False)
    game.activate(order[5])
    assert future(game, 15) == [order[5], *order[1:5], *order[6:]]


def test_every_pending_cell_is_as_likely_to_come_next():
    game = gw.Game(3, seed=0)
    game.move(HOLD, advance=False)
    worlds = gw.GameBatch.of([game])[[0] * 8000].determinize(0)
    worlds.activate()
    cells, counts = np.unique(worlds.active, axis=0, return_counts=True)
    assert cells.tolist() == np.argwhere(game.pending).tolist()
    assert counts == pytest.approx([1000] * 8, rel=0.1)


@pytest.mark.parametrize(
    ("cell", "message"),
    [((0, 0), "not pending"), ((2, 0), "row must"), ((-1, -1), "row must"), (3, "pair")],
)
def test_a_wrong_cell_is_refused(cell, message):
    game = drawn("[x3] o1 \n x. o.")
    game.move(HOLD, advance=False)
    before = snapshot(game)
    with pytest.raises(ValueError, match=message):
        game.activate(cell)
    assert snapshot(game) == before


def test_no_cell_is_activated_while_a_move_is_due():
    game = mid_game()
    with pytest.raises(ValueError, match="waits for a move"):
        game.activate(tuple(np.argwhere(game.pending)[0]))
