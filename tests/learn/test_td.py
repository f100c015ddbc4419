"""Afterstate TD(λ)."""

import dataclasses
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
import torch

import gridwar_env as gw
from gridwar_env.agents.neural.policy import stored_agent
from gridwar_env.agents.neural.policy_file import read_policy
from gridwar_env.agents.value import network as net
from gridwar_env.agents.value.agent import values_of
from gridwar_env.agents.value.features import count_features, terms
from gridwar_env.agents.value.inputs import INPUTS, ROWS
from gridwar_env.game.rules import Rules
from gridwar_env.learn.config_file import load_config
from gridwar_env.learn.methods import make_learner
from gridwar_env.learn.ppo.settings import PPOSettings
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.td.gradient import Backpropagation, set_targets
from gridwar_env.learn.td.learner import first_weights
from gridwar_env.learn.td.self_play import POSITION, Job, play_games, room_for_game
from gridwar_env.learn.train import train
from tests.learn.runs import last_weights, logged, tiny_td
from tests.paths import FORMATS, ROOT

TINY = {"max_rounds": 10, "num_envs": 4, "width": 32, "eval_games": 2, "report": []}
KILLED = """
import os, signal, sys
from pathlib import Path
from gridwar_env.learn.train import train
from tests.learn.runs import tiny_td

def die_between_saves(progress, metrics):
    if len(progress.evaluations) == 2 and progress.steps > progress.evaluations[-1].steps:
        os.kill(os.getpid(), signal.SIGKILL)

train(tiny_td(), Path(sys.argv[1]), on_update=die_between_saves)
"""


def torch_values(weights, positions, inputs):
    basis = torch.zeros(ROWS, count_features(), dtype=torch.float64)
    rows, features, factors = (torch.tensor(terms()[k].tolist()) for k in terms().dtype.names)
    basis[rows, features] = factors.double()
    table, values = basis @ weights.first, []
    for position in positions:
        score = 0
        for cell in inputs[position["start"] :][: position["cells"]]:
            units, distance = float(cell["units"]), int(cell["front_distance"])
            first = table[cell["rows"][: cell["count"]].tolist()].sum(0).relu()
            own, per_unit = weights.outputs @ (first @ weights.second + weights.bias).relu()
            output = net.OUTPUT * (own + net.PER_UNIT * units * per_unit)
            score += (output - net.MARCH * units * distance) * (1 - 2 * int(cell["owner"]))
        values.append(torch.tanh(2 * (position["stretched"] + position["weight"] * score)))
    return torch.stack(values)


def test_the_values_and_the_gradient_are_those_of_autograd():
    random, rules = np.random.default_rng(0), Rules(size=(4, 5), terrain=0.3, defender_strength=2)
    weights = first_weights(64, random)
    weights.outputs[:] *= 30
    network, inputs = net.expand(weights), np.empty(2 * room_for_game(rules.area), INPUTS)
    games, _ = play_games(Job(rules, np.arange(2, dtype=np.uint64), None, 0), network, 1.0, inputs)
    positions = np.concatenate([game[:-1][:8] for game in games]).view(POSITION)
    positions["target"] = random.uniform(-1, 1, len(positions))
    loss, gradient = Backpropagation(network, rules.area).gradient(positions, inputs)

    leaves = net.Weights(*(torch.tensor(each).double().requires_grad_() for each in weights))
    values = torch_values(leaves, positions, inputs)
    (expected := (values - torch.tensor(positions["target"].tolist())).square().sum()).backward()
    assert positions["value"] == pytest.approx(values.detach().numpy(), abs=1e-5)
    assert loss == pytest.approx(expected.item(), rel=1e-4)
    for own, leaf in zip(gradient, leaves, strict=True):
        assert np.abs(own - leaf.grad.numpy()).max() < 1e-4 * leaf.grad.abs().max()


def test_a_target_is_the_lambda_return_discounted_at_each_new_round():
    game = np.zeros(3, POSITION)
    game["round_number"], game["value"] = (1, 2, 2), (0.9, 0.2, 0.6)
    game["stretched"] = np.arctanh(0.1)
    set_targets(game, 0.8, 0.25)
    assert game["target"][:2] == pytest.approx([0.2 * 0.1 + 0.8 * (0.75 * 0.2 + 0.25 * 0.6), 0.6])


def test_it_learns_on_a_small_board(tmp_path):
    config = tiny_td(steps=150_000, num_envs=32, batch_size=128, max_rounds=30, eval_every=10**6)
    with closing(make_learner(config)) as learner:
        untrained = stored_agent("untrained", learner.export())
    train(config, tmp_path)
    assert gw.match(tmp_path, untrained, games=400, size=4).score > 0.6
    assert gw.match(tmp_path, "front_goal", games=400, size=4).score > 0.6
    assert logged(tmp_path, "train/loss")


