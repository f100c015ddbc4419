"""Pairs of games that differ only in what the rules hide, played on while they look the same."""

import gymnasium
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.openspiel import from_game
from tests.boards import WIDE_RANGES

SHAPE, FRACTIONS = (4, 7), (1.0, 0.5)
KNOWN = gw.Encoder(
    lambda games, _: (
        np.stack([games.belief, games.units, games.determinize(0, True).units], 1)
        + games.events.after.sum()
    ),
    gymnasium.spaces.Box(0, np.inf, (3, *SHAPE), np.float64),
)


def twins(chance, fog):
    rules = {"size": SHAPE, "terrain": 0.2, **WIDE_RANGES}
    games = gw.GameBatch(1, int(chance.integers(2**32)), **rules)
    games.play_out("random", moves=int(chance.integers(60)))
    games = games.replace(fog=fog)
    scales = np.where(games.visible, 1, chance.uniform(0.7, 1.4, SHAPE))
    other = games.replace(units=games.units * scales, fog=None).replace(fog=fog)
    return games[0], other[0]


def seen_by(me, game):
    """The cells that the rules show, worked out without the code under test."""
    seen, is_open = game.owner == me, game.owner >= 0
    for _ in range(0 if game.fog == "blind" else game.fog):
        wide = np.pad(seen, 1)
        seen = is_open & (
            seen | wide[2:, 1:-1] | wide[:-2, 1:-1] | wide[1:-1, 2:] | wide[1:-1, :-2]
        )
    return seen


def public(me, game):
    stacks = game.units * seen_by(me, game)
    return game.owner.tolist(), game.pending.tolist(), stacks.tolist(), game.active, game.round


def fights(game, move):
    step = {0: (0, 0), 1: (-1, 0), 2: (0, 1), 3: (1, 0), 4: (0, -1)}[move.direction]
    return game.owner[tuple(np.add(game.active, step))] != game.player


def follow(state, game, move):
    """Make the move in OpenSpiel, and the draws of chance that lead to this game."""
    state.apply_action(move.direction and move.direction + 4 * (move.fraction == 1))
    while state.is_chance_node():
        own = state.position
        skipped = own.pending & (~game.pending | (own.round < game.round)) & (own.units == 0)
        cell = np.argwhere(skipped)[0] if skipped.any() else game.active
        state.apply_action(int(np.ravel_multi_index(cell, SHAPE)))


def knowledge(me, env, state):
    game, agent = env.unwrapped.game, f"player_{me}"
    known = [env.observe(agent), env.rewards[agent], env.infos[agent]]
    if game.player == me:
        known += [game.events, game.belief, state.information_state_string(me)]
        known += [gw.observe(game, kind) for kind in ("planes", "local-v1", KNOWN)]
        known += [game.determinize(1, memory)._states for memory in (False, True)]
        known += [gw.make_agent(name).act(game) for name in ("greedy:memory=true", "champion-v2")]
    return known


def compare(seed, fog, knowledge):
    """Play a pair, and count the steps and the fights that were compared."""
    chance = np.random.default_rng(seed)
    pair = twins(chance, fog)
    options = {"observation": "events", "reward": "shaped", "reward_parts": True}
    envs = [gw.env(start=game, fractions=FRACTIONS, **options) for game in pair]
    for env in envs:
        env.reset(seed=seed)
    me, games = pair[0].player, [env.unwrapped.game for env in envs]
    states, steps, battles = [from_game(game, splits=2) for game in games], 0, 0
    while steps < 40 and not games[0].over and public(me, games[0]) == public(me, games[1]):
        np.testing.assert_equal(*map(knowledge, [me, me], envs, states))
        actions = chance.integers(9, size=2)
        moves = [gw.to_move(games[0], action, FRACTIONS) for action in actions]
        is_fight = [fights(games[0], move) for move in moves]
        if seen_by(me, games[0])[games[0].active] or any(is_fight):
            actions[1], moves[1] = actions[0], moves[0]  # or else the enemy's moves differ too
        for env, state, game, action, move in zip(envs, states, games, actions, moves, strict=True):
            env.step(int(action))
            follow(state, game, move)
        steps, battles = steps + 1, battles + is_fight[0]
    return steps, battles


@pytest.mark.parametrize("fog", ["blind", 1])
def test_nothing_leaks(fog):
    steps, battles = np.sum([compare(seed, fog, knowledge) for seed in range(20)], axis=0)
    assert steps > 200
    assert battles > 20


def test_the_comparison_notices_a_leak():
    def leaky(me, env, state):
        return env.unwrapped.game.belief + 1e-9 * env.unwrapped.game.units.sum()

    with pytest.raises(AssertionError):
        compare(0, "blind", leaky)
