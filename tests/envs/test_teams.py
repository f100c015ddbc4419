"""`TeamEnv`, `team_env` and `team_agent`."""

import pickle
from functools import partial

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from hypothesis import given
from hypothesis import strategies as st
from pettingzoo.test import parallel_api_test, parallel_seed_test

import gridwar_env as gw
from gridwar_env.game.game import seed_of
from tests.boards import drawn

VARIED = {"size": (5, 7), "terrain": 0.3, "fog": 1, "defender_strength": (0.5, 2), "max_rounds": 8}
WEIGHTS = np.random.default_rng(0).normal(size=(145, 9))


def network(views, actions=5):
    return views.astype(float) @ WEIGHTS[:, :actions]


def best(views, masks):
    return np.where(masks, network(views, masks.shape[-1]), -np.inf).argmax(axis=-1)


def window(radius):
    reach = range(-radius, radius + 1)
    return [(down, right) for down in reach for right in reach if abs(down) + abs(right) <= radius]


def view_at(game, cell, radius=2, **options):
    step = gw.TeamEnv(1, radius=radius, start=game, seat=game.player, **options).reset(seed=0)
    col = game.shape[1] - 1 - cell[1] if game.player else cell[1]
    return step.observation[0, cell[0] * game.shape[1] + col]


@pytest.mark.parametrize(
    "options", [{"size": 3, "max_rounds": 5}, VARIED | {"fractions": (0.5, 1)}]
)
def test_pettingzoos_tests_pass(options):
    parallel_api_test(gw.team_env(**options), num_cycles=60)
    parallel_seed_test(partial(gw.team_env, **options), num_cycles=20)
    env = gw.team_env(**options)
    seen, _ = env.reset(seed=0)
    assert env.state_space.contains(env.state())
    assert all(env.observation_space(agent).contains(seen[agent]) for agent in env.agents)


@pytest.mark.parametrize("activations", [1, 3, 8, 100])
@pytest.mark.parametrize("rules", [{"size": 5, "max_rounds": 8}, VARIED])
def test_one_seed_gives_one_game_in_both_envs_and_in_a_match(activations, rules, tmp_path):
    shares = (0.5, 1.0)
    agent = gw.team_agent(partial(network, actions=9), activations, fractions=shares)
    gw.match(agent, "greedy", games=2, replays=tmp_path / "match", **rules)
    for number, path in enumerate(sorted((tmp_path / "match").iterdir())):
        matched = gw.Replay.load(path)
        seed, seat = seed_of(matched.game(0)), 1 - matched.names.index("greedy")
        options = rules | {"activations": activations, "seat": seat, "fractions": shares}
        batch = gw.TeamEnv(1, replays=tmp_path / f"batch{number}", **options)
        one = gw.team_env(replays=tmp_path / f"one{number}", **options)
        step, (seen, _) = batch.reset(seed=seed), one.reset(seed=seed)
        while one.agents:
            assert np.array_equal(
                [each["observation"] for each in seen.values()], step.observation[0]
            )
            seen, rewards, *_ = one.step({a: best(*own.values()) for a, own in seen.items()})
            step = batch.step(best(step.observation, step.action_mask))
            assert set(rewards.values()) == {step.reward[0]}
        assert step.terminated[0]
        for name in ("batch", "one"):
            (saved,) = (tmp_path / f"{name}{number}").iterdir()
            assert gw.Replay.load(saved).moves == matched.moves


def test_with_one_activation_it_is_the_ordinary_game():
    team, random = gw.TeamEnv(8, activations=1, **VARIED), np.random.default_rng(0)
    usual = gymnasium.make_vec("GridWar-v1", 8, autoreset_mode="SameStep", **VARIED)
    step, (_, info), ended = team.reset(seed=3), usual.reset(seed=3), 0
    for _ in range(300):
        assert np.array_equal(step.action_mask[step.has_choice], info["action_mask"])
        actions = (random.random((8, 5)) + info["action_mask"]).argmax(axis=1)
        step = team.step(step.has_choice * actions[:, None])
        _, rewards, terminated, _, info = usual.step(actions)
        assert (step.reward.tolist(), step.terminated.tolist()) == (
            rewards.tolist(),
            terminated.tolist(),
        )
        assert np.array_equal(team.state(), usual.state())
        ended += terminated.sum()
    assert ended > 8


