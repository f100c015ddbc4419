"""Value networks: their values, their moves, and their file."""

import json
import re

import gymnasium
import numpy as np
import pytest
import safetensors.numpy

import gridwar_env as gw
from gridwar_env._jit import kernel
from gridwar_env.agents.load import load
from gridwar_env.agents.neural.policy_file import read_policy
from gridwar_env.agents.registry import shipped_file
from gridwar_env.agents.value import afterstates as after
from gridwar_env.game.activation import carry_out
from gridwar_env.game.state import unpack
from tests.boards import WIDE_RANGES, drawn, mid_game, mirrored, snapshot

NAME = "champion-v1"
RULES = {
    "default": {},
    "terrain and ranges": {"size": (6, 12), "terrain": 0.3, **WIDE_RANGES},
    "large": {"size": 17},
}


@kernel
def evaluate_after(states, tools, direction):
    """The whole board's score after a move, with the weight before it and the lead after it."""
    header, cells = unpack(states, 0)
    weight = after.score_weight(header)
    carry_out(header, cells, direction, 1.0)
    score = after.score(header, cells, tools, 0, after.WHOLE_BOARD)
    return after.stretched_lead(header) / weight + score


def positions(rules, count=60):
    games = gw.GameBatch(count, 0, **rules)
    games.play_out(NAME, moves=3 * games.shape[0] * games.shape[1])
    return [game for game in games if not game.over]


@pytest.mark.parametrize("rules", RULES)
def test_the_incremental_gains_are_those_of_a_full_evaluation(rules):
    games, captures = positions(RULES[rules]), 0
    network = expand(read_policy(shipped_file(NAME)).weights)
    player = load(NAME).player(games[0])
    for game in games:
        tools, gains = after.evaluator(network, game.shape), player.action_values(game).scores
        full = {way: evaluate_after(game.copy()._states, tools, int(way)) for way in gains}
        for way, gain in gains.items():
            (moved := game.copy()).move(way, advance=False)
            captures += (moved.owner != game.owner).any()
            expected = (full[way] - full[gw.Direction.HOLD]) * (1 - 2 * game.player)
            assert moved.over or gain == pytest.approx(expected, abs=1e-6)
    assert captures >= 5


def test_the_value_changes_sign_when_the_sides_are_swapped():
    games, policy = [mid_game(seed, 40 + 5 * seed) for seed in range(40)], gw.load_policy(NAME)
    values = policy.values(gw.GameBatch.of(games))
    assert values == pytest.approx(-policy.values(gw.GameBatch.of(map(mirrored, games))), abs=1e-6)
    assert values.min() < -0.2 < 0.2 < values.max()


def test_values_foretell_the_winner_and_change_no_game():
    games, policy = gw.GameBatch(200, 0), gw.load_policy(NAME)
    games.play_out(NAME, moves=200)
    before = snapshot(games[0])
    values = policy.values(games)
    assert (snapshot(games[0]), policy.values(games[0]).tolist()) == (before, [values[0]])
    assert np.abs(values).max() <= 1
    games.play_out(NAME)
    assert (policy.values(games) == np.array([1, -1, 0])[games.winner]).all()
    assert (np.sign(values) == policy.values(games)).mean() > 0.7
    assert policy.values(games[:0]).shape == (0,)


def test_a_decision_has_the_value_of_the_afterstate_that_the_agent_picks():
    policy, agent = gw.load_policy(NAME), gw.make_agent(NAME)
    for game in positions({}, 10):
        value = policy.values(game)
        game.move(*agent.act(game), advance=False)
        assert policy.values(game) == value


def test_an_envs_games_have_the_values_of_the_same_games_outside_it():
    env, games = gw.BatchEnv(8, observation="board"), gw.GameBatch(8, 0)
    env.reset(options={"start": games})
    for _ in range(100):
        env.step(np.full(8, 2))
    rebuilt = [
        gw.Game.from_position(each.owner, each.units, each.active, each.pending)
        for each in env.games
    ]
    policy = gw.load_policy(NAME)
    assert policy.values(env.games) == pytest.approx(policy.values(gw.GameBatch.of(rebuilt)))


@pytest.mark.parametrize("spec", [NAME, f"{NAME}:worlds=4"])
def test_it_takes_the_last_cell(spec):
    game = drawn("x9 x9 x9 \n x. [x1] o. \n x900 x9 x900")
    assert gw.make_agent(spec).act(game).direction == gw.Direction.RIGHT


@pytest.mark.parametrize("rules", [{}, {"size": 24, "terrain": 0.2}])
def test_it_finishes_won_games(rules):
    assert gw.match(NAME, "hold", games=4, **rules).endings["conquest"] == 4


def test_it_moves_with_the_largest_stacks():
    game = drawn("x1e12 [x1e12] o1e12 o1e12 \n x1e12 x1e12 o1 o1e12", reinforcement=0.01)
    assert np.isfinite(gw.load_policy(NAME).values(game)).all()
    assert gw.make_agent(f"{NAME}:worlds=2").act(game).direction in game.legal_directions()


def test_a_search_follows_its_seed_and_changes_some_moves():
    games = positions({})
    plain, first, again = (
        [gw.make_agent(spec, 3).act(game) for game in games]
        for spec in (NAME, f"{NAME}:worlds=8", f"{NAME}:worlds=8")
    )
    assert first == again
    assert 0 < sum(map(tuple.__ne__, plain, first)) < len(games) / 2


def test_a_search_is_an_envs_opponent_and_has_a_version_of_its_own():
    env = gymnasium.make("GridWar-v1", opponent=f"{NAME}:worlds=2", size=3)
    env.reset(seed=0)
    while not (step := env.step(0))[2]:
        pass
    assert step[4]["outcome"] == -1
    plain, search = gw.match(NAME, f"{NAME}:worlds=2", games=2, size=3).versions
    assert search == f"{plain}:worlds=2"


def test_only_a_value_network_has_values_and_only_of_games():
    with pytest.raises(ValueError, match="champion is a policy network"):
        gw.load_policy("champion").values(gw.Game())
    with pytest.raises(ValueError, match="expected a Game or a GameBatch"):
        gw.load_policy(NAME).values(np.zeros(3))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"extra": np.zeros(1)}, "has the arrays first, second, bias, outputs"),
        ({"first": np.zeros((5, 64))}, "first has the shape (5, 64)"),
        ({"first": np.zeros((5, 40))}, "a multiple of 32"),
        ({"first": np.zeros(())}, "its width must be"),
        ({"bias": np.full(16, np.nan)}, "the largest weight in bias"),
    ],
)
def test_a_file_that_does_not_fit_is_refused(tmp_path, change, message):
    arrays = read_policy(shipped_file(NAME)).arrays() | change
    metadata = {"gridwar_policy": json.dumps({"version": 3, "network": "value"})}
    path = tmp_path / "value.safetensors"
    safetensors.numpy.save_file({k: v.astype("f4") for k, v in arrays.items()}, path, metadata)
    with pytest.raises(ValueError, match=re.escape(message)):
        gw.make_agent(path)
