"""`gw.train`, and the policies of a run's evaluations."""

import csv
import signal

import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.cli import main
from tests.paths import FORMATS

TINY = {"size": 3, "max_rounds": 4, "num_envs": 4, "eval_games": 2, "report": []}
PPO = TINY | {"method": "ppo", "hidden": [8], "rollout_steps": 8, "batch_size": 16}
PPO |= {"steps": 160, "eval_every": 50}
TD = TINY | {"width": 32, "opponent": "greedy", "steps": 1e3, "eval_every": 300}
PROBE = np.eye(232)[:20]


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    seen = []
    run = gw.train(
        tmp_path_factory.mktemp("run"), callback=seen.append, **PPO | {"report": ["hold"]}
    )
    return run, seen


def test_the_callback_and_the_run_have_the_numbers_of_the_folder(trained):
    run, seen = trained
    assert [each["steps"] for each in seen] == [32, 64, 96, 128, 160]
    assert {type(value) for each in seen for value in each.values()} == {int, float}
    scores = [(each["steps"], each["eval/score"]) for each in seen if "eval/score" in each]
    with (run.out / "curve.csv").open() as file:
        assert run.curve == [{k: float(v) for k, v in row.items()} for row in csv.DictReader(file)]
    assert scores == [(row["steps"], row["score"]) for row in run.curve]
    assert (run.steps, run.finished, run.report[0]["opponent"]) == (160, True, "hold")
    assert gw.match(run, "hold", games=2, size=3).agents[0] == str(run.out)


def test_it_trains_as_the_command_does(tmp_path):
    (config := tmp_path / "td.toml").write_text('method = "td"\nwidth = 64\nsteps = 1e3')
    flags = (
        "--size 3 --max-rounds 4 --num-envs 4 --eval-games 2 --width 32 --opponent greedy --report"
    )
    main(["train", "--out", str(tmp_path / "a"), "--config", str(config), *flags.split()])
    gw.train(tmp_path / "b", config=config, width=np.int64(32), opponent="greedy", **TINY)
    first, second = ((tmp_path / name / "policy.safetensors").read_bytes() for name in "ab")
    assert first == second


def test_false_stops_and_saves_and_the_run_resumes(tmp_path):
    run = gw.train(tmp_path, callback=lambda metrics: np.int64(metrics["steps"]) < 1, **TD)
    assert (run.finished, [row["steps"] for row in run.curve]) == (False, [run.steps])
    with pytest.raises(ValueError, match="is not empty"):
        gw.train(tmp_path, **TD)
    resumed = gw.train(tmp_path, resume=True)
    assert (resumed.finished, resumed.curve[0]) == (True, run.curve[0])


@pytest.mark.parametrize(
    ("callback", "error"),
    [
        (lambda _: 1 / 0, ZeroDivisionError),
        (lambda _: signal.raise_signal(signal.SIGINT), KeyboardInterrupt),
    ],
)
def test_an_exception_and_ctrl_c_are_raised_once_the_run_is_saved(tmp_path, callback, error):
    with pytest.raises(error):
        gw.train(tmp_path, callback=callback, **TD)
    assert gw.load_policy(tmp_path).values(gw.Game(seed=0)).shape == (1,)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"minuts": 1}, "Did you mean 'minutes'"),
        ({"callback": 3}, "callback must be a function"),
        ({"hidden": [8]}, "hidden is a setting of method 'ppo'"),
        ({"resume": True}, "no run to resume"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(tmp_path, settings, message):
    with pytest.raises(ValueError, match=message):
        gw.train(tmp_path / "run", **settings)
    assert not list(tmp_path.iterdir())


def test_a_step_names_the_policy_that_the_run_had_at_that_evaluation(trained, tmp_path):
    run, _ = trained
    logits = {
        step: gw.load_policy(f"{run.out}:step={step}").logits(PROBE) for step in (50, 64, 1e2, 160)
    }
    stopped = gw.train(tmp_path, callback=lambda metrics: metrics["steps"] < 64, **PPO)
    assert (logits[50] == logits[64]).all()
    assert (logits[64] == gw.load_policy(stopped).logits(PROBE)).all()
    assert len({each.tobytes() for each in logits.values()}) == 3
    assert (
        len(gw.sweep(f"{run.out}:sample=true", {"step": [64, 128]}, games=2, size=3).matches) == 2
    )
    for step in (70, 161):
        with pytest.raises(
            ValueError, match=f"no policy of step {step}. It has the steps 64, 128, 160"
        ):
            gw.make_agent(f"{run.out}:step={step}")


def test_a_run_that_kept_only_its_best_policy_has_that_step():
    gw.make_agent(f"{FORMATS / 'run-v1'}:step=102400")
    with pytest.raises(ValueError, match="It has the steps 102400"):
        gw.make_agent(f"{FORMATS / 'run-v1'}:step=5")
    with pytest.raises(ValueError, match="is one policy"):
        gw.make_agent("champion:step=5")
