import random

import numpy as np
import pytest

import gridwar_env as gw
from tests.reference import Reference


def cells_of(grid):
    return {(row, col) for row, col in np.argwhere(grid).tolist()}


def assert_agree(game, reference):
    assert game.owner[is_open := game.terrain != 1].tolist() == list(reference.owner.values())
    assert (game.owner[~is_open] == -1).all()
    assert not game.units[~is_open].any()
    assert np.allclose(game.units[is_open], list(reference.units.values()), rtol=1e-9, atol=0)
    assert cells_of(game.supplied) == reference.supplied()
    assert cells_of(game.pending) == set(reference.queue)
    assert (game.round, game.active) == (reference.round, reference.active)
    assert (game.over, game.winner) == (reference.over, reference.winner)
    assert game.over or game.legal_directions() == reference.legal_directions()


def play_beside_the_reference(game, seed):
    reference = Reference(game.terrain.tolist(), seed, game.rules)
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


@pytest.mark.parametrize(
    ("size", "games", "max_rounds"),
    [(2, 40, 20), (3, 30, 20), (4, 12, 20), (5, 8, 20), (8, 4, 25), (9, 2, 15), (16, 1, 6)],
)
def test_the_kernels_agree_with_the_reference_at_every_activation(size, games, max_rounds):
    for seed in range(games):
        tiebreak = "territory" if seed % 2 else None
        play_beside_the_reference(gw.Game(size, seed, max_rounds, tiebreak), seed)


@pytest.mark.parametrize("seed", range(40))
def test_they_agree_on_random_options_shapes_and_terrain(seed):
    chance = random.Random(seed)
    game = gw.Game(
        (chance.randint(2, 7), chance.randint(2, 9)),
        seed,
        max_rounds=12,
        tiebreak=chance.choice([None, "territory"]),
        terrain=chance.choice([0, 0.2, 0.5]),
        attacker_break=chance.choice([0, 0.8, (0, 0.99)]),
        defender_break=chance.choice([0, 0.6, (0, 0.99)]),
        defender_strength=chance.choice([1, (0.01, 1), (1, 4), 100]),
        reinforcement=chance.choice([1, (0.01, 1), (1, 100)]),
    )
    play_beside_the_reference(game, seed)


@pytest.mark.parametrize("size", [99, 100, (2, 100), (99, 3)])
@pytest.mark.parametrize("terrain", [0, 0.5])
def test_the_largest_boards_start_as_the_reference_does(size, terrain):
    game = gw.Game(size, seed=2**64 - 1, terrain=terrain)
    assert_agree(game, Reference(game.terrain.tolist(), 2**64 - 1, game.rules))
