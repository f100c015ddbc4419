import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st

import gridwar_env as gw
from gridwar_env.agents.registry import BUILT_INS
from gridwar_env.encoding.planes import ENEMY_UNITS, VISIBLE
from tests.boards import drawn, future, mid_game, snapshot

QUICK = ("greedy", "expectimax", "champion")  # each of the others adds a compile


@st.composite
def twins(draw):
    """Two games that differ only in the stacks that the mover cannot see."""
    seed, fog = draw(st.integers(0, 10**6)), draw(st.integers(1, 2))
    game = mid_game(seed, draw(st.integers(0, 350)), draw(st.integers(6, 9)))

    def with_units(units):
        position = game.owner, units, game.active, game.pending, game.round
        return gw.Game.from_position(*position, seed, fog=fog)

    first = with_units(game.units)
    others = np.random.default_rng(seed).exponential(20, game.units.shape)
    return first, with_units(np.where(first.visible, game.units, others))


@given(twins())
def test_visible_is_what_lies_within_reach_of_an_own_cell(pair):
    game = pair[0]
    cells = np.indices(game.owner.shape).reshape(2, -1).T
    own = np.argwhere(game.owner == game.player)
    distances = abs(cells[:, None] - own).sum(axis=2).min(axis=1)
    assert (game.visible.ravel() == (distances <= game.fog)).all()


@given(twins(), st.integers(0, 99))
def test_unseen_stacks_change_neither_observations_nor_determinize(pair, seed):
    for kind in ("board", "local"):
        assert data_equivalence(*(gw.observe(game, kind) for game in pair), exact=True)
    first, second = (game.determinize(seed) for game in pair)
    assert (snapshot(first), future(first)) == (snapshot(second), future(second))
    assert data_equivalence(gw.observe(first), gw.observe(pair[0]), exact=True)


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=() if n in QUICK else pytest.mark.slow) for n in BUILT_INS]
)
@given(pair=twins(), seed=st.integers(0, 99))
def test_unseen_stacks_change_no_agents_move(name, pair, seed):
    before = list(map(snapshot, pair))
    first, second = (gw.make_agent(name, seed).act(game) for game in pair)
    assert first == second
    assert list(map(snapshot, pair)) == before


def as_map(game):
    stacks = np.char.add(np.where(game.owner, "o", "x"), game.units.astype(str))
    return "\n".join(map(" ".join, stacks))


@given(twins(), st.integers(0, 4))
def test_unseen_stacks_change_no_reward_part_or_info(pair, action):
    seat, results = pair[0].player, []
    for game in pair:
        # With a unit in every cell none is skipped, so the turn order tells nothing either.
        units = game.units + 1
        start = gw.Game.from_position(game.owner, units, game.active)
        env = gw.env(map=as_map(start), fog=game.fog, reward="shaped", reward_parts=True)
        env.reset(seed=0)
        while env.agent_selection != env.agents[seat]:
            env.step(0)
        before = env.last()
        env.step(action)
        results.append((before, env.rewards, env.infos))
    assert data_equivalence(*results, exact=True)


def test_a_users_agent_is_handed_a_guess():
    handed = []

    class Spy:
        def act(self, game):
            handed.append(game.units.max())
            return gw.Move(gw.Direction.HOLD)

    env = gymnasium.make("GridWar-v0", opponent=Spy(), seat=1, fog=1, map="x x o o999\n" * 4)
    env.reset(seed=0)
    for _ in range(20):
        env.step(0)
    assert 0 < max(handed) < 99


def test_a_guess_varies_keeps_the_new_units_and_is_about_the_right_size():
    errors, varied = [], 0
    for seed in range(20):
        game = gw.Game(seed=seed, fog=1)
        agent = gw.make_agent("greedy", seed)
        for _ in range(250):
            game.move(*agent.act(game))
        first, second, unseen = game.determinize(1), game.determinize(2), ~game.visible
        assert (first.units[unseen & game.pending & game.supplied] >= 1).all()
        assert (first.units[~unseen] == game.units[~unseen]).all()
        varied += (first.units != second.units).any()
        errors.append(first.units[unseen].sum() / game.units[unseen].sum())
    assert 0.8 < np.median(errors) < 1.25
    assert varied >= 16


def test_observations_mark_what_is_unseen():
    game = drawn("[x1] o2 o3\nx. x. o4\nx. o5 o6", fog=1)
    planes, _ = gw.observe(game, "board")
    assert planes[VISIBLE].tolist() == [[1, 1, 0], [1, 1, 1], [1, 1, 0]]
    assert ((2 * planes[ENEMY_UNITS]) ** 2).round().tolist() == [[0, 2, 0], [0, 0, 4], [0, 5, 0]]
    assert gw.observe(game, "local")[0][6:175:7].sum() == 1  # (2, 2) is beyond the window


def test_state_is_the_board_without_fog():
    foggy, clear = (gymnasium.make("GridWar-v0", opponent="hold", fog=fog) for fog in (1, None))
    hidden, whole = (env.reset(seed=0)[0] for env in (foggy, clear))
    assert (foggy.unwrapped.state() == whole).all()
    assert (hidden != whole).any()
    batch, vector = (
        gw.BatchEnv(2, fog=1),
        gymnasium.make_vec("GridWar-v0", 2, opponent="hold", fog=1),
    )
    batch.reset(seed=0)
    vector.reset(seed=0)
    assert (batch.state() == gw.BatchEnv(2).reset(seed=0).observation).all()
    assert (vector.state()[0] == whole).all()


def test_fog_changes_no_rule_and_a_loser_sees_nothing():
    env, clear = gw.env(size=4, fog=1), gw.Game(4, 0)
    env.reset(seed=0)
    agents = gw.make_agent("greedy"), gw.make_agent("hold")
    while not clear.over:
        move = agents[clear.player].act(clear)
        clear.move(*move)
        env.step(move.direction)
        assert snapshot(env.game) == snapshot(clear)
    assert env.observe("player_1")["observation"][[VISIBLE, ENEMY_UNITS]].max() == 0


def test_records_and_replays_keep_the_fog(tmp_path):
    options = {"games": 2, "size": 5, "records": tmp_path / "games.jsonl"}
    assert gw.match("greedy", "champion", fog=2, replays=tmp_path / "all", **options).new_games == 2
    assert gw.match("greedy", "champion", fog=2, **options).new_games == 0
    assert gw.Replay.load(min((tmp_path / "all").iterdir())).game().fog == 2
    with pytest.raises(ValueError, match="holds games on 5x5 with fog 2"):
        gw.match("greedy", "champion", **options)


@pytest.mark.parametrize("fog", [0, -1, 1.5, True, 201])
def test_a_bad_radius_is_refused(fog):
    with pytest.raises(ValueError, match="fog must be a whole number from 1 to 200"):
        gw.Game(fog=fog)
