"""Two games that differ only in hidden stacks must look the same to the blind player."""

import gymnasium
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.agents.registry import BUILT_INS
from tests.boards import snapshot

WHOLE_STATE = gw.Encoder(
    lambda games, _: np.stack([games.units, games.visible, games.determinize(0).units], axis=1),
    gymnasium.spaces.Box(0, np.inf, (3, 5, 6)),
)


def twins(seed, terrain=0.0):
    """A mid-game position at the front, twice, with other enemy stacks in each."""
    games, chance = gw.GameBatch(1, seed, size=(5, 6), terrain=terrain), np.random.default_rng(seed)
    games.play_out("random", seed, moves=60)
    while not gw.observe(games[0], "local-v1")[0][175:220:9].any():
        games.play_out("random", chance.integers(99), moves=1)
    game = games[0]
    is_enemy = game.owner == 1 - game.player
    stacks = [
        np.where(is_enemy, chance.uniform(0.1, top, game.shape), game.units) for top in (1, 40)
    ]
    rest = game.active, game.pending, game.round, seed
    return [
        gw.Game.from_position(game.owner, units, *rest, fog="blind", terrain=game.terrain)
        for units in stacks
    ]


@pytest.mark.parametrize("kind", ["board", "local", "planes", "local-v1", WHOLE_STATE])
def test_the_observations_are_the_same(kind):
    for seed in range(10):
        pair = twins(seed, 0.0 if kind in ("board", "local") else 0.3)
        np.testing.assert_equal(*(gw.observe(game, kind) for game in pair))


def test_only_own_cells_are_visible_and_a_world_does_not_depend_on_the_rest():
    for seed in range(10):
        one, other = twins(seed, 0.3)
        assert (one.visible == (one.owner != 1 - one.player)).all()
        assert one.determinize(seed)._states.tobytes() == other.determinize(seed)._states.tobytes()
        assert snapshot(one) != snapshot(other)


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT_INS)
def test_every_built_in_makes_the_same_moves(name):
    for seed in range(10):
        assert len({gw.make_agent(name, seed).act(game) for game in twins(seed, 0.3)}) == 1


@pytest.mark.parametrize("env_id", ["GridWar-v1", "GridWarLocal-v1"])
def test_rewards_and_info_are_the_same_until_a_fight(env_id):
    def seen(game):
        options = {"start": game, "seat": game.player, "reward_parts": True}
        env = gymnasium.make(env_id, opponent="hold", **options)
        return [env.reset(seed=0), *(env.step(0) for _ in range(40))]

    np.testing.assert_equal(*map(seen, twins(0, 0.3)))


def test_a_users_agent_is_given_the_same_games():
    class Spy:
        def act(self, game):
            given.append(snapshot(game))
            return gw.Direction.HOLD

    given = []
    for game in twins(1):
        gw.GameBatch.of([game]).play_out(Spy(), moves=1)
    assert given[0] == given[1]
