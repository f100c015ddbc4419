"""An option that does nothing is refused."""

import gymnasium
import pytest

import gridwar_env as gw

ENVS = {
    "aec": gw.env,
    "parallel": gw.parallel_env,
    "batch": lambda **options: gw.BatchEnv(2, **options),
    "single": lambda **options: gymnasium.make("GridWar-v1", **options).unwrapped,
    "vector": lambda **options: gymnasium.make_vec("GridWar-v1", 2, **options),
}


@pytest.mark.parametrize("kind", ENVS)
def test_an_env_refuses_shaping_and_rules_in_reset(kind):
    for reward in ("outcome", {"lead": 1}):
        with pytest.raises(ValueError, match="shaping does nothing"):
            ENVS[kind](shaping=3.0, reward=reward)
    env = ENVS[kind](shaping=3.0, reward="shaped")
    for options in ({"map": "last_stand"}, {"size": 4}, {"Starts": None}):
        with pytest.raises(ValueError, match="reset takes only the option"):
            env.reset(options=options)
    env.reset(options={"options": 1, "start": None})


def test_a_sequential_match_refuses_a_budget():
    with pytest.raises(ValueError, match="budget_ms does nothing"):
        gw.match("hold", "hold", games=2, size=2, sequential=True, budget_ms=1)
