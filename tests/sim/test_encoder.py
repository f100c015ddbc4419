import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box

import gridwar_env as gw
from tests.boards import drawn, future
from tests.sim.envs import KINDS, AnyEnv


def three_planes(games, players):
    """Those that begin the "board" observation."""
    own, units = games.owner == players[:, None, None], np.sqrt(games.units) / 2
    planes = np.stack([own, own * units, ~own * units], axis=1)
    return np.where(players[:, None, None, None] == 1, planes[..., ::-1], planes)


def encoder(size, function=three_planes):
    return gw.Encoder(function, Box(0, np.inf, (3, size, size)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fog", [None, 1])
def test_an_encoder_sees_what_the_board_observation_does(kind, fog):
    options = {"size": 4, "max_rounds": 40 if kind in KINDS[:3] else 2, "fog": fog}
    own, board = (AnyEnv(kind, observation=each, **options) for each in (encoder(4), "board"))
    for mine, theirs in [
        (own.reset(), board.reset()),
        *((own.hold(), board.hold()) for _ in range(36)),
    ]:
        assert mine.dtype == np.float32
        np.testing.assert_allclose(mine, theirs[:, :3], rtol=1e-6)


@pytest.mark.parametrize("size", [2, 3, 7, 8, 9, 17])
def test_the_vector_code_gives_an_encoder_the_games_own_arrays(size):
    def compare(known, players):
        for name in ("owner", "units", "supplied", "pending"):
            assert np.array_equal(getattr(known, name), getattr(games, name))
        known.play_out("greedy")  # its own copy, whose arrays follow it
        assert np.array_equal(known.units, [game.units for game in known])
        return three_planes(known, players)

    games = gw.GameBatch(5, seed=0, size=size, max_rounds=5)
    games.play_out("greedy", moves=2 * size**2)
    assert games.observe(encoder(size, compare))[0].shape == (5, 3, size, size)


def test_final_observations_spaces_and_function_opponents_use_the_encoder():
    env = gw.BatchEnv(2, size=2, max_rounds=1, observation=encoder(2))
    env.reset(seed=0)
    steps = [pickle.loads(pickle.dumps(env)).step([0, 0])] + [env.step([0, 0]) for _ in range(4)]
    assert [len(step.final_observation) for step in steps] == [0, 0, 0, 0, 2]
    assert steps[-1].final_observation.shape == (2, 2, 3, 2, 2)
    assert env.single_observation_space == encoder(2).space

    def opponent(observations, masks):
        shapes.add(observations.shape[1:])
        return np.zeros(len(masks), int)

    shapes = set()
    gymnasium.make_vec("GridWar-v0", 8, opponent=opponent, observation=encoder(8)).reset(seed=0)
    assert shapes == {(3, 8, 8)}


@pytest.mark.parametrize("player", ["player_0", "player_1"])
def test_nothing_hidden_from_the_observer_reaches_an_encoder(player):
    def spy(games, players):
        world = games.determinize(0)
        seen.append(pickle.dumps((games, games.visible, world.units, future(games[0]))))
        return three_planes(games, players)

    def start(hidden):
        rear = {"player_0": (1, hidden), "player_1": (hidden, 1)}[player]
        row = "x{} x1 o1 o{} \n".format(*rear)
        return drawn("x1 [x1] o1 o1 \n" + row * 3, fog=1)

    seen = []
    for seed, hidden in ((0, 5), (1, 9)):
        env = gw.env(start=start(hidden), observation=encoder(4, spy))
        env.reset(seed=seed)
        env.observe(player)
    assert seen[0] == seen[1]
    visible = pickle.loads(seen[0])[1][0]
    assert visible[0].tolist() == [player == "player_0", True, True, player == "player_1"]


def test_orders_cannot_depend_on_who_is_first_to_act():
    def spy(games, players):
        seen.add(pickle.dumps((games, players)))
        return three_planes(games, players)

    seen, env = set(), gw.parallel_env(size=4, observation=encoder(4, spy))
    for seed in range(8):
        env.reset(seed=seed)
    assert len(seen) == 2


def test_an_encoder_that_reuses_its_buffer_changes_no_earlier_observation():
    def fill(games, players):
        buffer[:] = games.pending.sum()
        return buffer

    buffer = np.zeros((1, 1), np.int64)
    env = gw.BatchEnv(1, observation=gw.Encoder(fill, Box(0, 64, (1,), np.int64)))
    steps = env.reset(seed=0), env.step([0])
    assert [step.observation.item() for step in steps] == [63, 62]


def test_a_wrong_encoder_is_named():
    with pytest.raises(ValueError, match="needs a function"):
        gw.Encoder("board", Box(0, 1, (1,)))
    with pytest.raises(ValueError, match="one shape"):
        gw.Encoder(three_planes, gymnasium.spaces.Dict(a=Box(0, 1, (1,))))
    with pytest.raises(ValueError, match=r"shape \(2, 3, 4, 4\), not \(2, 3, 8, 8\)"):
        gw.BatchEnv(2, observation=encoder(4)).reset()
