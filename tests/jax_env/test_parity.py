"""The JAX env against the engine. A state holds its own rules, so one compile serves them all."""

from functools import cache, partial

import jax
import numpy as np
import pytest
from scipy import stats

import gridwar_env as gw
import gridwar_env.jax as gj
from gridwar_env.encoding.observations import observer
from gridwar_env.game.games import headers_of
from gridwar_env.game.worth import known_lead
from gridwar_env.jax import starts
from gridwar_env.jax.bitboards import packed, unpacked
from gridwar_env.jax.compiling import games_last
from gridwar_env.jax.game import TIE_MARGIN
from gridwar_env.jax.observations import OBSERVATIONS
from tests.boards import WIDE_RANGES, drawn

pytestmark = pytest.mark.xdist_group("jax parity")

SHAPE, FRACTIONS, GAMES = (5, 7), (0.5, 1.0), 512
GRIDS = ("owner", "supplied", "pending", "terrain")


@cache
def compiled(shape):
    env = gj.make(size=shape, fractions=FRACTIONS, reward="shaped")
    return env, jax.jit(jax.vmap(env.step))


def keys(seed, count=GAMES):
    return jax.random.split(jax.random.key(seed), count)


def random_rules(random):
    ranged = WIDE_RANGES if random.random() < 0.6 else {}
    fog, tiebreak = random.choice([None, None, 1, 2, "blind"]), random.choice([None, "territory"])
    return {"max_rounds": int(random.integers(1, 8)), "fog": fog, "tiebreak": tiebreak, **ranged}


def random_position(random, shape):
    """Of any kind: whole stacks that tie, empty boards, cut-off land and last cells."""
    rules = random_rules(random)
    terrain = gw.Game(shape, int(random.integers(2**32)), terrain=random.choice([0, 0.4])).terrain
    cells = np.argwhere(terrain != gw.Terrain.MOUNTAIN)
    active, other = map(tuple, random.permutation(cells)[:2])
    owner = (random.random(shape) < random.choice([0, 0.2, 0.5, 0.8, 1])).astype(int)
    beside = cells[np.abs(cells - active).sum(axis=1) == 1]
    owner[active], owner[tuple(beside[0]) if random.random() < 0.5 else other] = random.permutation(
        2
    )
    units = (
        random.integers(6, size=shape) if random.random() < 0.5 else random.exponential(4, shape)
    )
    units = np.float32(units * (random.random(shape) < random.choice([0, 0.3, 1])) * (terrain != 1))
    units[active] = max(units[active], random.integers(1, 6))
    pending = (random.random(shape) < random.choice([0, 0.1, 0.7])) & (terrain != 1)
    pending[active] = False
    number = int(random.integers(rules["max_rounds"])) + 1
    seed = int(random.integers(2**32))
    return gw.Game.from_position(
        owner, units, active, pending, number, seed, terrain=terrain, **rules
    )


def follow(games, actions, states):
    """Play the actions in the engine, and activate the cells that JAX did."""
    after = jax.device_get(states.game)
    games.step(actions, FRACTIONS, advance=False)
    for _ in range(2 * after.owner[0].size + 1):
        is_behind = (games.round < after.round)[:, None, None]
        skipped = (games.pending & (games.units == 0) & (is_behind | ~after.pending)).reshape(
            len(games), -1
        )
        waits = (games.player < 0) & ~games.over
        if not waits.any():
            return after
        cells = np.stack(np.divmod(skipped.argmax(axis=1), games.shape[1]), axis=1)
        cells = np.where(skipped.any(axis=1)[:, None], cells, after.active)
        games.activate(np.where(waits[:, None], cells, -1))
    raise AssertionError("the engine does not reach JAX's decision")


def assert_agree(games, after, tolerance):
    for name in (*GRIDS, "round", "over", "winner"):
        np.testing.assert_array_equal(getattr(after, name), getattr(games, name), name)
    for name in ("active", "player"):
        assert (getattr(after, name) == getattr(games, name))[~games.over].all()
    # The square law subtracts squares, so it is those that float32 holds to its precision.
    scale = games.units.max(axis=(1, 2), keepdims=True) ** 2 + 1
    assert (np.abs(after.units.astype(float) ** 2 - games.units**2) / scale).max() < tolerance


