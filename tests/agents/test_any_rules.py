"""Every bot plays the game that it is in."""

import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.agents.registry import BUILT_INS
from tests.boards import WIDE_RANGES, drawn, moves_of

ATTACKERS = [name for name in BUILT_INS if name not in ("hold", "random", "ppo", "champion")]
WINDING = """
x  ^  x  x  x  ^  o
x  ^  x  ^  x  ^  o
x  x  x  ^  x  x  o
"""


def quick(name):
    return f"{name}:worlds=2" if name in ("rollout", "expectimax", "planner") else name


@pytest.mark.parametrize("name", BUILT_INS)
def test_no_move_is_illegal(name):
    for seed, size in enumerate([(2, 7), (7, 3), (6, 12)]):
        game = gw.Game(size, seed, max_rounds=5, terrain=0.5, **WIDE_RANGES)
        agent = gw.make_agent(quick(name), seed)
        while not game.over:
            move = agent.act(game)
            assert move.direction in game.legal_directions()
            game.move(*move)


@pytest.mark.parametrize("name", [name for name in ATTACKERS if name != "rollout"])
def test_its_way_leads_round_mountains(name):
    game, agent = gw.Game(seed=0, map=WINDING, max_rounds=60), gw.make_agent(quick(name))
    while not game.over:
        game.move(*agent.act(game) if game.player == 0 else (gw.Direction.HOLD,))
    assert game.winner == 0


@pytest.mark.parametrize("name", ["greedy", "front_goal", "allocator", "sector", "scenario"])
def test_its_odds_come_from_the_rules(name):
    position = "x. x. o. \n x. [x3] o3 \n x. x. o."
    assert gw.Direction.RIGHT not in moves_of(name, drawn(position))
    assert moves_of(name, drawn(position, defender_strength=0.25)) == {gw.Direction.RIGHT}
    fort = drawn(position, defender_strength=0.5, terrain=[[0, 0, 0], [0, 0, 2], [0, 0, 0]])
    assert gw.Direction.RIGHT not in moves_of(name, fort)


@pytest.mark.parametrize("name", BUILT_INS)
def test_the_rate_of_reinforcement_only_scales_its_games(name):
    ends = [gw.GameBatch(2, 0, size=5, max_rounds=6, terrain=0.3, reinforcement=r) for r in (1, 16)]
    for games in ends:
        games.play_out(quick(name))
    assert np.array_equal(16 * ends[0].units, ends[1].units)


def test_greedy_takes_a_city_before_a_plain():
    game = drawn("x. o. o. \n x. [x3] o. \n x. o. o.", terrain=[[0, 0, 0], [0, 0, 0], [0, 3, 0]])
    assert moves_of("greedy", game) == {gw.Direction.DOWN}
