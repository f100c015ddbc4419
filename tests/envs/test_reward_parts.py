import gymnasium
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.sb3 import GridWarVecEnv

WEIGHTS = {"outcome": 2, "lead": 3, "units": 0.1, "cells": -0.5, "supply": 0.25}
OPTIONS = {"size": 3, "max_rounds": 8, "reward": WEIGHTS, "reward_parts": True}


def weighted(info):
    return sum(weight * info[f"reward_{name}"] for name, weight in WEIGHTS.items())


def differences(game):
    sign = 1 - 2 * game.owner
    outcome = 0 if game.winner is None else 1 - 2 * game.winner
    return np.array([outcome, (sign * game.units).sum(), sign.sum(), (sign * game.supplied).sum()])


def test_the_parts_add_up_to_the_change_in_the_position():
    env, chance = gw.env(**OPTIONS), np.random.default_rng(0)
    env.reset(seed=1)
    start, totals = differences(env.game), dict.fromkeys(env.agents, 0)
    for agent in env.agent_iter():
        _, reward, ended, _, info = env.last()
        assert reward == pytest.approx(weighted(info))
        names = ("outcome", "units", "cells", "supply")
        totals[agent] += np.array([info[f"reward_{name}"] for name in names])
        env.step(None if ended else chance.integers(5))
    assert totals["player_0"] == pytest.approx(differences(env.game) - start)
    assert totals["player_1"] == pytest.approx(-totals["player_0"])
    assert np.count_nonzero(totals["player_0"]) >= 3


def test_in_every_batched_env_the_reward_is_the_weighted_parts():
    batch, sb3 = gw.BatchEnv(4, **OPTIONS), GridWarVecEnv(4, **OPTIONS)
    vector, parallel = gymnasium.make_vec("GridWar-v0", 4, **OPTIONS), gw.parallel_env(**OPTIONS)
    sb3.seed(0)
    sb3.reset()
    for env in (batch, vector):
        env.reset(seed=0)
    for actions in np.random.default_rng(0).integers(5, size=(150, 4)):
        step = batch.step(actions)
        assert step.rewards == pytest.approx(
            sum(WEIGHTS[n] * p for n, p in step.reward_parts.items())
        )
        _, rewards, *_, info = vector.step(actions)
        assert rewards == pytest.approx(weighted(info))
        _, rewards, _, infos = sb3.step(actions)
        assert rewards == pytest.approx(list(map(weighted, infos)), abs=1e-5)
    parallel.reset(seed=0)
    _, rewards, *_, infos = parallel.step({"player_0": [2] * 9, "player_1": [0] * 9})
    assert rewards["player_1"] == pytest.approx(weighted(infos["player_1"])) != 0


def test_under_fog_the_units_are_left_out():
    step = gw.BatchEnv(1, fog=1, reward_parts=True).reset()
    assert list(step.reward_parts) == ["outcome", "lead", "cells", "supply"]
    with pytest.raises(ValueError, match="under fog a reward has no part 'units'"):
        gw.env(fog=1, reward=WEIGHTS)


@pytest.mark.parametrize(
    ("reward", "cause"),
    [({"cell": 1}, "Did you mean 'cells'?"), ({"cells": float("nan")}, "the weight of cells")],
)
def test_bad_weights_are_refused(reward, cause):
    with pytest.raises(ValueError, match=cause):
        gw.env(reward=reward)
