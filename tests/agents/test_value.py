"""Value networks: their values, their moves, and their file."""

import dataclasses
import itertools
import json
import re

import gymnasium
import numpy as np
import pytest
import safetensors.numpy

import gridwar_env as gw
from gridwar_env._jit import kernel
from gridwar_env.agents.neural.policy import stored_agent
from gridwar_env.agents.neural.policy_file import read_policy, save_policy
from gridwar_env.agents.registry import shipped_file
from gridwar_env.agents.value import afterstates as after
from gridwar_env.agents.value.stored import expert_for, scale_of
from gridwar_env.game.activation import carry_out
from gridwar_env.game.games import headers_of
from gridwar_env.game.state import unpack
from tests.boards import WIDE_RANGES, drawn, mid_game, mirrored, snapshot
from tests.paths import FORMATS

NAME = "champion-v2"
RULES = {
    "default": {},
    "terrain and ranges": {"size": (6, 12), "terrain": 0.3, **WIDE_RANGES},
    "large": {"size": (17, 16)},
}


@kernel
def evaluate_after(states, tools, direction, fraction):
    """The whole board's score after a move, with the weight before it and the lead after it."""
    header, cells = unpack(states, 0)
    weight = after.score_weight(header)
    carry_out(header, cells, direction, fraction)
    score = after.score(header, cells, tools, 0, after.WHOLE_BOARD)
    return after.stretched_lead(header) / weight + score


def positions(rules, count=60):
    games = gw.GameBatch(count, 0, **rules)
    games.play_out(NAME, moves=3 * games.shape[0] * games.shape[1])
    return [game for game in games if not game.over]


@kernel
def find_gains(states, tools, gains):
    header, cells = unpack(states, 0)
    return after.find_gains(header, cells, tools, gains)


@pytest.mark.parametrize("rules", RULES)
def test_the_incremental_gains_are_those_of_a_full_evaluation(rules):
    data, agent = read_policy(shipped_file(NAME)), gw.make_agent(NAME)
    captures = splits = 0
    moves = [(0, 1.0), *((way, share) for share in data.fractions for way in range(1, 5))]
    for game in positions(RULES[rules]):
        tools, gains = after.evaluator(data, game.shape), np.zeros(len(moves))
        best = find_gains(game._states, tools, gains)
        assert (agent.act(game), gains[best]) == (moves[best], gains.max())
        held = evaluate_after(game.copy()._states, tools, 0, 1.0)
        for action in np.flatnonzero(np.isfinite(gains)):
            (moved := game.copy()).move(*moves[action], advance=False)
            captures += (moved.owner != game.owner).any()
            splits += moves[action][1] < 1
            change = evaluate_after(game.copy()._states, tools, *moves[action]) - held
            expected = change * (1 - 2 * game.player)
            assert moved.over or gains[action] == pytest.approx(expected, abs=1e-6)
        by_direction = {way: gains[way::4].max() if way else 0 for way in game.legal_directions()}
        assert agent.explain(game) == by_direction
    assert min(captures, splits) >= 5


@pytest.mark.parametrize(
    ("spec", "fog"), [(NAME, None), (NAME, "blind"), (f"{NAME}:worlds=2", None)]
)
def test_it_splits_stacks_alike_alone_in_a_batch_and_in_a_whole_game(spec, fog, tmp_path):
    gw.match(spec, spec, games=2, fog=fog, max_rounds=8, replays=tmp_path)
    replay, agent = gw.Replay.load(next(tmp_path.iterdir())), gw.make_agent(spec)
    games = [replay.game(step) for step in range(len(replay))]
    moves, env_ids = [gw.make_agent(spec, 1).act(game) for game in games], range(len(games))
    agent.reset_batch(env_ids, [1] * len(games))
    actions = agent.act_batch(gw.GameBatch.of(games), env_ids)
    assert [gw.to_move(games[k], actions[k], agent.fractions) for k in env_ids] == moves
    assert {move.fraction for move in moves} > {1.0}
    if spec == NAME and not fog:
        for game, following in itertools.pairwise(games):
            game.move(*agent.act(game))
            assert np.array_equal(game.units, following.units)


def test_the_order_of_the_fractions_changes_no_game():
    data = read_policy(shipped_file(NAME))
    other = stored_agent("other", dataclasses.replace(data, fractions=data.fractions[::-1]))
    results = [gw.match(agent, "greedy", games=20) for agent in (NAME, other)]
    assert results[0].rounds == results[1].rounds
    assert results[0].versions != results[1].versions


def test_a_board_gets_the_expert_of_the_nearest_width():
    boards = (4, 4), (9, 9), (6, 24), (21, 7)
    squares = [expert_for(boards, (side, side)) for side in (2, 5, 6, 7, 14, 23, 24)]
    assert squares == [0, 0, 1, 1, 1, 1, 2]
    assert [expert_for(boards, each) for each in ((14, 7), (15, 7), (40, 7), (99, 30))] == [
        1,
        3,
        3,
        2,
    ]


@pytest.mark.parametrize("options", [{}, {"worlds": 2}])
def test_on_a_wide_board_it_counts_in_larger_units_and_leaves_the_game_as_it_was(options):
    plain = dataclasses.replace(read_policy(shipped_file(NAME)), scale_above=100)
    scaled = dataclasses.replace(plain, scale_above=5)
    games = gw.GameBatch(20, 0, size=(4, 10))
    games.play_out("greedy", moves=100)
    moves = []
    for data in (plain, scaled):
        (own := games.copy()).play_out(stored_agent("it", data, **options), moves=40)
        assert (headers_of(own)["per_reinforcement"] == 1).all()
        moves.append(own.units)
    assert not np.array_equal(*moves)
    assert [scale_of((4, cols), 5) for cols in (4, 5, 10, 15)] == [1, 1, 4, 9]


def test_champion_v1_keeps_its_version():
    assert gw.match("champion-v1", "hold", games=2, size=2).versions[0] == "value@704580bb32d67345"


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


@pytest.mark.parametrize(
    ("size", "terrain"),
    [(2, 0), (3, 0), (5, 0), (8, 0), (11, 0), ((30, 4), 0), ((3, 40), 0), (24, 0.2)],
)
def test_it_finishes_won_games(size, terrain):
    result = gw.match(NAME, "hold", games=4, size=size, terrain=terrain)
    assert result.wins == result.endings["conquest"] == 4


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
    assert search == plain.replace(":", ":worlds=2,")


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
    arrays = read_policy(shipped_file("champion-v1")).arrays() | change
    metadata = {"gridwar_policy": json.dumps({"version": 3, "network": "value"})}
    path = tmp_path / "value.safetensors"
    safetensors.numpy.save_file({k: v.astype("f4") for k, v in arrays.items()}, path, metadata)
    with pytest.raises(ValueError, match=re.escape(message)):
        gw.make_agent(path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"boards": (8,)}, "for each of its boards, and no others"),
        ({"boards": (4, 101)}, "each of boards must be"),
        ({"scale_above": 0}, "scale_above must be a whole number from 2 to 100"),
        ({"fractions": (1.0, 2.0)}, "each of fractions must be"),
        ({"fractions": ()}, "fractions must list 1 to 64 values"),
    ],
)
def test_a_file_with_wrong_boards_or_fractions_is_refused(tmp_path, change, message):
    data = dataclasses.replace(read_policy(FORMATS / "run-v5-td"), **change)
    save_policy(path := tmp_path / "value.safetensors", data)
    with pytest.raises(ValueError, match=message):
        gw.make_agent(path)
