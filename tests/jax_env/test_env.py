import importlib
import os
import subprocess
import sys
import typing
from functools import cache

import jax
import numpy as np
import pgx
import pytest
from pgx.experimental import auto_reset
from scipy import stats

import gridwar_env as gw
import gridwar_env.jax as gj
from tests.boards import drawn

SHARDED = """
import sys
import gridwar_env
assert "jax" not in sys.modules
import jax, gridwar_env.jax as gj
from jax.sharding import Mesh, NamedSharding, PartitionSpec

env = gj.make(size=3, max_rounds=5, observation="board")

def play(key):
    def move(state, key):
        for_action, for_chance = jax.random.split(key)
        return env.step(state, gj.random(state, for_action), for_chance), None
    return jax.lax.scan(move, env.init(key), jax.random.split(key, 45))[0]

keys, play_all = jax.random.split(jax.random.key(0), 16), jax.jit(jax.vmap(play))
sharding = NamedSharding(Mesh(jax.devices(), ("games",)), PartitionSpec("games"))
whole, spread = play_all(keys), play_all(jax.device_put(keys, sharding))
assert len(spread.observation.addressable_shards[0].data) == 4
assert whole.terminated.all() and len({each.tobytes() for each in whole.game.units}) > 8
assert jax.tree.all(jax.tree.map(lambda a, b: (a == b).all(), *jax.device_get((whole, spread))))
"""


@pytest.mark.filterwarnings("ignore::DeprecationWarning:pgx")
def test_pgxs_api_test_passes_but_for_its_list_of_ids_and_its_picture(monkeypatch):
    module = importlib.import_module("pgx._src.api_test")
    monkeypatch.setattr(module, "EnvId", typing.Literal["gridwar"])
    monkeypatch.setattr(module, "os", type("os", (), {"remove": lambda path: None}))
    # pgx's own choice of actions takes only batches, and so fails that test for its own games too.
    monkeypatch.setattr(
        module,
        "act_randomly",
        jax.jit(lambda key, mask: jax.random.categorical(key, jax.numpy.log(1.0 * mask))),
    )
    monkeypatch.setattr(gj.State, "save_svg", lambda self, path: None)
    env = gj.make(size=3, max_rounds=4)
    assert isinstance(env, pgx.Env)
    pgx.api_test(env, num=3)


def test_a_long_run_under_auto_reset_has_the_engines_starts_and_greedy_wins_it():
    rules = {"size": (3, 5), "terrain": 0.4, "max_rounds": 10, "defender_break": (0.2, 0.7)}
    env, count = gj.make(tiebreak="territory", **rules), 1000

    def move(state, key):
        for_bot, for_chance = jax.random.split(key)
        action = jax.numpy.where(
            state.current_player, gj.random(state, for_bot), gj.greedy(state, for_bot)
        )
        after = auto_reset(env.step, env.init)(state, action, for_chance)
        is_sound = state.legal_action_mask[action] & (abs(after.observation - 2) <= 2).all()
        return after, (is_sound, after.terminated, after.rewards)

    def run(state, key):
        return jax.lax.scan(move, state, jax.random.split(key, 500))[1]

    keys = jax.random.split(jax.random.key(0), count)
    states = jax.device_get(jax.jit(jax.vmap(env.init))(keys))
    first, some = states.game, jax.tree.map(lambda each: each[:50], (states, keys))
    is_sound, ended, rewards = jax.device_get(jax.jit(jax.vmap(run))(*some))
    assert is_sound.all()
    assert ended.sum(axis=1).min() >= 3
    assert not rewards.sum(axis=-1).any()
    assert not rewards[~ended].any()
    assert rewards[ended][:, 0].mean() > 0.7

    games = gw.GameBatch(count, 0, **rules)
    assert (first.terrain == first.terrain[:, ::-1, ::-1]).all()
    for name in ("terrain", "owner", "units"):
        own, engines = getattr(first, name), getattr(games, name)
        for value in np.unique(engines):
            assert (
                np.abs((own == value).mean(axis=0) - (engines == value).mean(axis=0)).max() < 0.08
            )
    assert stats.kstest(first.rules.defender_break, stats.uniform(0.2, 0.5).cdf).pvalue > 0.001
    for place in range(200):  # it refuses a board that mountains cut in two
        gw.Game.from_position(
            first.owner[place],
            first.units[place],
            tuple(first.active[place]),
            terrain=first.terrain[place],
        )


def test_a_typed_map_starts_as_in_the_engine():
    game, env = gw.Game(map="twin_cities", seed=0), gj.make(map="twin_cities")
    state = jax.jit(env.init)(jax.random.key(0))
    for name in ("owner", "units", "supplied", "terrain"):
        assert (getattr(state.game, name) == getattr(game, name)).all()
    assert (env.observation_shape, env.num_actions) == (state.observation.shape, 5)


@pytest.mark.slow
def test_sharded_over_four_devices_it_plays_the_same_games():
    flags = {"XLA_FLAGS": "--xla_force_host_platform_device_count=4", "JAX_PLATFORMS": "cpu"}
    subprocess.run([sys.executable, "-c", SHARDED], env=os.environ | flags, check=True)


