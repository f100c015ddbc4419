import dataclasses
import os
import shutil
import signal
from types import SimpleNamespace

import pytest
import torch
from numba.core.compiler_lock import global_compiler_lock

import gridwar_env as gw
from gridwar_env.agents.load import load
from gridwar_env.learn.config_file import load_config, settled
from gridwar_env.learn.ppo.learner import PPO
from gridwar_env.learn.report import report
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.train import train
from gridwar_env.parallel import stopwatch
from tests.learn.runs import TINY, logged, tiny
from tests.paths import FORMATS


def contents(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_a_run_leaves_its_folder_with_the_best_policy(tmp_path):
    progress = train(TINY, tmp_path)
    assert {file.name for file in tmp_path.iterdir()} >= {"versions.json", "curve.csv", "curve.png"}
    assert load_config(tmp_path / "config.toml") == TINY
    assert len(list((tmp_path / "checkpoints").iterdir())) == 3
    scores = [evaluation.score for evaluation in progress.evaluations]
    assert logged(tmp_path, "eval/score") == scores
    assert load(tmp_path).weights.training["selection_score"] == max(scores)


def test_loading_an_opponent_does_not_reseed_the_learner():
    before = torch.get_rng_state()
    gw.make_agent(FORMATS / "run-v1", seed=3).act(gw.Game())
    assert torch.equal(torch.get_rng_state(), before)


def test_training_uses_both_seats():
    env = PPO(tiny(num_envs=64), None)._env
    env.reset()
    assert {info["seat"] for info in env.reset_infos} == {0, 1}


def test_ctrl_c_saves_and_resume_continues_counters_schedule_and_optimiser(tmp_path):
    def interrupt(progress, metrics):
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

    def fill_disk(progress, metrics):
        if progress.steps == 256:
            monkeypatch.setattr(os, "fsync", full_disk)

    with pytest.raises(OSError, match="No space"):
        train(TINY, tmp_path, on_update=fill_disk)
    monkeypatch.undo()
    assert RunFolder(tmp_path).load_checkpoint()[1].steps == 256
    assert train(TINY, tmp_path, resume=True).steps == 512


@pytest.mark.parametrize("change", [{"steps": 1024}, {"report_games": 4}])
def test_a_resume_that_cannot_write_keeps_the_report(tmp_path, monkeypatch, change):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    train(config := dataclasses.replace(TINY, report=("hold",), report_games=2), tmp_path)
    report(config, tmp_path)
    before = (tmp_path / "report.csv").read_bytes()
    with pytest.raises(ValueError, match="has used its budget"):
        train(config, tmp_path, resume=True)
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        train(dataclasses.replace(config, **change), tmp_path, resume=True)
    assert (tmp_path / "report.csv").read_bytes() == before


@pytest.mark.parametrize("damage", [lambda own: b"cut short", lambda own: own[:-64] + b"?" * 64])
def test_a_damaged_checkpoint_gives_way_to_the_one_before_it(tmp_path, damage):
    train(TINY, tmp_path)
    (last := max((tmp_path / "checkpoints").iterdir())).write_bytes(damage(last.read_bytes()))
    assert RunFolder(tmp_path).load_checkpoint()[1].steps == 384


def test_a_failed_evaluation_loses_no_training(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("gridwar_env.learn.train.summarise", lambda *_, **__: 1 / 0)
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


@pytest.mark.parametrize(
    "change",
    [
        {"opponent": "gredy"},
        {"device": "abacus"},
        {"start_from": "gone.safetensors"},
        {"playout_policy": "gredy", "method": "distill"},
    ],
)
def test_a_bad_setting_writes_nothing(tmp_path, change):
    with pytest.raises(ValueError, match=next(iter(change.values()))):
        train(tiny(**change), tmp_path / "run")
    assert not list(tmp_path.iterdir())


def test_compiling_uses_none_of_the_minutes(tmp_path, monkeypatch):
    clock, update = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now), PPO.update

    def slow_update(learner, progress):
        with global_compiler_lock:
            clock.now += 1000
        clock.now += 20
        return update(learner, progress)

    clock.process_time = clock.perf_counter
    monkeypatch.setattr(stopwatch, "time", clock)
    monkeypatch.setattr(PPO, "update", slow_update)
    progress = train(tiny(steps=None, minutes=1, eval_every=10**6), tmp_path)
    assert (progress.steps, progress.seconds) == (3 * 128, 60)


def test_a_run_that_was_killed_in_its_first_write_can_begin_again(tmp_path):
    (tmp_path / ".config.toml.0123abcd.part").touch()
    assert train(tiny(steps=128), tmp_path).steps == 128


def test_a_kill_in_an_evaluation_leaves_a_policy_and_the_resumed_run_makes_that_row(tmp_path):
    def kill(played, total):
        raise SystemExit

    with pytest.raises(SystemExit):
        train(TINY, tmp_path, on_games=kill)
    for spec in (tmp_path, f"{tmp_path}:step=128"):
        assert gw.match(spec, "hold", games=2, size=2).games == 2
    run = gw.train(tmp_path, resume=True, eval_games=2)
    assert [(row["steps"], row["wins"] + row["draws"] + row["losses"]) for row in run.curve] == [
        (steps, 2) for steps in (128, 256, 384, 512)
    ]


def test_ctrl_c_ends_an_evaluation_that_would_never_end(tmp_path):
    calls = []

    def press(played, total):
        calls.append(total)
        if len(calls) == 1:
            signal.raise_signal(signal.SIGINT)

    endless = tiny(steps=1, size=40, eval_games=10**4, opponent="hold")
    progress = train(endless, tmp_path, on_games=press)
    assert (progress.steps, progress.evaluations, set(calls)) == (128, [], {10**4})
    assert RunFolder(tmp_path).load_checkpoint()[1].steps == 128


@pytest.mark.parametrize("method", ["ppo", "league", "distill", "td"])
def test_the_defaults_shrink_on_a_large_board_and_a_stored_run_keeps_its_own(method, tmp_path):
    large = settled({"method": method, "size": 100}, None, None)
    assert (large.eval_games, large.report) <= (4, ("greedy",))
    assert large.num_envs <= (512 if method in ("ppo", "league") else 12)
    RunFolder(tmp_path).save_config(stored := dataclasses.replace(large, eval_games=200))
    assert settled({}, None, tmp_path) == stored
