import random

import numpy as np
import pytest

import gridwar_env as gw
from tests.reference import Reference


def cells_of(grid):
    return {(row, col) for row, col in np.argwhere(grid).tolist()}


def assert_agree(game, reference):
    assert game.owner.ravel().tolist() == list(reference.owner.values())
    assert np.allclose(game.units.ravel(), list(reference.units.values()), rtol=1e-9, atol=0)
    assert cells_of(game.supplied) == reference.supplied()
    assert cells_of(game.pending) == set(reference.queue)
    assert (game.round, game.active) == (reference.round, reference.active)
    assert (game.over, game.winner) == (reference.over, reference.winner)


@pytest.mark.parametrize(
    ("size", "games", "max_rounds"),
    [(2, 40, 20), (3, 30, 20), (4, 12, 20), (5, 8, 20), (8, 4, 25), (9, 2, 15), (16, 1, 6)],
)
def test_the_kernels_agree_with_the_reference_at_every_activation(size, games, max_rounds):
    for seed in range(games):
        tiebreak = "territory" if seed % 2 else None
        game = gw.Game(size, seed, max_rounds, tiebreak)
        reference = Reference(size, seed, max_rounds, tiebreak)
        chance, agent = random.Random(seed), gw.make_agent("greedy", seed)
        while not game.over:
            assert_agree(game, reference)
            move = agent.act(game)
            if chance.random() < 0.5:
                fraction = chance.choice([1.0, 0.5, chance.uniform(0.01, 1)])
                move = chance.choice(game.legal_directions()), fraction
            game.move(*move)
            reference.move(*move)
        assert_agree(game, reference)


@pytest.mark.parametrize("size", [99, 100])
def test_the_largest_boards_start_as_the_reference_does(size):
    assert_agree(gw.Game(size, seed=2**64 - 1), Reference(size, 2**64 - 1))
