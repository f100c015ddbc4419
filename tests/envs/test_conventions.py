"""What Gymnasium's, PettingZoo's and stable-baselines3's own envs do, and their users rely on."""

import copy
import pickle
from functools import partial
from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from stable_baselines3.common import vec_env
from stable_baselines3.common.evaluation import evaluate_policy

import gridwar_env as gw
from gridwar_env.sb3 import GridWarVecEnv
from tests.envs.followers import followers

V0, V1 = ["GridWar-v0", "GridWarLocal-v0"], ["GridWar-v1", "GridWarLocal-v1"]
SMALL = {"size": 3, "max_rounds": 3}
make = partial(gymnasium.make, **SMALL)
make_vec = partial(gymnasium.make_vec, num_envs=3, **SMALL)
each_maker = pytest.mark.parametrize("maker", [make, make_vec], ids=["single", "vector"])


def play(env, steps=30):
    """All that the env returns for fixed actions, through the ends of its episodes."""
    env.action_space.seed(0)
    results = []
    for _ in range(steps):
        results.append(env.step(env.action_space.sample()))
        ended = results[-1][2] | results[-1][3]
        if isinstance(env, gymnasium.Env):
            results += [env.reset()] if ended else []
        elif env.metadata["autoreset_mode"] == AutoresetMode.DISABLED and ended.any():
            results.append(env.reset(options={"reset_mask": ended}))
    return results


def episodes(env, seed=None):
    return [env.reset(seed=seed), *play(env)]


def same(first, second):
    return data_equivalence(first, second, exact=True)


def native_and_sync(env_id, mode, **options):
    native = make_vec(env_id, autoreset_mode=mode, **options)
    makers = followers(native, partial(make, env_id, **options))
    return native, gymnasium.vector.SyncVectorEnv(makers, autoreset_mode=mode)


@pytest.mark.parametrize("env_id", V0 + V1)
@each_maker
def test_an_unknown_option_is_the_error_that_torchrl_looks_for(maker, env_id):
    with pytest.raises(TypeError, match="unexpected keyword argument 'frameskip'") as caught:
        maker(env_id, frameskip=1)
    assert isinstance(caught.value, ValueError)


@pytest.mark.parametrize("env_id", V1)
@pytest.mark.parametrize("options", [{}, {"max_rounds": 1}, {"fog": 1}], ids=str)
def test_rescaling_spreads_the_observations_out(env_id, options):
    env = wrappers.RescaleObservation(make(env_id, **options), np.float32(0), np.float32(1))
    seen = np.array([result[0] for result in episodes(env, 0)])
    assert -1e-6 <= seen.min() <= seen.max() <= 1 + 1e-6
    spreads = np.ptp(seen, axis=0)
    assert spreads.max() > 0.99
    assert spreads[spreads > 0].min() > 1e-3


@pytest.mark.parametrize("env_id", V0 + V1)
def test_the_vector_env_truncates(env_id):
    env = make_vec(env_id, max_episode_steps=3, max_rounds=50)
    env.reset(seed=0)
    truncated = [env.step(np.zeros(3, int))[3].tolist() for _ in range(8)]
    assert truncated == [[step in (2, 6)] * 3 for step in range(8)]


@pytest.mark.parametrize("limit", [0, -2, 1.5, "3"])
def test_a_bad_step_limit_is_refused(limit):
    with pytest.raises(ValueError, match="max_episode_steps"):
        make_vec("GridWar-v1", max_episode_steps=limit)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [None, 7])
@pytest.mark.parametrize(
    ("env_id", "seed"),
    [("GridWar-v0", 5), ("GridWar-v1", 5), ("GridWarLocal-v1", [9, 2**100, 4])],
)
def test_the_vector_env_plays_the_games_of_the_sync_one(env_id, seed, limit, mode):
    options = {"max_episode_steps": limit, "opponent": ["greedy", "random"], "reward_parts": True}
    ours, theirs = (episodes(env, seed) for env in native_and_sync(env_id, mode, **options))
    np.testing.assert_equal(_without_boxes(ours), _without_boxes(theirs))
    assert np.sum([each[2] | each[3] for each in ours if len(each) == 5], axis=0).min() >= 2


def _without_boxes(value):
    """NumPy cannot compare the arrays of arrays in `final_obs`."""
    if isinstance(value, dict):
        return {key: _without_boxes(each) for key, each in value.items()}
    if isinstance(value, list | tuple) or getattr(value, "dtype", None) == np.dtype(object):
        return [_without_boxes(each) for each in value]
    return value


