"""The option `epsilon`."""

import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.agents.load import load
from gridwar_env.agents.registry import BUILT_INS


@pytest.mark.parametrize("name", BUILT_INS)
def test_every_built_in_takes_it_and_makes_only_legal_moves(name):
    result = gw.match(f"{name}:epsilon=0.5", "hold", games=2, size=3, max_rounds=3, terrain=0.3)
    assert (result.masked_moves, result.forfeits) == ((0, 0), {})
    assert result.versions[0].endswith("epsilon=0.5")
    assert load(f"{name}:epsilon=0").version == load(name).version


@pytest.mark.parametrize("name", ["hold", "champion"])
def test_that_share_of_the_moves_are_uniform_over_the_legal_ones(name):
    games, ids = gw.GameBatch(1, seed=0)[[0] * 20_000], np.arange(20_000)
    plain, noisy = (
        gw.make_agent(each).act_batch(games, ids) for each in (name, f"{name}:epsilon=0.3")
    )
    mask = games.action_mask()[0]
    expected = 0.3 * mask / mask.sum() + 0.7 * (np.arange(5) == plain[0])
    assert np.bincount(noisy, minlength=5) / len(games) == pytest.approx(expected, abs=0.01)


def test_a_seed_fixes_the_noise_and_looking_draws_none():
    first, second = (gw.make_agent("greedy:epsilon=0.5", 3) for _ in range(2))
    game = gw.Game(seed=0, size=4, max_rounds=5, fog=1)
    while not game.over:
        scores, move = first.explain(game), first.act(game)
        assert (move, scores[move.direction]) == (second.act(game), 1)
        game.move(*move)


@pytest.mark.parametrize("value", ["2", "-0.1", "some", "true"])
def test_a_bad_share_is_refused(value):
    with pytest.raises(ValueError, match="epsilon must be a number from 0 to 1"):
        gw.make_agent(f"greedy:epsilon={value}")


def test_it_is_refused_where_only_the_network_is_used(tmp_path):
    with pytest.raises(ValueError, match="epsilon does nothing"):
        gw.load_policy("champion:epsilon=0.5")
    with pytest.raises(ValueError, match="epsilon does nothing"):
        gw.train(tmp_path / "run", start_from="champion-v1:epsilon=0.5")