def test_orders_stand_for_the_dial_and_end_with_the_round():
    env, counts = gw.TeamEnv(1, activations=3, size=4, opponent="hold", seat=0), []
    step = env.reset(seed=0)
    for _ in range(6):
        chose, step = step.has_choice, env.step(np.zeros((1, 16), int))
        counts.append((chose.sum(), step.acted.sum()))
        assert not (step.acted & ~chose).any()
    assert counts == [(8, 3), (5, 3), (2, 2)] * 2


def test_only_the_actions_of_the_cells_that_acted_matter():
    random, (first, second) = np.random.default_rng(0), (gw.TeamEnv(16, size=5) for _ in range(2))
    step, _ = first.reset(seed=0), second.reset(seed=0)
    for _ in range(40):
        actions, others = random.integers(5, size=(2, 16, 25))
        step = first.step(actions)
        again = second.step(np.where(step.acted, actions, others))
        assert np.array_equal(step.observation, again.observation)


def test_a_cell_that_is_captured_before_its_turn_has_no_order_and_holds():
    start = gw.Game.from_position([[0, 1, 1], [0, 1, 1]], [[9, 0, 0], [0, 0, 0]], (0, 0))
    env = gw.TeamEnv(1, start=start, seat=0, opponent="hold")
    env.reset(seed=0)
    step = env.step([[2] * 6])
    assert env.games.owner[0].tolist() == [[0, 0, 1], [0, 1, 1]]
    assert (step.acted[0].tolist(), step.illegal[0]) == ([True] + [False] * 5, True)


def test_a_view_has_the_numbers_that_the_manual_lists():
    game = drawn("x. o1 o. \n x4 [o9] x. \n x. x16 o.")
    view = view_at(game, (1, 1))
    marks = dict(zip(window(2), view[:130].reshape(13, 10).tolist(), strict=True))
    assert marks[0, 0] == [1, 1.5, 0, 1, 0, 1, 1, 0, 0, 0]
    assert marks[0, 1] == [0, 0, 1, 1, 1, 0, 1, 0, 0, 0]  # player 1's right is the board's left
    assert marks[-2, 0] == [0, 0, 0, 0, 0, 0, 0, 1, 0, 0]
    assert view[130:138].tolist() == [0, 1, 0, 1, 0, 0, 1, 0]
    assert view[138:] == pytest.approx([0.5, 0.5, 0.01, 0.8, 0.6, 0.5, 0.5])
    assert not view_at(game, (1, 0)).any()


@given(st.integers(0, 2**32), st.integers(0, 3), st.sampled_from([None, 1, "blind"]))
def test_a_view_depends_on_nothing_outside_its_radius(seed, radius, fog):
    """Whether a cell is supplied or visible is its own mark, so the twin must agree on those."""
    random, shape = np.random.default_rng(seed), (7, 8)
    cell = (int(random.integers(7)), int(random.integers(8)))
    near = abs(np.indices(shape) - np.array(cell)[:, None, None]).sum(axis=0) <= radius

    def grids():
        owner = (np.indices(shape)[1] > 3) ^ (random.random(shape) < 0.15)
        kinds = random.choice([0, 0, 2, 3], shape)
        return owner * 1, random.integers(1, 9, shape), random.random(shape) < 0.5, kinds

    def game_of(owner, units, pending, kinds):
        pending[cell] = False
        return gw.Game.from_position(owner, units, cell, pending, terrain=kinds, fog=fog)

    game = game_of(*(own := grids()))
    for _ in range(20):
        twin = game_of(*map(partial(np.where, near), own, grids()))
        if np.array_equal(*((each.supplied[near], each.visible[near]) for each in (game, twin))):
            break
    else:
        twin = game_of(own[0], *map(partial(np.where, near), own[1:], grids()[1:]))
    assert not np.array_equal(game.units, twin.units)
    assert np.array_equal(view_at(game, cell, radius), view_at(twin, cell, radius))