@pytest.mark.parametrize("mode", AutoresetMode)
def test_truncated_games_are_saved_as_the_sync_env_saves_them(mode, tmp_path):
    saved, folders = [], (tmp_path / "native", tmp_path / "sync")
    native = make_vec("GridWar-v1", autoreset_mode=mode, max_episode_steps=7, replays=folders[0])
    makers = followers(native, partial(make, "GridWar-v1", max_episode_steps=7, replays=folders[1]))
    sync = gymnasium.vector.SyncVectorEnv(makers, autoreset_mode=mode)
    for env, folder in zip((native, sync), folders, strict=True):
        episodes(env, 0)
        env.close()
        saved.append(sorted(path.read_text() for path in folder.iterdir()))
    assert len(saved[0]) > 9
    assert saved[0] == saved[1]


@pytest.mark.parametrize("env_id", V1)
def test_the_vector_info_converts_to_tensors(env_id):
    env = make_vec(env_id, opponent=["greedy", "random"], reward_parts=True)
    infos = [result[-1] for result in episodes(env, 0)]
    assert all(torch.from_dlpack(column).shape[0] == 3 for i in infos for column in i.values())
    assert {index for info in infos for index in info["opponent_index"].tolist()} == {0, 1}


@pytest.mark.parametrize("env_id", V1)
@each_maker
def test_np_random_decides_the_games(maker, env_id):
    env, played = maker(env_id), []
    for seed in (1, 1, 2):
        env.np_random = np.random.default_rng(seed)
        played.append(episodes(env))
    assert same(played[0], played[1])
    assert not same(played[0], played[2])


@pytest.mark.parametrize("seed", [None, 3, 2**64 - 2, 2**100])
@each_maker
def test_np_random_seed_repeats_the_games(maker, seed):
    env = maker("GridWar-v1")
    played = episodes(env, seed)
    assert seed in (None, env.np_random_seed)
    assert same(played, episodes(env, env.np_random_seed))


@each_maker
def test_a_v0_id_is_only_a_preset(maker):
    presets = {"observation": "board", "reward": "outcome"}, {"observation": "local"}
    for env_id, preset in zip(V0, presets, strict=True):
        assert same(episodes(maker(env_id), 0), episodes(maker("GridWar-v1", **preset), 0))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("seed", [None, 0, "by hand"])
@each_maker
def test_a_copy_in_mid_game_plays_on_alone(maker, seed, clone):
    env = maker("GridWar-v1", max_episode_steps=7, opponent="random")
    if seed == "by hand":
        env.np_random, seed = np.random.default_rng(0), None
    env.reset(seed=seed)
    play(env, 10)
    twin = clone(env)
    assert same(play(twin), play(env))
    assert same(episodes(twin), episodes(env))


def test_a_loop_that_forgets_to_step_raises():
    env = gw.env(**SMALL)
    env.reset(seed=0)
    with pytest.raises(AssertionError, match="need to call step"):
        list(env.agent_iter(100))
    for _ in env.agent_iter(2):
        env.reset(seed=0)
    for _ in env.agent_iter():
        env.step(None if env.last()[2] else 0)
    assert not env.agents


def _unchanged(value):
    return value


SHARED_WRAPPERS = {
    "FlattenObservation": (),
    "NormalizeObservation": (),
    "RescaleObservation": (np.float32(-1), np.float32(1)),
    "TransformObservation": (_unchanged, None),
    "TransformAction": (_unchanged, None),
    "TransformReward": (_unchanged,),
    "ClipReward": (-1, 1),
    "NormalizeReward": (),
    "RecordEpisodeStatistics": (),
}
SINGLE_WRAPPERS = SHARED_WRAPPERS | {
    "DelayObservation": (2,),
    "FrameStackObservation": (3,),
    "MaxAndSkipObservation": (),
    "TimeAwareObservation": (),
    "StickyAction": (0.5,),
    "Autoreset": (),
}


@pytest.mark.parametrize("name", SINGLE_WRAPPERS)
def test_a_wrapped_env_repeats_its_episodes(name):
    for env_id in ("GridWar-v0", "GridWarLocal-v1"):
        wrap = getattr(wrappers, name)
        envs = [wrap(make(env_id, max_episode_steps=7), *SINGLE_WRAPPERS[name]) for _ in range(2)]
        first, second = ([result[:-1] for result in episodes(env, 0)] for env in envs)
        assert same(first, second)
        assert {result[0].shape for result in first} == {envs[0].observation_space.shape}