def legal_actions(random, states):
    masks = np.asarray(states.legal_action_mask)
    return (random.random(masks.shape) + masks).argmax(axis=1)


def barely_captures(games, actions):
    """By more than the engine's margin for a tie, and less than float32's. No exact tie does."""
    whole, less = games.copy(), games.copy()
    whole.step(actions, FRACTIONS)
    less.step(actions, np.multiply(FRACTIONS, 1 - 2 * TIE_MARGIN))
    return (whole.owner != less.owner).any(axis=(1, 2))


def potentials(games):
    outcomes = np.array([1, -1, 0])[games.winner]
    return outcomes + 10 * np.array([known_lead(header, 0) for header in headers_of(games)])


@cache
def moved(shape):
    random, (env, step) = np.random.default_rng(0), compiled(shape)
    games = gw.GameBatch.of([random_position(random, shape) for _ in range(GAMES)])
    states, before = env.from_game(games), potentials(games)
    assert (states.legal_action_mask == games.observe("planes", FRACTIONS)[1]).all()
    states = step(states, actions := legal_actions(random, states), keys(0))
    return games, states, follow(games, actions, states), potentials(games) - before


@pytest.mark.parametrize("shape", [SHAPE, (2, 2), pytest.param((3, 70), marks=pytest.mark.slow)])
def test_one_move_gives_the_engines_position_ending_and_rewards(shape):
    games, states, after, rewards = moved(shape)
    assert_agree(games, after, 2e-5)
    np.testing.assert_allclose(states.rewards, np.stack([rewards, -rewards], 1), atol=2e-4)
    assert (states.terminated == games.over).all()
    assert set(games.winner[games.over]) == {-1, 0, 1}


@pytest.mark.parametrize("kind", OBSERVATIONS)
def test_both_players_see_what_they_do_in_the_engine(kind):
    games, states, *_ = moved(SHAPE)
    plain = ~games.terrain.any(axis=(1, 2)) | (kind in ("planes", "local-v1"))
    observe = jax.jit(jax.vmap(OBSERVATIONS[kind], (0, None)))
    for player in (0, 1):
        players = np.full(GAMES, player, np.int8)
        expected, _ = observer(kind, SHAPE, 5).many(games, np.arange(GAMES), players)
        found = np.asarray(observe(states.game, player))
        np.testing.assert_allclose(found[plain], expected[plain], atol=1e-3)


def test_whole_games_agree_when_the_same_cells_are_activated():
    random, (env, step) = np.random.default_rng(1), compiled(SHAPE)
    rules = [random_rules(random) | {"terrain": random.choice([0, 0.3])} for _ in range(GAMES)]
    games = gw.GameBatch.of([gw.Game(SHAPE, seed, **each) for seed, each in enumerate(rules)])
    states, bot = env.from_game(games), gw.make_agent("front_goal")
    for number in range(1000):
        planned = bot.act_batch(games, range(GAMES))
        actions = np.where(
            np.arange(GAMES) % 2, planned + 4 * (planned > 0), legal_actions(random, states)
        )
        actions[barely_captures(games, actions)] = 0
        states = step(states, actions, keys(number))
        assert_agree(games, follow(games, actions, states), 1e-3)
        if games.over.all():
            break
    assert games.over.all()


@pytest.mark.parametrize(
    ("text", "captures"),
    [("[x4] o3 \n x. o.", False), ("[x5] o3 \n x. x.", False), ("[x4.0001] o3 \n x. o.", True)],
)
def test_an_exact_tie_goes_to_the_defender(text, captures):
    (env, step), game = compiled((2, 2)), drawn(text)
    scales = 1 + np.arange(GAMES) / 7  # at which float32 rounds either way
    games = gw.GameBatch.of(
        [gw.Game.from_position(game.owner, each * game.units, game.active) for each in scales]
    )
    states = step(env.from_game(games), np.full(GAMES, 6), keys(0))
    assert (states.game.owner[:, 0, 1] == 1 - captures).all()


