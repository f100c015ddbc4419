import copy

import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import parallel_api_test, parallel_seed_test
from pettingzoo.test.state_test import state_test

import gridwar_env as gw
from gridwar_env.encoding.planes import ACTIVE, PENDING
from tests.boards import snapshot

AGENTS = ("player_0", "player_1")
OPTIONS = [
    {},
    {"size": 3, "fractions": (0.5, 1.0), "reward": "shaped"},
    {"size": 5, "fog": 1, "map": "train", "reward_parts": True},
]


def holding(size=8):
    return {agent: np.zeros(size * size, int) for agent in AGENTS}


@pytest.mark.parametrize("options", OPTIONS)
def test_pettingzoos_own_tests(options, capsys):
    parallel_api_test(gw.parallel_env(strict=True, **options))
    parallel_seed_test(lambda: gw.parallel_env(**options))
    state_test(gw.env(**options), gw.parallel_env(**options))
    assert "Passed Parallel API test" in capsys.readouterr().out


@pytest.mark.parametrize("options", OPTIONS)
def test_the_same_orders_give_the_same_game_as_in_the_aec_env(options, tmp_path):
    parallel, aec = gw.parallel_env(replays=tmp_path, **options), gw.env(**options)
    parallel.reset(seed=3)
    aec.reset(seed=3)
    game, chance = aec.game, np.random.default_rng(0)
    while parallel.agents:
        orders = chance.integers(aec.action_space("player_0").n, size=(2, game.size, game.size))
        _, rewards, ended, *_ = parallel.step(dict(zip(AGENTS, orders, strict=True)))
        paid, round_number = 0.0, game.round
        while game.round == round_number and not game.over:
            in_board_frame = orders[0] if game.player == 0 else orders[1][:, ::-1]
            aec.step(in_board_frame[game.active])
            paid += aec.rewards["player_1"]
        assert snapshot(parallel.game) == snapshot(game)
        assert (rewards["player_1"], ended["player_0"]) == (pytest.approx(paid), game.over)
    assert snapshot(gw.Replay.load(next(tmp_path.iterdir())).game()) == snapshot(game)


def test_nothing_of_the_rounds_order_shows():
    envs = [
        pettingzoo.make("parallel", "gridwar/gridwar-v0", map="x x o\no x o\nx x o") for _ in "ab"
    ]
    first, second = ((env.reset(seed=seed), env.state()) for seed, env in enumerate(envs))
    assert envs[0].game.active != envs[1].game.active
    assert data_equivalence(first, second, exact=True)
    assert (first[1][PENDING].min(), first[1][ACTIVE].max()) == (1, 0)


def test_the_mask_forbids_just_what_leaves_the_board():
    env = gw.parallel_env(size=2)
    seen, _ = env.reset()
    expected = [[1, 0, 1, 1, 0], [1, 0, 0, 1, 1], [1, 1, 1, 0, 0], [1, 1, 0, 0, 1]]
    assert [seen[agent]["action_mask"].tolist() for agent in AGENTS] == [expected] * 2
    *_, infos = env.step(holding(2) | {"player_1": [4, 0, 0, 0]})
    assert [infos[agent]["illegal"] for agent in AGENTS] == [False, True]


@pytest.mark.parametrize(
    ("orders", "cause"),
    [
        ({"player_0": [0] * 4}, "orders for both agents"),
        (holding(2) | {"player_2": [0] * 4}, "unknown agent 'player_2'"),
        (holding(2) | {"player_1": [0] * 5}, "orders of player_1: expected 4 actions"),
        (holding(2) | {"player_1": [0, 0, 5, 0]}, "index 2 must be a whole number from 0 to 4"),
        (holding(2) | {"player_1": [0, 1, 0, 0]}, r"player_1 for its cell \(0, 1\) is masked"),
    ],
)
def test_bad_orders_are_refused_and_nothing_is_played(orders, cause):
    env = gw.parallel_env(size=2, strict=True)
    env.reset(seed=0)
    with pytest.raises(ValueError, match=cause):
        env.step(orders)
    assert snapshot(env.game) == snapshot(gw.Game(2, 0))


def test_a_copy_goes_on_alone_and_an_ended_game_needs_a_reset():
    env = gw.parallel_env(max_rounds=1, render_mode="rgb_array")
    env.reset(seed=0)
    twin = copy.deepcopy(env)
    assert data_equivalence(twin.step(holding()), env.step(holding()), exact=True)
    assert env.render().ndim == 3
    with pytest.raises(ResetNeeded):
        env.step(holding())


def test_the_local_observation_is_refused():
    with pytest.raises(ValueError, match="no active cell"):
        gw.parallel_env(observation="local")


def test_a_seed_reaches_the_generator_that_wrappers_use():
    env = gw.parallel_env()  # a random frame skip draws from `unwrapped.np_random`
    env.reset(seed=7)
    env.reset()
    assert env.unwrapped.np_random.random() == np.random.default_rng(7).random()
