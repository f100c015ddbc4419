"""What holds for all the environments alike."""

import copy
import dataclasses
import pickle
import random
import re

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.utils.wrappers import OrderEnforcingWrapper

import gridwar_env as gw
from gridwar_env.sb3 import GridWarVecEnv

MAKERS = {
    "aec": lambda **options: OrderEnforcingWrapper(gw.env(**options)),
    "single": lambda **options: gymnasium.make("GridWar-v1", **options),
    "vector": lambda **options: gymnasium.make_vec("GridWar-v1", 3, **options),
    "batch": lambda **options: gw.BatchEnv(3, **options),
    "sb3": lambda **options: GridWarVecEnv(3, **options),
}
pytestmark = pytest.mark.parametrize("kind", MAKERS)


def started(kind):
    env = MAKERS[kind](size=3, max_rounds=3, reward="shaped")
    if kind == "sb3":
        env.seed(1)
        env.reset()
    else:
        env.reset(seed=1)
    return env


def step(kind, env, action):
    """One step, and then a reset where the env needs one."""
    if kind == "batch":
        result = env.step([action] * 3)
        return [getattr(result, field.name) for field in dataclasses.fields(result)]
    if kind in ("vector", "sb3"):
        return env.step(np.full(3, action))
    result = env.step(action) or env.last()
    if result[2]:
        env.reset()
    return result


def play(kind, env, steps=40):
    return [step(kind, env, number % 5) for number in range(steps)]


def overwrite(value):
    if isinstance(value, np.ndarray):
        value[...] = 0
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            overwrite(part)


def test_what_a_step_returns_is_the_callers_to_keep_and_to_change(kind):
    kept, env = play(kind, started(kind)), started(kind)
    for number, expected in enumerate(kept):
        result = step(kind, env, number % 5)
        assert data_equivalence(result, expected, exact=True)
        overwrite(result)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_in_mid_round_goes_on_identically_and_independently(kind, duplicate):
    env = started(kind)
    play(kind, env, 3)
    twin = duplicate(env)
    assert data_equivalence(play(kind, twin), play(kind, env), exact=True)


def test_copies_from_read_only_buffers_share_nothing(kind):
    env, buffers = started(kind), []
    pickled = pickle.dumps(env, 5, buffer_callback=buffers.append)
    frozen = [bytes(buffer.raw()) for buffer in buffers]
    expected = play(kind, env)
    for _ in range(2):
        assert data_equivalence(play(kind, pickle.loads(pickled, buffers=frozen)), expected)


def test_global_generators_are_untouched(kind):
    def states():
        return random.getstate(), pickle.dumps(np.random.get_state())  # noqa: NPY002

    before = states()
    play(kind, started(kind))
    assert states() == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sise": 8}, "unknown option 'sise'. Did you mean 'size'?"),
        ({"size": 200}, "size must be a whole number from 2 to 100, not 200"),
        ({"observation": "lcoal"}, "Did you mean 'local'?"),
        ({"reward": None}, "reward must be one of"),
        ({"shaping": float("nan")}, "shaping must be"),
        ({"fractions": 0.5}, "fractions must list"),
        ({"fractions": (0.5, 0)}, "each of fractions"),
        ({"strict": "yes"}, "strict must be true or false"),
    ],
)
def test_a_bad_option_is_named(kind, options, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        MAKERS[kind](**options)
