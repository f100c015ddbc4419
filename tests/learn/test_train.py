import dataclasses
import os
import shutil
import signal

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import gridwar_env as gw
from gridwar_env.bots.policy import PolicyAgent
from gridwar_env.learn.config import TrainConfig, load_config
from gridwar_env.learn.ppo import PPO
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.train import train
from tests.boards import mid_game
from tests.paths import FORMATS

TINY = TrainConfig(
    steps=512,
    size=4,
    max_rounds=10,
    hidden=(16,),
    num_envs=8,
    rollout_steps=16,
    batch_size=64,
    eval_every=128,
    eval_games=4,
)


def tiny(**changes):
    return dataclasses.replace(TINY, **changes)


def last_weights(path):
    tensors, _ = RunFolder(path).load_checkpoint()
    return torch.cat([tensors[name].ravel() for name in sorted(tensors)])


def logged(path, name):
    return [
        event.value for event in EventAccumulator(str(path / "tensorboard")).Reload().Scalars(name)
    ]


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_training_learns_to_beat_random(tmp_path):
    config = TrainConfig(opponent="random", size=4, steps=40_000, num_envs=64, batch_size=256)
    untrained = PolicyAgent("untrained", PPO(config).export(), sample=True, seed=0)
    train(config, tmp_path)
    assert gw.match(untrained, "random", games=200, size=4).score < 0.65
    assert gw.match(tmp_path, "random", games=200, size=4).score > 0.9


def test_a_run_leaves_its_folder_with_the_best_policy(tmp_path):
    progress = train(TINY, tmp_path)
    assert {file.name for file in tmp_path.iterdir()} >= {"versions.json", "curve.csv", "curve.png"}
    assert load_config(tmp_path / "config.toml") == TINY
    assert len(list((tmp_path / "checkpoints").iterdir())) == 3
    scores = [evaluation.score for evaluation in progress.evaluations]
    assert logged(tmp_path, "eval/score") == scores
    assert gw.make_agent(tmp_path).data.training["selection_score"] == max(scores)


def test_the_same_seed_and_steps_give_the_same_weights(tmp_path):
    train(TINY, tmp_path / "a")
    train(tiny(eval_every=10**6), tmp_path / "b")  # so evaluating does not reseed the learner
    train(tiny(seed=1), tmp_path / "c")
    first, same, other = (last_weights(tmp_path / name) for name in "abc")
    assert torch.equal(first, same)
    assert not torch.equal(first, other)


def test_loading_an_opponent_does_not_reseed_the_learner():
    before = torch.get_rng_state()
    gw.make_agent(FORMATS / "run-v1", seed=3).act(gw.Game())
    assert torch.equal(torch.get_rng_state(), before)


def test_training_uses_both_seats():
    env = PPO(tiny(num_envs=64))._env
    env.reset()
    assert {info["seat"] for info in env.reset_infos} == {0, 1}


@pytest.mark.parametrize("observation", ["local", "board"])
def test_the_exported_policy_computes_what_torch_does(observation):
    learner = PPO(tiny(observation=observation, hidden=(16, 8), fractions=(0.5, 1.0)))
    learner.update(0)
    seen = np.stack([gw.observe(mid_game(seed, 20, 4), observation)[0] for seed in range(20)])
    expected = learner.model.policy.get_distribution(torch.tensor(seen)).distribution.probs
    logits = PolicyAgent("exported", learner.export(), False, 0).logits(seen)
    assert torch.allclose(torch.tensor(logits).softmax(1), expected, atol=1e-6)


def test_ctrl_c_saves_and_resume_continues_counters_schedule_and_optimiser(tmp_path):
    def interrupt(progress):
        if progress.steps == 128:
            signal.raise_signal(signal.SIGINT)

    config = tiny(eval_every=10**6)
    assert train(config, tmp_path, on_update=interrupt).steps == 256
    resumed = train(config, tmp_path, resume=True)
    assert [evaluation.steps for evaluation in resumed.evaluations] == [256, 512]
    assert logged(tmp_path, "train/learning_rate") == pytest.approx([1e-3, 7.5e-4, 5e-4, 2.5e-4])
    assert RunFolder(tmp_path).load_checkpoint()[0]["optimizer/0/step"] == 4 * 2 * 2


def test_a_save_that_is_cut_short_leaves_the_one_before_it(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    def fill_disk(progress):
        if progress.steps == 256:
            monkeypatch.setattr(os, "fsync", full_disk)

    with pytest.raises(OSError, match="No space"):
        train(TINY, tmp_path, on_update=fill_disk)
    monkeypatch.undo()
    assert RunFolder(tmp_path).load_checkpoint()[1].steps == 256
    assert train(TINY, tmp_path, resume=True).steps == 512


def test_a_damaged_checkpoint_gives_way_to_the_one_before_it(tmp_path):
    train(TINY, tmp_path)
    max((tmp_path / "checkpoints").iterdir()).write_bytes(b"cut short")
    assert RunFolder(tmp_path).load_checkpoint()[1].steps == 384


def test_a_failed_evaluation_loses_no_training(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("gridwar_env.learn.train.match_for", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            train(tiny(eval_every=10**6), tmp_path)
    assert RunFolder(tmp_path).load_checkpoint()[1].steps == 512
    (tmp_path / "policy.safetensors").write_bytes(b"damaged")
    resumed = train(TINY, tmp_path, resume=True)
    assert RunFolder(tmp_path).best()["steps"] == resumed.steps


def test_a_run_is_never_overwritten(tmp_path):
    train(TINY, tmp_path)
    before = contents(tmp_path)
    with pytest.raises(ValueError, match="is not empty"):
        train(TINY, tmp_path)
    with pytest.raises(ValueError, match="has used its budget"):
        train(TINY, tmp_path, resume=True)
    with RunFolder(tmp_path).locked(), pytest.raises(ValueError, match="another process"):
        train(tiny(steps=1024), tmp_path, resume=True)
    assert contents(tmp_path) == before
    shutil.rmtree(tmp_path / "checkpoints")
    with pytest.raises(ValueError, match="no checkpoint to resume from"):
        train(TINY, tmp_path, resume=True)


@pytest.mark.parametrize("change", [{"opponent": "gredy"}, {"device": "abacus"}])
def test_a_bad_setting_writes_nothing(tmp_path, change):
    with pytest.raises(ValueError, match=next(iter(change.values()))):
        train(tiny(**change), tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_a_stored_run_of_format_1_plays_and_resumes(tmp_path):
    run = shutil.copytree(FORMATS / "run-v1", tmp_path / "run")
    assert gw.match(run, "random", games=100, size=4).score > 0.9
    config, (_, stored) = load_config(run / "config.toml"), RunFolder(run).load_checkpoint()
    resumed = train(dataclasses.replace(config, steps=stored.steps + 1), run, resume=True)
    assert resumed.evaluations[:-1] == stored.evaluations
    assert resumed.evaluations[-1].score > 0.9
