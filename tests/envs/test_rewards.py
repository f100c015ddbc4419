import gymnasium
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.sb3 import GridWarVecEnv
from tests.boards import random_legal

SHAPED = {"size": 4, "reward": "shaped"}


def lead(game):
    worth = game.units + 4 * game.supplied + 0.5
    return (worth * (1 - 2 * game.owner)).sum() / worth.sum()


def play_aec(seed, **options):
    """The moves of a game, and each agent's rewards from `last` and from `rewards`."""
    env, generator = gw.env(**options), np.random.default_rng(seed)
    env.reset(seed=seed)
    moves, from_last, from_rewards = [], ([], []), np.zeros(2)
    for agent in env.agent_iter():
        seen, reward, terminated, truncated, _ = env.last()
        player = env.possible_agents.index(agent)
        from_last[player].append(reward)
        assert not truncated
        if terminated:
            env.step(None)
        else:
            moves.append((player, int(random_legal(seen["action_mask"], generator))))
            env.step(moves[-1][1])
            from_rewards += list(env.rewards.values())
    return env.game, moves, from_last, from_rewards


def replaying(moves, seat):
    """An opponent function that makes the other seat's moves of a recorded game."""
    actions = iter([action for player, action in moves if player != seat])
    return lambda observations, masks: [next(actions)]


@pytest.mark.parametrize("seed", range(4))
def test_rewards_earned_off_turn_reach_their_player(seed):
    game, moves, from_last, from_rewards = play_aec(seed, **SHAPED)
    assert "00010" in "".join(str(player) for player, _ in moves)
    outcome = {0: 1, 1: -1, None: 0}[game.winner]
    expected = outcome + 10 * (lead(game) - lead(gw.Game(4, seed)))
    assert from_rewards == pytest.approx([expected, -expected])
    assert [sum(rewards) for rewards in from_last] == pytest.approx(from_rewards)


def test_the_outcome_is_paid_exactly_once():
    game, _, from_last, _ = play_aec(0, size=2)
    assert [reward for reward in from_last[game.winner] if reward] == [1]
    assert [reward for reward in from_last[1 - game.winner] if reward] == [-1]


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize("seed", range(3))
def test_one_game_pays_the_same_in_every_view(seed, seat):
    _, moves, _, returns = play_aec(seed, **SHAPED)
    own = [action for player, action in moves if player == seat]
    totals = {}

    batch = gw.BatchEnv(1, **SHAPED)
    batch.reset(seed)
    totals["batch"] = sum(batch.step([action]).rewards[0, seat] for _, action in moves)

    single = gymnasium.make("GridWar-v0", opponent=replaying(moves, seat), seat=seat, **SHAPED)
    single.reset(seed=seed)
    totals["single"] = sum(single.step(action)[1] for action in own)

    vector = gymnasium.make_vec(
        "GridWar-v0", 1, opponent=replaying(moves, seat), seat=seat, **SHAPED
    )
    vector.reset(seed=seed)
    totals["vector"] = sum(vector.step([action])[1][0] for action in own)

    spare = [(1 - seat, 0)] * 50  # this one restarts at once, and its opponent may move first
    sb3 = GridWarVecEnv(1, opponent=replaying(moves + spare, seat), seat=seat, **SHAPED)
    sb3.seed(seed)
    sb3.reset()
    totals["sb3"] = sum(sb3.step(np.array([action]))[1][0] for action in own)

    assert totals == pytest.approx(dict.fromkeys(totals, returns[seat]), abs=1e-4)
