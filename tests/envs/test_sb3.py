from functools import partial

import gymnasium
import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.vec_env import DummyVecEnv, SubprocVecEnv, VecMonitor

from gridwar_env.sb3 import GridWarVecEnv
from tests.envs.followers import followers

OPTIONS = {"size": 3, "max_rounds": 5, "strict": True, "reward": "outcome"}
make_single = partial(gymnasium.make, "gridwar_env:GridWar-v1", **OPTIONS)


def test_the_native_env_equals_the_dummy_one():
    dummy = DummyVecEnv(followers(native := GridWarVecEnv(3, **OPTIONS), make_single))
    for env in (native, dummy):
        env.seed(5)
    assert (native.reset() == dummy.reset()).all()
    ends = 0
    for _ in range(100):
        masks = np.stack(native.env_method("action_masks"))
        assert (masks == dummy.env_method("action_masks")).all()
        assert (masks == [own() for own in native.get_attr("action_masks")]).all()
        actions = (masks * [1, 2, 5, 3, 4]).argmax(axis=1)
        (*ours, infos), (*theirs, their_infos) = native.step(actions), dummy.step(actions)
        assert all((mine == other).all() for mine, other in zip(ours, theirs, strict=True))
        for env_id in np.flatnonzero(ours[2]):
            last_board = their_infos[env_id]["terminal_observation"]
            assert (infos[env_id]["terminal_observation"] == last_board).all()
            assert (infos[env_id]["action_mask"] == native.action_masks()[env_id]).all()
            ends += 1
    assert ends >= 9
    assert np.array_equal(*(env.env_method("state", indices=[2, 0]) for env in (native, dummy)))
    assert native.get_attr("state_space") == dummy.get_attr("state_space")


@pytest.mark.parametrize(
    "make",
    [
        lambda: GridWarVecEnv(2, **OPTIONS),
        lambda: DummyVecEnv([make_single] * 2),
        lambda: SubprocVecEnv([make_single] * 2),
    ],
    ids=["native", "dummy", "subproc"],
)
def test_masks_reach_training_and_evaluation(make):
    env = VecMonitor(make())  # strict: one masked action would raise
    try:
        model = MaskablePPO("MlpPolicy", env, n_steps=64, n_epochs=1, seed=0, device="cpu")
        model.learn(128)
        returns, _ = evaluate_policy(model, env, 6, return_episode_rewards=True)
    finally:
        env.close()
    assert len(returns) == 6
    assert set(returns) <= {-1, 0, 1}