def test_a_jax_policy_is_compiled_for_few_sizes_of_batch():
    sizes = []

    @jax.jit
    def forward(seen):
        sizes.append(len(seen))
        return seen[:, :5] * 0 + np.array([0, 0, 1, 0, 0])

    plain = gw.policy_agent(lambda seen: [[0, 0, 1, 0, 0]] * len(seen))
    found, expected = (
        gw.match(each, "random", games=30, size=3) for each in (gw.policy_agent(forward), plain)
    )
    assert (found.rounds, found.wins) == (expected.rounds, expected.wins)
    assert set(sizes[1:]) <= {1, 2, 4, 8, 16, 32}


@cache
def small_env():
    env = gj.make(size=2, max_rounds=1, tiebreak="territory")
    return env, jax.jit(jax.vmap(env.step, (None, 0, None)))


def after_each(state, actions):
    return jax.device_get(small_env()[1](state, actions, jax.random.key(0)))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint32])
def test_an_action_means_the_same_in_every_integer_type(dtype):
    state = small_env()[0].from_game(drawn("x1 [o4] \n x. o."))
    found, expected = (after_each(state, np.arange(6, dtype=each)) for each in (dtype, np.int32))
    jax.tree.map(np.testing.assert_array_equal, found, expected)
    assert found.game.owner[gw.Direction.RIGHT, 0, 0] == 1  # player 1's right is the board's left


@pytest.mark.parametrize("text", ["[x4] o1* \n x. o.", "x1 o. \n x. [o4]", "x. x1 \n x. [o4]"])
def test_a_masked_or_unknown_action_loses_and_leaves_the_board_alone(text):
    env, game = small_env()[0], drawn(text, round=1, max_rounds=1, tiebreak="territory")
    state = env.from_game(game)
    masked = np.flatnonzero(~state.legal_action_mask)
    after = after_each(state, np.int32([*masked, 5, 6, -1, -5]))
    assert after.terminated.all()
    assert after.game.over.all()
    assert (after.game.winner == 1 - game.player).all()
    assert (after.rewards[:, game.player] == -1).all()
    assert (after.rewards[:, 1 - game.player] == 1).all()
    for name in ("owner", "units", "pending"):
        assert (getattr(after.game, name) == getattr(game, name)).all()

    lost = jax.tree.map(lambda each: each[-1], after)
    assert (env.to_game(lost).over, env.to_game(lost).winner) == (True, 1 - game.player)
    later = after_each(lost, np.arange(-1, 5, dtype=np.int32) * 2)
    assert not later.rewards.any()
    assert (later.game.winner == 1 - game.player).all()


def test_a_byte_is_a_legal_action_where_there_are_more_actions_than_it_holds():
    env = gj.make(size=2, fractions=tuple(np.arange(1, 65) / 64))
    state = env.from_game(drawn("x1* [o4] \n x. o."))
    after = jax.jit(env.step)(state, np.uint8(4 * 31 + gw.Direction.DOWN), jax.random.key(0))
    assert not after.terminated
    assert after.game.units[:, 1].tolist() == [2, 2]


def traced_step(action):
    env = small_env()[0]
    return jax.eval_shape(lambda key: env.step(env.init(key), action, key), jax.random.key(0))


def waiting():
    (game := gw.Game(size=2)).move(0, advance=False)
    return game


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gj.make(sise=4), "Did you mean 'size'"),
        (lambda: gj.make(map="train"), "does not generate maps"),
        (lambda: gj.make(terrain=0.2, observation="local"), "cannot show terrain"),
        (lambda: gj.make().from_game(gw.Game(size=4)), "plays on 8x8, not on 4x4"),
        (lambda: gj.make(size=2).from_game(waiting()), "waits for chance"),
        (lambda: traced_step(1.5), "one integer, not float32"),
        (lambda: traced_step(np.arange(2)), "use jax.vmap"),
        (
            lambda: jax.eval_shape(
                lambda key: (env := gj.make()).step(env.init(key), 0), jax.random.key(0)
            ),
            "needs a key",
        ),
        (
            lambda: jax.eval_shape(
                lambda key: gj.random(gj.make(fractions=(0.5, 1)).init(key), key), jax.random.key(0)
            ),
            "pass the env's fractions",
        ),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.slow
def test_the_alphazero_search_finds_a_win_that_takes_two_moves_of_one_player():
    from examples import jax_alphazero as example

    # Only the two stacks together take the last cell, and the game ends after the second one acts.
    text = "x. x. x. x. \n x. [x4] x4* o4 \n x. x. x. x. \n x. x. x. x."
    game = drawn(text, round=1, max_rounds=1)
    layers = jax.tree.map(np.zeros_like, example.new_network(jax.random.key(0)))
    states = example.env.from_game(gw.GameBatch.of([game] * 32))
    # `auto_reset` marks a new game as terminated, to report the end of the game before it.
    is_restarted = np.arange(32) >= 16
    states = states.replace(terminated=is_restarted)
    search = jax.jit(example.search, static_argnums=3)
    found = search(layers, jax.random.key(0), states, 64)
    considered = np.asarray(found.search_tree.summary().visit_counts[:, gw.Direction.RIGHT] > 0)
    assert min(considered[is_restarted].sum(), considered[~is_restarted].sum()) > 8
    assert (found.action[considered] == gw.Direction.RIGHT).all()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["jax_ppo", "jax_alphazero"])
def test_an_example_trains_and_plays(name, capsys):
    importlib.import_module(f"examples.{name}").main(minutes=1e-6, envs=4, games=2)
    assert "greedy: " in (printed := capsys.readouterr().out)
    assert "raised" not in printed
