"""What every method promises."""

import dataclasses
import shutil
import subprocess
import sys
import tomllib
from contextlib import closing

import numpy as np
import pytest
import torch

import gridwar_env as gw
from gridwar_env.agents.neural.policy import stored_agent
from gridwar_env.agents.neural.policy_file import read_policy, save_policy
from gridwar_env.learn.config_file import load_config
from gridwar_env.learn.distill.student import LOGITS_PER_LABEL
from gridwar_env.learn.methods import METHODS as KINDS
from gridwar_env.learn.methods import make_learner
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.train import train
from tests.boards import mid_game
from tests.learn.runs import CONV, METHODS, last_weights, logged, tiny
from tests.paths import FORMATS, ROOT

each_method = pytest.mark.parametrize("method", METHODS)
NETWORKS = {"local": {}, "board": {"observation": "board"}, "conv": CONV}

KILLED_IN_MID_SAVE = """
import os, sys
from pathlib import Path
from gridwar_env.learn.train import train
from tests.learn.runs import tiny

def die_half_way(descriptor):
    os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
    os._exit(9)

def arm(progress, metrics):
    if len(progress.evaluations) == 3:
        os.fsync = die_half_way

train(tiny(sys.argv[1], steps=1024), Path(sys.argv[2]), on_update=arm)
"""


def observations(config):
    games = [mid_game(seed, 20, config.size) for seed in range(50)]
    return np.stack([gw.observe(game, config.observation)[0] for game in games])


def logits(policy, seen):
    return policy.logits(seen)


def updated(config):
    with closing(make_learner(config)) as learner:
        for _ in range(3):
            learner.update(0.5)
    return learner


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "ppo", "steps": 40_000},
        {"method": "league", "steps": 60_000, "snapshot_every": 10_000},
        {"method": "distill", "steps": 20_000, "workers": 1, "learning_rate": 0.003},
    ],
    ids=METHODS,
)
def test_it_learns_to_beat_random(tmp_path, settings):
    config = KINDS[settings["method"]](
        opponent="random", size=4, num_envs=64, batch_size=256, **settings
    )
    with closing(make_learner(config)) as learner:
        untrained = stored_agent("untrained", learner.export())
    train(config, tmp_path)
    assert gw.match(untrained, "random", games=200, size=4).score < 0.65
    assert gw.match(tmp_path, "random", games=200, size=4).score > 0.9


@each_method
def test_the_same_seed_and_steps_give_the_same_weights(tmp_path, method):
    train(tiny(method), tmp_path / "a")
    train(tiny(method, eval_every=10**6), tmp_path / "b")  # evaluating does not reseed the learner
    train(tiny(method, seed=1), tmp_path / "c")
    first, same, other = (last_weights(tmp_path / name) for name in "abc")
    assert np.array_equal(first, same)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("method", ["ppo", "distill"])
@pytest.mark.parametrize("network", NETWORKS)
def test_the_exported_file_makes_the_moves_of_the_torch_network(tmp_path, method, network):
    settings = NETWORKS[network] | {"hidden": (16, 8), "fractions": (0.5, 1.0)}
    config = tiny(method, **settings, **{"playout_policy": "greedy"} if method == "distill" else {})
    learner, seen = updated(config), observations(config)
    save_policy(tmp_path / "policy.safetensors", learner.export())
    exported = torch.tensor(logits(read_policy(tmp_path), seen))
    if method == "ppo":
        expected = learner.model.policy.get_distribution(torch.tensor(seen)).distribution.probs
    else:
        expected = (LOGITS_PER_LABEL * learner.actor(torch.tensor(seen))).softmax(1)
    assert torch.allclose(exported.softmax(1), expected, atol=1e-5)
    assert torch.equal(exported.argmax(1), expected.argmax(1))


