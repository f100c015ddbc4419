import dataclasses
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gridwar_env as gw
from tests.boards import random_legal


def test_each_slot_plays_the_games_that_an_env_plays_alone():
    options = {"size": 3, "max_rounds": 4, "reward": "shaped"}
    batch, envs = gw.BatchEnv(5, **options), [gw.env(**options) for _ in range(5)]
    step, generator, finished = batch.reset(seed=10), np.random.default_rng(0), 0
    for slot, env in enumerate(envs):
        env.reset(seed=10 + slot)
    for _ in range(120):
        actions = generator.integers(5, size=5)
        masks, step = step.action_mask, batch.step(actions)
        finals = iter(step.final_observation)
        for slot, env in enumerate(envs):
            env.step(actions[slot])
            assert step.illegal[slot] == (not masks[slot, actions[slot]])
            assert step.rewards[slot] == pytest.approx(list(env.rewards.values()))
            assert step.terminated[slot] == env.game.over
            if env.game.over:
                last_seen = [env.observe(agent)["observation"] for agent in env.possible_agents]
                assert (next(finals) == last_seen).all()
                assert step.winner[slot] == (-1 if env.game.winner is None else env.game.winner)
                finished += 1
                env.reset()
            assert step.player[slot] == env.game.player
            assert (step.observation[slot] == env.last()[0]["observation"]).all()
    assert finished >= 15


def test_threads_do_not_change_the_games():
    def play(_):
        env, generator = gw.BatchEnv(64, observation="local"), np.random.default_rng(0)
        step = env.reset(seed=0)
        for _ in range(200):
            step = env.step(random_legal(step.action_mask, generator))
        return step.observation.tobytes()

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(play, range(4))) == {play(None)}


def test_the_step_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        gw.BatchEnv(1).reset(seed=0).player = None


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        ([0, 0, 5], "the action at index 2 must be a whole number from 0 to 4, not 5"),
        ([0, -1, 0], "index 1"),
        ([0, 0], "expected 3 actions"),
        ([0.0, 0.0, 0.0], "whole numbers"),
        ([0, [0], 0], "expected 3 actions"),
        (None, "in slot 2 is masked"),
    ],
)
def test_a_batch_with_one_bad_action_is_not_half_applied(actions, message):
    env, untouched = (gw.BatchEnv(3, size=2, strict=True) for _ in range(2))
    untouched.reset(seed=0)
    masks = env.reset(seed=0).action_mask
    with pytest.raises(ValueError, match=message):
        env.step(actions or [0, 0, masks[2].argmin()])
    assert (env.step([0] * 3).observation == untouched.step([0] * 3).observation).all()


@pytest.mark.parametrize("count", [0, -1, 2.0, 10**9])
def test_a_bad_number_of_games_is_refused(count):
    with pytest.raises(ValueError, match="num_envs must be"):
        gw.BatchEnv(count)
