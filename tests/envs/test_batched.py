import dataclasses
import multiprocessing
import os
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.game.games import headers_of
from tests.boards import random_legal


def test_each_env_id_plays_the_games_that_an_env_plays_alone():
    options = {"size": 3, "max_rounds": 4, "reward": "shaped"}
    batch, envs = gw.BatchEnv(5, **options), [gw.env(**options) for _ in range(5)]
    step, generator, finished = batch.reset(seed=10), np.random.default_rng(0), 0
    for env_id, env in enumerate(envs):
        env.reset(seed=10 + env_id)
    for _ in range(120):
        actions = generator.integers(5, size=5)
        masks, step = step.action_mask, batch.step(actions)
        finals = iter(step.final_observation)
        for env_id, env in enumerate(envs):
            env.step(actions[env_id])
            assert step.illegal[env_id] == (not masks[env_id, actions[env_id]])
            assert step.rewards[env_id] == pytest.approx(list(env.rewards.values()))
            assert step.terminated[env_id] == env.game.over
            if env.game.over:
                last_seen = [env.observe(agent)["observation"] for agent in env.possible_agents]
                assert (next(finals) == last_seen).all()
                assert step.winner[env_id] == (-1 if env.game.winner is None else env.game.winner)
                finished += 1
                env.reset(seed=int(headers_of(batch.games)["seed"][env_id]))
            assert step.player[env_id] == env.game.player
            assert (step.observation[env_id] == env.last()[0]["observation"]).all()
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


@pytest.mark.parametrize("observation", ["board", "local"])
@pytest.mark.parametrize("threads", [2, 3, 100])
def test_an_env_with_threads_plays_the_same_games(observation, threads):
    options = {"max_rounds": 2, "observation": observation, "reward": "shaped"}
    alone, shared = gw.BatchEnv(37, **options), gw.BatchEnv(37, threads=threads, **options)
    alone.reset(seed=0)
    shared.reset(seed=0)
    finished = 0
    for actions in np.random.default_rng(0).integers(5, size=(150, 37)):
        step = alone.step(actions)
        np.testing.assert_equal(vars(shared.step(actions)), vars(step))
        finished += step.terminated.sum()
    assert finished >= 37


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.filterwarnings("ignore:.*JAX is multithreaded:RuntimeWarning")  # the child uses no JAX
@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
def test_threads_work_in_a_forked_child():
    env = gw.BatchEnv(4, threads=2)
    env.reset(seed=0)
    env.step([0] * 4)
    child = multiprocessing.get_context("fork").Process(target=env.step, args=([0] * 4,))
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [({"threads": 0}, "threads must be"), ({"thread": 2}, "Did you mean 'threads'")],
)
def test_bad_threads_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        gw.BatchEnv(2, **options)


@pytest.mark.parametrize("options", [{}, {"fog": 1}, {"observation": "local"}])
def test_a_batch_shows_what_one_game_shows(options):
    batch, env = gw.BatchEnv(1, **options), gw.env(**options)
    batch.reset(seed=3)
    env.reset(seed=3)
    for action in np.random.default_rng(0).integers(5, size=400):
        env.step(action)
        assert (batch.step([action]).observation[0] == env.last()[0]["observation"]).all()


def test_memory_is_reused_only_when_nothing_refers_to_it():
    env = gw.BatchEnv(3)
    env.reset(seed=0)
    view = env.step([1] * 3).observation[1, 4].T[::2]
    buffer = memoryview(env.step([2] * 3).observation)
    expected = view.copy(), buffer.tobytes()
    places = {env.step([3] * 3).observation.ctypes.data for _ in range(20)}
    assert len(places) == 1
    assert (view == expected[0]).all()
    assert buffer.tobytes() == expected[1]


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (2100, {"fog": 1}),
        (4600, {"observation": "local"}),
        (15_000, {"size": 3, "observation": "board"}),
        (14, {"size": 100}),
    ],
)
def test_a_batch_that_outgrows_the_cache_plays_the_same_games(count, options):
    large, small = gw.BatchEnv(count, threads=3, **options), gw.BatchEnv(5, **options)
    large.reset(seed=0)
    small.reset(seed=count - 5)
    large = pickle.loads(pickle.dumps(large))
    assert len(large._simulator._stepper._drafts[0])
    for actions in np.random.default_rng(0).integers(5, size=(10, count)):
        assert (large.step(actions).observation[-5:] == small.step(actions[-5:]).observation).all()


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
        (None, "in env 2 is masked"),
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
