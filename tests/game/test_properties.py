import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridwar_env as gw
from gridwar_env.game.games import cells_of, grids_of, headers_of
from tests.reference import Reference

MOVES = st.lists(st.tuples(st.integers(0, 59), st.sampled_from([1.0, 1.0, 0.5, 1e-3])), max_size=80)


def scattered(size, seed):
    """Owners at random, which makes long chains, pockets and cuts."""
    generator = np.random.default_rng(seed)
    owner = generator.integers(2, size=(size, size))
    units = generator.choice([0, 0, 1, 3, 4, 5, 40.5], (size, size))
    owner[0, 0], owner[-1, -1], units[0, 0] = 0, 1, 2
    return gw.Game.from_position(owner, units, (0, 0), seed=seed, max_rounds=4)


def assert_bookkeeping_is_true(game):
    """What the kernels keep up to date move by move equals a count from scratch."""
    owner, header = game.owner, headers_of(game)[0]
    reference = Reference(game.terrain.tolist(), 0, game.rules)
    reference.owner = dict(np.ndenumerate(owner))
    assert {tuple(cell) for cell in np.argwhere(game.supplied)} == reference.supplied()
    assert header.pending == game.pending.sum()
    assert not cells_of(game)["link"].any()
    for player in (0, 1):
        own = owner == player
        assert header.owned[player] == own.sum()
        assert header.supplied[player] == game.supplied[own].sum()
        assert header.units[player] == pytest.approx(game.units[own].sum(), abs=1e-9)
        if not game.over:
            steps = abs(np.argwhere(own)[:, None] - np.argwhere(~own)).sum(axis=2).min(axis=1)
            assert (grids_of(game, "front_distance")[0][own] == steps).all()


@given(st.integers(2, 9), st.integers(0, 2**32), MOVES)
def test_the_invariants_hold_after_every_move(size, seed, moves):
    game = scattered(size, seed)
    assert_bookkeeping_is_true(game)
    for choice, fraction in moves:
        if game.over:
            break
        before, legal = game.copy(), game.legal_directions()
        game.move(legal[choice % len(legal)], fraction)

        assert_bookkeeping_is_true(game)
        assert (game.units >= 0).all()
        assert (game.owner != before.owner).sum() <= 1
        assert game.owner[before.active] == before.player
        assert game.round <= game.max_rounds
        if game.round == before.round:
            assert game.units.sum() <= before.units.sum() + 1e-9
            assert not (game.pending & ~before.pending).any()
        if not game.over:
            assert game.units[game.active] > 0
            assert game.owner[game.active] == game.player
            assert not game.pending[game.active]
