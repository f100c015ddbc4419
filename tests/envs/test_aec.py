import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import gridwar_env as gw
from tests.boards import random_legal, snapshot


def masked_action(env):
    return int(np.argmin(env.last()[0]["action_mask"]))


@pytest.mark.parametrize("kind", ["board", "local"])
def test_the_env_plays_the_game_of_its_seed_as_observe_and_to_move_say(kind):
    fractions, generator = (0.25, 1.0), np.random.default_rng(0)
    env = gw.env(size=5, max_rounds=10, observation=kind, fractions=fractions)
    game = gw.Game(5, 7, max_rounds=10)
    env.reset(seed=7)
    while not game.over:
        assert env.agent_selection == f"player_{game.player}"
        seen, (observation, mask) = env.last()[0], gw.observe(game, kind, fractions)
        assert env.observation_space(env.agent_selection).contains(seen)
        assert (seen["observation"] == observation).all()
        assert (seen["action_mask"] == mask).all()
        action = random_legal(mask, generator)
        game.move(*gw.to_move(game, action, fractions))
        env.step(action)
        assert snapshot(env.unwrapped.game) == snapshot(game)
    assert all(env.terminations.values())


def test_the_waiting_agent_may_only_hold():
    env = gw.env()
    env.reset(seed=0)
    mask = env.observe(f"player_{1 - env.game.player}")["action_mask"]
    assert (mask.dtype, mask.tolist()) == (np.int8, [1, 0, 0, 0, 0])


def test_a_masked_action_holds_and_the_info_says_so():
    env, game = gw.env(size=2), gw.Game(2, 0)
    env.reset(seed=0)
    mover = env.agent_selection
    env.step(masked_action(env))
    game.move(gw.Direction.HOLD)
    assert snapshot(env.game) == snapshot(game)
    assert env.infos[mover] == {"illegal": True, "start_index": -1}


def test_a_refused_action_changes_nothing():
    env = gw.env(size=2, strict=True)
    env.reset(seed=0)
    with pytest.raises(ValueError, match="is masked"):
        env.step(masked_action(env))
    for action in (5, -1, 1.0, None, "1"):
        with pytest.raises(ValueError, match="action must be a whole number from 0 to 4"):
            env.step(action)
    assert snapshot(env.game) == snapshot(gw.Game(2, 0))


def test_a_step_before_reset_is_refused():
    with pytest.raises(ResetNeeded, match="reset"):
        gw.env().step(0)


def test_ansi_rendering_draws_the_board():
    env = gw.env(size=2, render_mode="ansi")
    env.reset(seed=0)
    status, top, bottom, _ = env.render().splitlines()
    assert status == f"Round 1 of 100: player {env.game.player} to move {env.game.active}"
    assert (top + bottom).count("X 1.0") == (top + bottom).count("O 1.0") == 2
    assert "[" in (top, bottom)[env.game.active[0]]
