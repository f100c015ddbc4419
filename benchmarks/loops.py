"""Loops that play random legal actions, and receive the observation and the mask at each step."""

import random
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray
from timing import Subject

import gridwar_env as gw

BATCH = 1024


def random_legal(masks: NDArray[Any], generator: np.random.Generator) -> NDArray[np.intp]:
    return (generator.random(masks.shape, np.float32) + masks).argmax(axis=1)


def aec_loop(name: str, env: Any) -> Subject:
    """PettingZoo's usual loop, for a whole game."""
    env.reset(seed=0)
    choose = random.Random(0).choice

    def run() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
            else:
                env.step(choose(seen["action_mask"].nonzero()[0].tolist()))
                steps += 1
        return steps

    return Subject(name, run, env.last()[0]["observation"].nbytes)


def batch_steps(name: str, env: gw.BatchEnv) -> Subject:
    """Only `step` is timed. The env goes on from where it stands."""
    step = env.step(np.zeros(env.num_envs, np.int64))
    actions, generator = np.zeros(env.num_envs, np.intp), np.random.default_rng(0)

    def choose() -> None:
        actions[:] = random_legal(step.action_mask, generator)

    def run() -> int:
        nonlocal step
        step = env.step(actions)
        return env.num_envs

    return Subject(name, run, step.observation[0].nbytes, choose)


def batch_loop(name: str, **options: Any) -> Subject:
    """Choosing the actions is timed too."""
    steps = batch_steps(name, started(BATCH, **options))

    def run() -> int:
        steps.prepare()
        return steps.run()

    return Subject(name, run, steps.observation_bytes)


def bare_copy(name: str) -> Subject:
    """Of every array that a step returns. As in a loop of steps, the last copy is still held."""
    step = started(BATCH).step(np.zeros(BATCH, np.int64))
    arrays = [each for each in vars(step).values() if isinstance(each, np.ndarray)]
    held: list[NDArray[Any]] = []

    def run() -> int:
        held[:] = [array.copy() for array in arrays]
        return BATCH

    return Subject(name, run, step.observation[0].nbytes)


def started(num_envs: int, **options: Any) -> gw.BatchEnv:
    env = gw.BatchEnv(num_envs, **options)
    env.reset(seed=0)
    return env


def vector_loop(name: str, opponent: str) -> Subject:
    """A step is one move of the learner's, and the opponent's replies."""
    env = gymnasium.make_vec("GridWar-v1", BATCH, opponent=opponent)
    observations, info = env.reset(seed=0)
    generator = np.random.default_rng(0)

    def run() -> int:
        nonlocal info
        *_, info = env.step(random_legal(info["action_mask"], generator))
        return BATCH

    return Subject(name, run, observations[0].nbytes)


def level_loop(name: str, chooses: str | None, opponent: str | None) -> Subject:
    """Steps on short levels. It gives each new game its next level, as a "game" or an "index"."""
    levels = gw.GameBatch(200, seed=0, map="train", terrain=0.2, max_rounds=20)
    env: Any = gw.BatchEnv(BATCH, start=levels)
    if opponent:
        options: Any = {"opponent": opponent, "start": levels, "autoreset_mode": "SameStep"}
        env = gymnasium.make_vec("GridWar-v1", BATCH, **options)
    env.reset(seed=0)
    actions, generator = np.zeros(BATCH, np.intp), np.random.default_rng(0)

    def choose() -> None:
        actions[:] = random_legal(env.games.action_mask(), generator)

    def run() -> int:
        step = env.step(actions)
        if chooses and len(ids := (step[2] if opponent else step.terminated).nonzero()[0]):
            own = ids % len(levels)
            env.set_next_start(ids, own if chooses == "index" else levels[own])
        return BATCH

    for _ in range(3000):  # so that the games end at different times
        choose()
        run()
    return Subject(name, run, prepare=choose)