@pytest.mark.parametrize("fog", [1, "blind"])
def test_no_view_shows_an_unseen_stack(fog):
    games = gw.GameBatch(20, seed=0, fog=fog)
    games.play_out("random", moves=150)
    games = games[games.player == 0]
    other = games.replace(units=np.where(games.visible, games.units, 50))
    env = gw.TeamEnv(len(games), radius=4, seat=0, fog=fog)
    first, second = (env.reset(0, {"start": each}).observation for each in (games, other))
    assert np.array_equal(first, second)


def test_bad_input_names_its_cause_and_changes_no_game():
    env = gw.TeamEnv(2, size=3, strict=True)
    with pytest.raises(ResetNeeded):
        env.step(np.zeros((2, 9), int))
    env.reset(seed=0)
    before = env.state()
    for actions, cause in (
        (np.zeros(2, int), r"shape \(2, 9\), not shape \(2,\)"),
        (np.zeros((2, 9)), "whole numbers"),
        (np.full((2, 9), 5), "from 0 to 4, not 5"),
        (np.ones((2, 9), int), r"of the cell \(0, 0\) in env 0 is masked"),
    ):
        with pytest.raises(ValueError, match=cause):
            env.step(actions)
    assert np.array_equal(env.state(), before)
    one = gw.team_env(size=3)
    one.reset(seed=0)
    for actions, cause in (({}, "has a choice"), ({"cell_9_9": 0}, "unknown agent"), ([], "dict")):
        with pytest.raises(ValueError, match=cause):
            one.step(actions)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: gw.TeamEnv(1, activations=0), "activations must be"),
        (lambda: gw.team_env(radius=9), "radius must be"),
        (lambda: gw.team_agent(network, radius=-1), "radius must be"),
        (lambda: gw.TeamEnv(1, observation="local"), "unknown option 'observation'"),
        (lambda: gw.TeamEnv(1000, size=100), "pass the limit"),
        (lambda: gw.match(gw.team_agent(network, radius=1), "hold"), "fits radius=2"),
    ],
)
def test_a_wrong_option_is_refused(make, cause):
    with pytest.raises(ValueError, match=cause):
        make()


def test_a_pickled_env_goes_on_alike():
    env = gw.TeamEnv(4, **VARIED)
    step = env.reset(seed=0)
    twin, actions = pickle.loads(pickle.dumps(env)), best(step.observation, step.action_mask)
    assert np.array_equal(env.step(actions).observation, twin.step(actions).observation)


@pytest.mark.parametrize("sample", [False, True])
def test_the_agent_explains_its_next_move_and_keeps_no_orders_for_another_game(sample):
    asked, plain = (gw.team_agent(network, 4, sample=sample) for _ in range(2))
    asked.act(gw.Game(seed=9, size=4))
    asked.reset(0)
    game, kinds = gw.Game(seed=0, size=4, max_rounds=4), set()
    while not game.over:
        scores, move = asked.explain(game), asked.act(game)
        assert move == plain.act(game)
        assert scores[move.direction] > 0
        kinds.add(max(scores.values()) == 1)
        game.move(*move)
    assert kinds == {False, True}


def test_a_team_in_a_file_plays_as_the_object_does(tmp_path):
    (file := tmp_path / "team.py").write_text(
        "import gridwar_env as gw, numpy as np\n"
        "W = np.random.default_rng(0).normal(size=(145, 9))[:, :5]\n"
        "def load(): return gw.team_agent(lambda views: views.astype(float) @ W, 3)"
    )
    options = {"games": 4, "size": 4, "seed": 0}
    by_file = gw.match(f"{file}:load", "random", **options)
    assert by_file.rounds == gw.match(gw.team_agent(network, 3), "random", **options).rounds
    assert by_file.forfeits == {}


def test_a_reset_ends_the_agents_orders():
    logits = np.array([0, 0, 1, 0, 0])
    agent, game = gw.team_agent(lambda views: np.tile(logits, (len(views), 1))), gw.Game(4, seed=0)
    player = game.player
    game.move(*agent.act(game))
    while game.player != player:
        game.move(gw.Direction.HOLD)
    logits[0] = 2
    assert agent.explain(game)[gw.Direction.HOLD] == 0
    agent.reset(0)
    assert agent.act(game).direction == gw.Direction.HOLD
