"""With no option given, a network from one env plays in every other, and in a match."""

import gymnasium
import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO

import gridwar_env as gw
import gridwar_env.jax
from gridwar_env.sb3 import ActiveCellExtractor, GridWarVecEnv, as_agent
from tests.sim.envs import KINDS, AnyEnv


@pytest.fixture(scope="module")
def model():
    extractor = {"features_extractor_class": ActiveCellExtractor}
    with torch.random.fork_rng():
        model = MaskablePPO("MlpPolicy", GridWarVecEnv(2), n_steps=32, policy_kwargs=extractor)
        return model.learn(64)


@pytest.mark.parametrize("kind", KINDS)
def test_a_model_reads_every_envs_observation(model, kind):
    seen = AnyEnv(kind).reset()
    assert all(map(model.observation_space.contains, seen))
    assert model.predict(seen)[0].shape == (len(seen),)


def test_so_it_does_for_jax_datasets_and_games(model, tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    dataset = gw.record_dataset("gridwar/model-v0", as_agent(model), games=1, max_rounds=2)
    assert dataset.observation_space == model.observation_space
    seen = gw.observe(gw.Game())[0], gw.GameBatch(1).observe()[0][0]
    shapes = {gridwar_env.jax.make().observation_shape, *(each.shape for each in seen)}
    assert shapes == {model.observation_space.shape}


def test_it_makes_the_same_moves_in_a_match_as_in_its_env(model, tmp_path):
    gw.match(as_agent(model), "hold", games=2, max_rounds=3, replays=tmp_path)
    replay = gw.Replay.load(min(tmp_path.iterdir()))
    for step, move in enumerate(replay.moves):
        if replay.names[(game := replay.game(step)).player] != "hold":
            seen, mask = gw.observe(game)
            action, _ = model.predict(seen, action_masks=mask, deterministic=True)
            assert gw.to_move(game, int(action)) == move
    env = gymnasium.make("GridWar-v1", opponent=as_agent(model), seat=1)
    assert model.observation_space.contains(env.reset(seed=0)[0])


@pytest.mark.parametrize(("inputs", "name"), [(17 * 64, "planes"), (311, "local-v1")])
def test_a_network_that_does_not_fit_is_told_the_observation_that_does(inputs, name):
    network = torch.nn.Sequential(torch.nn.Flatten(), torch.nn.Linear(inputs, 5))
    with pytest.raises(ValueError, match=f"observation={name!r}"):
        gw.policy_agent(network).act_batch(gw.GameBatch(2), np.arange(2))
    assert gw.match(gw.policy_agent(network, name), "hold", games=2, max_rounds=2).forfeits == {}