def test_one_seed_gives_the_same_weights_on_one_core_and_on_two(tmp_path):
    mixed = {"variety": 0.3, "mix": ("self", "greedy"), "batch_size": 1100, "num_envs": 16}
    for name, changes in {"1": {"workers": 1}, "2": {"workers": 2}, "3": {"seed": 1}}.items():
        train(tiny_td(**mixed, **changes), tmp_path / name)
    assert np.array_equal(last_weights(tmp_path / "1"), last_weights(tmp_path / "2"))
    assert not np.array_equal(last_weights(tmp_path / "1"), last_weights(tmp_path / "3"))


def test_a_killed_and_resumed_run_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILLED, tmp_path / "killed"], cwd=ROOT)
    assert killed.returncode == -signal.SIGKILL
    train(tiny_td(), tmp_path / "killed", resume=True)
    train(tiny_td(), tmp_path / "whole")
    assert np.array_equal(last_weights(tmp_path / "killed"), last_weights(tmp_path / "whole"))
    assert logged(tmp_path / "killed", "train/loss") == logged(tmp_path / "whole", "train/loss")


def test_it_trains_against_a_class_as_against_the_bot_that_the_class_wraps(tmp_path):
    for name, spec in {
        "bot": "rush",
        "class": f"{ROOT}/tests/evaluation/agents.py:Wrapped:bot=rush",
    }.items():
        train(tiny_td(mix=(spec,), steps=100), tmp_path / name)
    assert np.array_equal(last_weights(tmp_path / "bot"), last_weights(tmp_path / "class"))


def test_a_wider_run_starts_with_the_same_values():
    games = gw.GameBatch(8, 0)
    games.play_out("greedy", moves=150)
    with closing(make_learner(tiny_td(start_from="champion-v1", width=96))) as learner:
        values = values_of(learner.export(), games)
    assert values == pytest.approx(gw.load_policy("champion-v1").values(games), abs=1e-5)


@pytest.mark.parametrize(
    "rules", [{"size": 2}, {"size": (2, 30)}, {"map": "mountain_pass"}, {"max_rounds": 1}]
)
def test_it_trains_under_any_rules(tmp_path, rules):
    assert gw.train(tmp_path, **TINY | rules, steps=300).steps >= 300


def test_a_long_game_stays_within_its_room():
    rules, network = Rules(size=100), net.expand(first_weights(32, np.random.default_rng(0)))
    inputs = np.zeros(room_for_game(rules.area) + 1, INPUTS)
    (game,), _ = play_games(Job(rules, np.zeros(1, np.uint64), None, 0), network, 1e3, inputs)
    assert len(inputs) - 3 * rules.area < game["cells"].sum() < len(inputs)
    assert inputs[-1]["count"] == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fog": 2}, "cannot train under fog, as its network reads every stack"),
        ({"ray": "local"}, "ray is a setting of method 'distill', not 'td'"),
        ({"hidden": (8,)}, "hidden is a setting of method 'ppo' or "),
        ({"fractions": (0.5,)}, "fractions is a setting of method 'ppo' or "),
        ({"width": 48}, "a multiple of 32"),
        ({"num_envs": 3}, "must be even"),
        ({"num_envs": 10_000}, "lower num_envs"),
        ({"start_from": "champion"}, "is a policy network"),
        ({"start_from": "champion-v1"}, "has width = 64"),
        ({"variety": 0.1, "mix": (str(FORMATS / "run-v1-conv"),)}, "cannot show terrain"),
        ({"method": "ppo"}, "width is a setting of method 'td', not 'ppo'"),
        ({"method": "ppo", "start_from": "champion-v1"}, "is a value network"),
    ],
)
def test_what_it_cannot_do_is_refused_before_anything_is_written(tmp_path, change, message):
    narrow = {} if "start_from" in change and "method" in change else {"width": 32}
    with pytest.raises(ValueError, match=message):
        gw.train(tmp_path / "run", **narrow | change)
    assert not list(tmp_path.iterdir())


def test_its_defaults_give_way_to_a_file_and_to_flags_and_scale_with_the_board(tmp_path):
    (path := tmp_path / "c.toml").write_text("learning_rate = 0.001\nterrain = 0.2")
    config = load_config(path, None, {"method": "td", "batch_size": 2048})
    assert (config.opponent, config.learning_rate, config.batch_size) == ("champion", 0.001, 2048)
    path.write_text("method = 'td'")
    assert load_config(path, None, {"size": 100}).num_envs == 4
    assert load_config(path, None, {"method": "ppo"}) == PPOSettings()


def test_a_game_that_starts_lopsided_is_not_cut_short(tmp_path):
    gw.train(tmp_path, **TINY, steps=1, map="x90 x o o \n x90 x o o")
    assert logged(tmp_path, "train/loss")[0] > 0


def test_a_stored_run_plays_and_resumes(tmp_path):
    run = shutil.copytree(FORMATS / "run-v3-td", tmp_path / "run")
    assert gw.match(run, "greedy", games=100, size=4).score > 0.85
    assert read_policy(run).training["config"]["version"] == 3
    config, (_, stored) = load_config(run / "config.toml"), RunFolder(run).load_checkpoint()
    resumed = train(dataclasses.replace(config, steps=stored.steps + 1000), run, resume=True)
    assert resumed.evaluations[:-1] == stored.evaluations
    assert resumed.evaluations[-1].score > 0.85
