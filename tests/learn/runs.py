"""Tiny runs of each method, and ways to look into their folders."""

import numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from gridwar_env.learn.methods import METHODS as KINDS
from gridwar_env.learn.run_folder import RunFolder

SMALL = {"size": 4, "max_rounds": 10, "batch_size": 64, "eval_games": 4, "report": ()}
METHODS = {
    "ppo": {"mix": ("hold", "random")},
    "league": {"snapshot_every": 128, "pool_size": 3},
    "distill": {"value_channels": (4,), "replay_size": 1000, "workers": 1},
}
CONV = {"observation": "board", "network": "conv", "channels": (8, 8, 4)}


def tiny(method=None, **changes):
    own = {"steps": 512, "hidden": (16,), "num_envs": 8, "rollout_steps": 16, "eval_every": 128}
    return KINDS[method or "ppo"](**SMALL | own | METHODS.get(method, {}) | changes)


def tiny_td(**changes):
    own = {"steps": 3000, "num_envs": 4, "width": 32, "eval_every": 800, "opponent": "greedy"}
    return KINDS["td"](**SMALL | own | changes)


TINY = tiny()


def last_weights(path):
    tensors, _ = RunFolder(path).load_checkpoint()
    return np.concatenate([tensors[name].ravel() for name in sorted(tensors)])


def logged(path, name):
    events = EventAccumulator(str(path / "tensorboard")).Reload().Scalars(name)
    return [event.value for event in events]