@pytest.mark.parametrize("name", SHARED_WRAPPERS)
def test_a_vector_wrapper_gives_what_it_does_on_the_sync_env(name):
    for env_id in ("GridWar-v0", "GridWarLocal-v1"):
        wrap = getattr(wrappers.vector, name)
        envs = native_and_sync(env_id, AutoresetMode.NEXT_STEP, max_episode_steps=7)
        played = [episodes(wrap(env, *SHARED_WRAPPERS[name]), 0) for env in envs]
        np.testing.assert_equal(*([result[:-1] for result in each] for each in played))


def native_and_dummy():
    native = GridWarVecEnv(3, **SMALL)
    return native, vec_env.DummyVecEnv(followers(native, partial(make, "GridWar-v1")))


@pytest.fixture(params=["gridwar", "cartpole"])
def batch(request):
    if request.param == "gridwar":
        return GridWarVecEnv(3, **SMALL)
    return vec_env.DummyVecEnv([lambda: gymnasium.make("CartPole-v1").unwrapped] * 3)


def test_each_env_keeps_the_attributes_set_on_it(batch):
    batch.set_attr("stage", 1, indices=0)
    assert not batch.has_attr("stage")
    assert batch.env_method("has_wrapper_attr", "stage") == [True, False, False]
    assert batch.env_method("set_wrapper_attr", "stage", 4, force=False) == [True, False, False]
    batch.env_method("set_wrapper_attr", "stage", 2, indices=[1, -1])
    assert batch.has_attr("stage")
    assert batch.get_attr("stage") == batch.env_method("get_wrapper_attr", "stage") == [4, 2, 2]


def test_unknown_names_and_indices_raise(batch):
    assert len(batch.get_attr("spec", [0, -1])) == 2
    for call in (batch.get_attr, batch.env_method):
        with pytest.raises(AttributeError):
            call("stage")
    with pytest.raises(IndexError):
        batch.get_attr("render_mode", 3)
    with pytest.raises(IndexError):
        batch.env_is_wrapped(wrappers.TimeLimit, 3)


@pytest.mark.parametrize(
    "name", ["size", "fog", "opponent", "seat", "start", "render_mode", "np_random", "action_space"]
)
def test_setting_what_no_game_would_read_is_refused(name):
    env = GridWarVecEnv(2, **SMALL)
    with pytest.raises(ValueError, match=f"cannot set '{name}'"):
        env.set_attr(name, 1)
    with pytest.raises(ValueError, match=f"cannot set '{name}'"):
        env.env_method("set_wrapper_attr", name, 1)


def test_rendering_without_a_mode_warns_and_gives_nothing(batch):
    batch.reset()
    with pytest.warns(UserWarning, match="render_mode"):
        assert batch.render() is None


def test_only_some_envs_may_get_a_start():
    source, results = make("GridWar-v0"), []
    source.reset(seed=0)
    source.step(2)
    for env in native_and_dummy():
        env.seed(0)
        env.set_options([{}, {"start": source.unwrapped.game.copy()}, {}])
        results.append([env.reset(), [env.step(np.full(3, 2))[:3] for _ in range(20)]])
    np.testing.assert_equal(*results)


def test_one_env_of_the_batch_can_be_reset():
    results = []
    for env in native_and_dummy():
        env.seed(0)
        env.reset()
        env.step(np.full(3, 2))
        firsts = env.env_method("reset", seed=7, indices=1) + env.env_method("reset", indices=[2])
        results.append([firsts, [env.step(np.full(3, 2))[:3] for _ in range(20)]])
    np.testing.assert_equal(*results)


@pytest.mark.parametrize(
    "wrap",
    [
        vec_env.VecMonitor,
        vec_env.VecNormalize,
        partial(vec_env.VecFrameStack, n_stack=3),
        partial(vec_env.VecCheckNan, raise_exception=True),
    ],
    ids=["monitor", "normalize", "stack", "nan"],
)
def test_a_vec_wrapper_gives_what_it_does_on_the_dummy_env(wrap):
    results = []
    for env in map(wrap, native_and_dummy()):
        env.seed(0)
        first, steps = env.reset(), [env.step(np.full(3, step % 5)) for step in range(30)]
        lasts = [[info.get("terminal_observation") for info in step[3]] for step in steps]
        model = SimpleNamespace(predict=lambda seen, **_: (np.full(len(seen), 2), None))
        scores = evaluate_policy(model, env, 4, return_episode_rewards=True, warn=False)
        results.append([first, [step[:3] for step in steps], lasts, scores])
        assert sum(step[2].sum() for step in steps) >= 3
    np.testing.assert_equal(*results)