def test_the_next_cell_is_uniform_and_empty_cells_are_skipped_as_in_a_shuffle():
    (env, step), units = compiled(SHAPE), np.ones(SHAPE)
    units[1] = 0
    game = gw.Game.from_position(np.indices(SHAPE)[1] // 4, units, (0, 0))
    states = env.from_game(gw.GameBatch.of([game] * GAMES))
    after = [step(states, np.zeros(GAMES, int), keys(seed)).game for seed in range(40)]
    active, pending = (
        np.concatenate([getattr(each, name) for each in after]) for name in ("active", "pending")
    )
    cells, counts = np.unique(active, axis=0, return_counts=True)
    assert cells.tolist() == np.argwhere(game.pending & (units > 0)).tolist()
    assert stats.chisquare(counts).pvalue > 0.001
    skips = np.minimum((~pending[:, 1]).sum(axis=1), 2)
    none, one = stats.nhypergeom(len(cells) + 7, 7, 1).pmf([0, 1])
    expected = len(skips) * np.array([none, one, 1 - none - one])
    assert stats.chisquare(np.bincount(skips), expected).pvalue > 0.001


def test_greedy_picks_a_move_that_the_engines_greedy_does():
    games, states, *_ = moved(SHAPE)
    found = jax.jit(jax.vmap(lambda state, key: gj.greedy(state, key, FRACTIONS)))(states, keys(1))
    bot = gw.make_agent("greedy")
    picks = np.array([bot.act_batch(games, range(GAMES)) for _ in range(60)])
    is_picked = (picks + 4 * (picks > 0) == np.asarray(found)).any(axis=0)
    assert is_picked[~games.over & (headers_of(games)["fog"] >= 0)].all()


def test_a_state_comes_back_as_the_game_that_it_is():
    (games, states, *_), (env, _) = moved(SHAPE), compiled(SHAPE)
    states = jax.device_get(states)
    for place in range(100):
        found, game = env.to_game(jax.tree.map(lambda each: each[place], states)), games[place]  # noqa: B023
        assert all((getattr(found, name) == getattr(game, name)).all() for name in GRIDS)
        assert (found.over, found.winner, found.round, found.fog) == (
            game.over,
            game.winner,
            game.round,
            game.fog,
        )
        assert found.rules.defender_strength == pytest.approx(game.rules.defender_strength)
    assert env.to_game(env.from_game(gw.Game(SHAPE))).rules == gw.Game(SHAPE).rules


@pytest.mark.parametrize("shape", [(2, 2), (5, 7)])
def test_the_mountains_are_those_that_raising_them_in_order_gives(shape):
    def is_bottleneck(is_open, row, col):
        ring = [is_open[1 + row + down, 1 + col + right] for down, right in starts._RING]
        return sum(ring[k] and not (ring[k + 1] and ring[(k + 2) % 8]) for k in (0, 2, 4, 6)) > 1

    wishes = np.random.default_rng(0).random((200, *shape)) < 0.3
    wishes |= wishes[:, ::-1, ::-1]
    raised = games_last(partial(starts._mountains, shape))
    found = jax.jit(jax.vmap(lambda each: unpacked(raised(packed(each)), shape)))(wishes)
    for wish, mountains in zip(wishes, found, strict=True):
        is_open = np.pad(np.ones(shape, bool), 1)
        for cell in map(tuple, np.argwhere(wish)[: (wish.sum() + 1) // 2]):
            twin, after = tuple(np.subtract(shape, cell) - 1), is_open.copy()
            after[1:, 1:][cell] = False
            if not is_bottleneck(is_open, *cell) and not is_bottleneck(after, *twin):
                after[1:, 1:][twin], is_open = False, after
        assert (mountains == ~is_open[1:-1, 1:-1]).all()
    assert 0 < found.sum() < wishes.sum() or shape == (2, 2)