@each_method
def test_a_run_killed_in_mid_save_goes_on_from_the_save_before(tmp_path, method):
    killed = subprocess.run([sys.executable, "-c", KILLED_IN_MID_SAVE, method, tmp_path], cwd=ROOT)
    assert killed.returncode == 9
    assert len(list(tmp_path.glob("checkpoints/.*.part"))) == 1
    config, (saved, progress) = tiny(method, steps=1024), RunFolder(tmp_path).load_checkpoint()
    assert len(progress.evaluations) == 3
    assert gw.match(tmp_path, "hold", games=2, size=4).games == 2

    with closing(make_learner(config)) as learner:
        learner.restore(saved, progress.steps)
        restored = learner.state()  # the weights, the optimiser's moments and the opponents
    assert restored.keys() == saved.keys()
    assert all(np.array_equal(restored[name], saved[name]) for name in saved)
    assert saved["optimizer/0/step"] > 0

    resumed = train(config, tmp_path, resume=True)
    assert resumed.evaluations[:3] == progress.evaluations
    assert resumed.steps >= 1024
    assert not list(tmp_path.rglob("*.part"))
    rates = logged(tmp_path, "train/learning_rate")
    assert rates == sorted(set(rates), reverse=True)


@pytest.mark.parametrize(
    ("first", "then", "network"),
    [("ppo", "distill", "local"), ("distill", "league", "local"), ("league", "ppo", "conv")],
)
def test_a_run_starts_from_the_policy_of_another_and_may_be_wider(tmp_path, first, then, network):
    train(tiny(first, hidden=(16, 8), **NETWORKS[network]), tmp_path)
    config = tiny(then, start_from=str(tmp_path), hidden=(24, 12), **NETWORKS[network])
    seen = observations(config)
    with closing(make_learner(config)) as learner:
        expected = logits(read_policy(tmp_path), seen)
        assert logits(learner.export(), seen) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"hidden": (8,)}, r"has hidden = \[16\]"),
        ({"hidden": (16, 16)}, "needs as many layers"),
        ({"observation": "board"}, "has observation = local"),
        ({"fractions": (0.5,)}, "has fractions"),
    ],
)
def test_a_policy_that_does_not_fit_the_run_is_refused(tmp_path, change, message):
    with pytest.raises(ValueError, match=message):
        train(tiny(start_from=str(FORMATS / "run-v1"), **change), tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_a_resumed_run_does_without_the_policy_that_it_started_from(tmp_path):
    start = shutil.copytree(FORMATS / "run-v1", tmp_path / "start")
    train(tiny(start_from=str(start)), tmp_path / "run")
    shutil.rmtree(start)
    assert train(tiny(start_from=str(start), steps=640), tmp_path / "run", resume=True).steps == 640


def test_a_conv_policy_plays_every_size_and_the_same_in_any_batch():
    agent = gw.load_policy(FORMATS / "run-v1-conv")
    for size in (2, 7, 40):
        seen = observations(tiny(size=size, **CONV))[:9]
        assert np.array_equal(agent.logits(seen)[4], agent.logits(seen[4:5])[0])


@pytest.mark.parametrize("name", ["run-v1", "run-v1-league", "run-v1-distill", "run-v1-conv"])
def test_a_stored_run_of_format_1_plays_and_resumes(tmp_path, name):
    run = shutil.copytree(FORMATS / name, tmp_path / "run")
    assert gw.match(run, "random", games=100, size=4).score > 0.85
    _, stored = RunFolder(run).load_checkpoint()
    resumed = gw.train(run, resume=True, steps=stored.steps + 5000, report=[])
    assert resumed.curve[:-1] == list(map(dataclasses.asdict, stored.evaluations))
    assert resumed.curve[-1]["score"] > 0.85


@pytest.mark.parametrize("run", sorted(FORMATS.glob("run-*")), ids=lambda path: path.name)
def test_a_stored_config_keeps_every_value_of_its_method(run, tmp_path):
    stored = tomllib.loads((run / "config.toml").read_text())
    RunFolder(tmp_path).save_config(config := load_config(run / "config.toml"))
    written = tomllib.loads((tmp_path / "config.toml").read_text())
    own = [key for key in stored if hasattr(config, key)]
    assert len(own) > 20
    assert {key: written[key] for key in own} == {key: stored[key] for key in own}
