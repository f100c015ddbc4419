import numpy as np
import pytest
from gridwar_env.evaluation.pairs import pair_seeds

from gridwar_env.core.streams import MATCH, SELECTION, TRAINING, derive_seeds
from gridwar_env.evaluation.statistics import wilson_interval


def test_wilsons_interval_has_its_textbook_values():
    assert wilson_interval(0.695, 200) == pytest.approx((0.628, 0.755), abs=5e-4)
    assert wilson_interval(1, 10) == pytest.approx((0.7225, 1), abs=5e-5)


def test_swapping_the_agents_swaps_the_result():
    forth, back = (
        gw.match(*pair, games=100, size=4) for pair in [("rush", "random"), ("random", "rush")]
    )
    assert (forth.wins, forth.draws, forth.losses) == (back.losses, back.draws, back.wins)
    assert forth.wins + forth.draws + forth.losses == sum(forth.endings.values()) == 100


def test_an_agent_scores_exactly_half_against_itself():
    result = gw.match("greedy", "greedy", games=50)
    assert (result.score, result.contrast) == (0.5, 0)


def test_neighbouring_seeds_and_different_purposes_share_no_game():
    streams = [pair_seeds(seed, why, 5000) for seed in (0, 1) for why in (MATCH, SELECTION)]
    slots = np.arange(5000, dtype=np.uint64)
    streams += [derive_seeds(seed, TRAINING, 0) + slots for seed in (0, 1)]
    assert len(np.unique(streams)) == 6 * 5000
