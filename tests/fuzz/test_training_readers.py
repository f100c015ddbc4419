"""Each input is refused with a message, or gives something that can be trained with."""

import dataclasses
import tomllib
from contextlib import closing

import numpy as np
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from gridwar_env.learn.checkpoint import load_checkpoint
from gridwar_env.learn.config_file import load_config
from gridwar_env.learn.methods import AllSettings, make_learner
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.train import _restore
from tests.fuzz.damage import (
    damaged,
    fewer,
    large_inputs,
    outcomes,
    restructured,
    result_of,
    spoilt_tensors,
)
from tests.paths import FORMATS

pytestmark = large_inputs

RUNS = [FORMATS / f"run-v1{kind}" for kind in ("", "-league", "-distill")] + [FORMATS / "run-v3-td"]
KEYS = [field.name for field in dataclasses.fields(AllSettings)]
# Whatever a file says, an update is short, and runs in this thread.
BRIEF = {"num_envs": 2, "rollout_steps": 12, "epochs": 1, "threads": 1, "workers": 1, "ray": None}


def as_toml(table):
    try:
        return tomli_w.dumps(table).encode(errors="replace")
    except TypeError:  # it has no null
        return b""


def configs(run):
    content = (run / "config.toml").read_bytes()
    return restructured(tomllib.loads(content.decode()), KEYS).map(as_toml) | damaged(content)


def checkpoints(run):
    return st.tuples(st.just(run), spoilt_tensors(next((run / "checkpoints").iterdir())))


def brief_learner(config):
    own = {name: value for name, value in BRIEF.items() if hasattr(config, name)}
    return make_learner(dataclasses.replace(config, **own))


def learns(learner):
    before = learner.steps
    learner.update(0.5)
    assert learner.steps > before
    assert all(np.isfinite(array).all() for array in learner.export().arrays().values())


def begin(path):
    (config := load_config(path)).check()
    is_small = config.rules.area <= 64 and getattr(config, "worlds", 1) <= 8
    is_small &= not config.fog  # fog compiles anew
    return config, brief_learner(config) if is_small else None


@fewer
@given(st.one_of(*map(configs, RUNS)))
def test_a_config(folder, content):
    (path := folder / "typed.toml").write_bytes(content)
    config, learner = result_of(begin, path) or (None, None)
    if config:
        RunFolder(folder).save_config(config)
        assert load_config(folder / "config.toml") == config
    if learner:
        with closing(learner):
            learns(learner)


def resume(learner, path):
    tensors, progress = load_checkpoint(path)
    _restore(learner, tensors, progress.steps)
    return progress


@fewer
@given(st.one_of(*map(checkpoints, RUNS)))
def test_a_checkpoint(folder, case):
    config = load_config(case[0] / "config.toml")
    (path := folder / "checkpoint.safetensors").write_bytes(case[1])
    with closing(brief_learner(config)) as learner:
        if progress := result_of(resume, learner, path):
            assert config.progress(progress.steps, progress.seconds) >= 0
            assert all(0 <= each.score <= 1 for each in progress.evaluations)
            learns(learner)


@fewer
@given(spoilt_tensors(RUNS[0] / "policy.safetensors"))
def test_a_runs_best_policy(folder, content):
    (folder / "policy.safetensors").write_bytes(content)
    outcomes["read" if (best := RunFolder(folder).best()) else "refused"] += 1
    assert best is None or (best["steps"] >= 0 and 0 <= best["selection_score"] <= 1)
