"""Afterstate TD(λ)."""

import dataclasses
import pickle
import shutil
import subprocess
import sys
from contextlib import closing
from functools import partial

import numpy as np
import pytest
import torch

import gridwar_env as gw
from gridwar_env.agents.neural.policy import stored_agent
from gridwar_env.agents.neural.policy_file import read_policy
from gridwar_env.agents.value import network as net
from gridwar_env.agents.value.agent import values_of
from gridwar_env.agents.value.features import count_features, terms
from gridwar_env.agents.value.inputs import ROWS
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.cli import main
from gridwar_env.game.rules import Rules
from gridwar_env.learn.config_file import load_config, settled
from gridwar_env.learn.methods import make_learner
from gridwar_env.learn.ppo.settings import PPOSettings
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.td.expert import first_weights
from gridwar_env.learn.td.gradient import Backpropagation, set_targets
from gridwar_env.learn.td.learner import _compile_the_rest
from gridwar_env.learn.td.self_play import POSITION, Job, play_games, room_for_game
from gridwar_env.learn.train import train
from gridwar_env.parallel.ray_connection import connected
from tests.evaluation.results import AGENTS, with_ray
from tests.learn.runs import last_weights, logged, tiny_td
from tests.paths import FORMATS, ROOT

TINY = {"max_rounds": 10, "num_envs": 4, "width": 32, "eval_games": 2, "report": []}
KILLED = """
import os, sys
from pathlib import Path
from gridwar_env.learn.train import train
from tests.learn.runs import tiny_td

def die_between_saves(progress, metrics):
    if len(progress.evaluations) == 2 and progress.steps > progress.evaluations[-1].steps:
        os._exit(9)

train(tiny_td(sizes=(4, 3)), Path(sys.argv[1]), on_update=die_between_saves)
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
    network, data = net.expand(weights), ValueData((weights,), ((5, 5),), (1.0, 0.5))
    ((positions, inputs, _),) = play_games(data, Job(rules, np.ones(1, np.uint64), None, 1.0))
    positions = positions[:-1][:16]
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
    game["truth"] = np.arctanh(0.1)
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
    mixed["sizes"] = (4, (3, 9))
    for name, changes in {"1": {"workers": 1}, "2": {"workers": 2}, "3": {"seed": 1}}.items():
        train(tiny_td(**mixed, **changes), tmp_path / name)
    assert np.array_equal(last_weights(tmp_path / "1"), last_weights(tmp_path / "2"))
    assert not np.array_equal(last_weights(tmp_path / "1"), last_weights(tmp_path / "3"))


def test_a_killed_and_resumed_run_ends_with_the_weights_of_an_unbroken_one(tmp_path):
    config = tiny_td(sizes=(4, 3))
    killed = subprocess.run([sys.executable, "-c", KILLED, tmp_path / "killed"], cwd=ROOT)
    assert killed.returncode == 9
    train(config, tmp_path / "killed", resume=True)
    train(config, tmp_path / "whole")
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
    config = tiny_td(start_from="champion-v1", width=96, fractions=(1,))
    with closing(make_learner(config)) as learner:
        values = values_of(learner.export(), games)
    assert values == pytest.approx(gw.load_policy("champion-v1").values(games), abs=1e-5)


@pytest.mark.parametrize(
    "rules", [{"size": 2}, {"size": (2, 30)}, {"map": "mountain_pass"}, {"max_rounds": 1}]
)
def test_it_trains_under_any_rules(tmp_path, rules):
    assert gw.train(tmp_path, **TINY | rules, steps=300).steps >= 300


@pytest.mark.parametrize("memory", [True, False])
def test_under_fog_it_records_a_players_view_and_learns_from_the_true_lead(memory, tmp_path):
    weights, seeds = first_weights(32, np.random.default_rng(0)), np.arange(2, dtype=np.uint64)
    data = ValueData((weights,), ((6, 6),), (1.0,), memory=memory)
    for fog in (None, "blind"):
        for game in play_games(data, Job(Rules(size=6, fog=fog), seeds, None, 0.1)):
            assert (game.positions["truth"] == game.positions["stretched"]).all() == (fog is None)
    gw.train(tmp_path, **TINY, fog="blind", memory=memory, steps=300)
    version, _ = gw.match(tmp_path, "hold", games=2, size=4, fog="blind").versions
    assert version.endswith(":memory=true") == memory


def test_a_long_game_stays_within_its_room():
    rules, weights = Rules(size=100), first_weights(32, np.random.default_rng(0))
    job, room = Job(rules, np.zeros(1, np.uint64), None, 1e3), room_for_game(rules.area)
    (game,) = play_games(ValueData((weights,), ((100, 100),), (1.0,)), job)
    assert room - 3 * rules.area < game.positions["cells"].sum() == len(game.inputs) <= room


def test_each_width_gets_an_expert_and_the_run_selects_and_reports_on_every_board(tmp_path, capsys):
    flags = "--sizes 4,3x10 5x4 --steps 4000 --num-envs 4 --width 32 --max-rounds 10 --variety 0.3"
    scoring = "--opponent random --eval-games 40 --report hold --report-games 4"
    assert main(["train", f"--out={tmp_path}", *flags.split(), *scoring.split()]) == 0
    assert "3x10" in capsys.readouterr().out
    data, config = read_policy(tmp_path), load_config(tmp_path / "config.toml")
    assert (config.size, config.sizes) == (4, (4, (3, 10), (5, 4)))
    assert data.boards == ((4, 4), (3, 10))
    assert not np.array_equal(data.experts[0].first, data.experts[1].first)
    (point,) = RunFolder(tmp_path).load_checkpoint()[1].evaluations
    scores = [logged(tmp_path, f"eval/score_{board}")[0] for board in ("4x4", "3x10", "5x4")]
    assert point.low < point.score == pytest.approx(np.mean(scores))
    assert point.wins + point.draws + point.losses == 40 * 3
    rows = (tmp_path / "report.csv").read_text().splitlines()
    assert [row.rpartition(",")[2] for row in rows] == ["size", "4x4", "3x10", "5x4"]
    assert RunFolder(tmp_path).has_report_for(config)
    with pytest.raises(ValueError, match="the run has sizes"):
        gw.train(tmp_path, resume=True, sizes=[4, 10], steps=8000)
    assert gw.train(tmp_path, resume=True, sizes=[4, "3x10", [5, 4]], steps=8000).finished


def test_a_wide_board_discounts_more_slowly_and_its_value_ignores_the_far_march():
    discounts = [each.discount for each in settled({"sizes": (8, 16, (4, 32))}).boards()]
    assert discounts == pytest.approx([0.8, 0.8, 0.8**0.25])
    weights, rules = first_weights(32, np.random.default_rng(0)), Rules(size=(3, 32), max_rounds=3)
    data, job = (
        ValueData((weights,), ((3, 32),), (1.0,)),
        Job(rules, np.zeros(1, np.uint64), None, 1),
    )
    games = [play_games(dataclasses.replace(data, scale_above=cols), job)[0] for cols in (16, 32)]
    assert games[0].inputs["front_distance"].max() == 8 < games[1].inputs["front_distance"].max()


def test_larger_boards_get_fewer_games_and_smaller_batches():
    config = settled({"sizes": (100, 8, 5, 16), "num_envs": 64})
    counts = [(each.num_envs, each.batch_size, each.eval_games) for each in config.boards()]
    assert counts == [(2, 2, 2), (64, 512, 200), (64, 512, 200), (8, 128, 50)]
    assert config.opponent == "greedy"


def test_each_expert_starts_from_the_network_that_plays_its_board():
    start, config = read_policy(FORMATS / "run-v5-td"), tiny_td(size=3, sizes=(3, 5, 12))
    with closing(
        make_learner(dataclasses.replace(config, start_from=str(FORMATS / "run-v5-td")))
    ) as learner:
        firsts = [expert.first for expert in learner.export().experts]
    assert np.array_equal(firsts, [start.experts[k].first for k in (0, 0, 1)])


@with_ray
@pytest.mark.slow
def test_on_ray_a_dead_worker_and_a_resume_change_no_weight(tmp_path, monkeypatch):
    def config(opponent, **more):
        return tiny_td(sizes=(4, 3), mix=("self", f"{AGENTS}:{opponent}"), **{"ray": "auto"} | more)

    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with connected("local", cores=2):
        train(calm := config("Wrapped:bot=random"), tmp_path / "calm")
        killing = config(f"Killer:marker={tmp_path / 'killed'}")
        stopped = train(killing, tmp_path / "rough", on_update=lambda run, _: run.steps > 1000)
        assert (tmp_path / "killed").exists()
        assert stopped.steps < train(killing, tmp_path / "rough", resume=True).steps
    assert np.array_equal(last_weights(tmp_path / "calm"), last_weights(tmp_path / "rough"))
    train(dataclasses.replace(calm, ray=None), tmp_path / "threads")
    losses = [logged(tmp_path / name, "train/loss") for name in ("calm", "threads")]
    assert losses[0][0] == losses[1][0]
    assert losses[0][1] != losses[1][1]  # as Ray plays one update behind
    assert (
        train(dataclasses.replace(calm, ray=None, steps=4000), tmp_path / "calm", True).steps > 4000
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ray": ""}, "ray must be 'auto', 'local' or a Ray's address"),
        ({"hidden": (8,)}, "hidden is a setting of method 'ppo' or "),
        ({"fractions": (0.5, 2)}, "each of fractions must be"),
        ({"sizes": [8, 101]}, "each of sizes must be a whole number from 2 to 100"),
        ({"sizes": 8}, "sizes must list 0 to 32 values"),
        ({"sizes": [6, 8], "size": 8}, "give sizes without size"),
        ({"sizes": [6, 8], "task": "large"}, "the task large-v0 fixes the size"),
        ({"sizes": [8, 6], "map": "mountain_pass"}, "the map is 8x8, so size cannot be 6"),
        ({"sizes": [100] * 32}, "lower num_envs"),
        ({"sizes": [6, 8], "opponent": str(FORMATS / "run-v1-conv"), "terrain": 0.1}, "terrain"),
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


def test_a_flag_for_size_or_sizes_replaces_both_in_a_file(tmp_path):
    (path := tmp_path / "c.toml").write_text("method = 'td'\nsizes = [6, '4x9']")
    assert (load_config(path).size, load_config(path, None, {"size": 5}).sizes) == (6, ())
    path.write_text("method = 'td'\nsize = 5")
    assert load_config(path, None, {"sizes": (7, 9)}).size == 7
    path.write_text("method = 'td'\nsizes = [6, 9]")
    assert load_config(path, None, {"map": "mountain_pass"}).sizes == ()


@pytest.mark.parametrize(("version", "fractions"), [(3, (1.0,)), (5, (1.0, 0.75, 0.5, 0.25))])
def test_a_stored_run_plays_and_resumes(tmp_path, version, fractions):
    run = shutil.copytree(FORMATS / f"run-v{version}-td", tmp_path / "run")
    assert gw.match(run, "greedy", games=100, size=4).score > 0.85
    assert read_policy(run).training["config"]["version"] == version
    config, (_, stored) = load_config(run / "config.toml"), RunFolder(run).load_checkpoint()
    assert gw.load_policy(run).fractions == config.fractions == fractions
    resumed = train(dataclasses.replace(config, steps=stored.steps + 1000), run, resume=True)
    assert resumed.evaluations[:-1] == stored.evaluations
    assert resumed.evaluations[-1].score > 0.85


def test_a_config_of_version_4_keeps_whole_stacks(tmp_path):
    (path := tmp_path / "c.toml").write_text("version = 4\nmethod = 'td'")
    assert (load_config(path).fractions, load_config(path).noise) == ((1.0,), 0.15)
    assert load_config(path, tiny_td(noise=0.3)).noise == 0.3  # as when it resumes a run


def test_the_job_that_compiles_aside_runs():
    """Its process is silent, so a failure there would only slow the first start."""
    assert pickle.loads(pickle.dumps(partial(_compile_the_rest, tiny_td().boards()[0])))() is None
