import copy
import gc
import pickle
import random
import subprocess
import sys
import unittest

import numpy as np
import pyspiel
import pytest
from open_spiel.integration_tests import api_test
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import generate_playthrough, mcts
from open_spiel.python.observation import make_observation

import gridwar_env as gw
from examples import openspiel_solve
from gridwar_env.openspiel import as_agent, from_game, to_game
from tests.boards import drawn, mid_game

SMALL = {"size": 3, "max_rounds": 3}
PRIVATE = pyspiel.PrivateInfoType


@pytest.mark.parametrize(
    "params",
    [
        {},
        {"cols": 4, "terrain": 0.3, "splits": 2, "tiebreak": "territory", "defender_strength": 2.0},
        {"blind": True},
        {"size": 0, "map": "twin_cities", "max_rounds": 1},
    ],
    ids=str,
)
def test_openspiels_own_test_passes_with_serialisation(params):
    game = pyspiel.load_game("gridwar", SMALL | params)
    pyspiel.random_sim_test(game, num_sims=3, serialize=True, verbose=False)


@pytest.mark.parametrize("params", [{}, {"fog": 1}, {"fog": 9}, {"blind": True}], ids=str)
def test_openspiels_api_test_passes(params, monkeypatch):
    sampler = api_test.sample_some_states
    sample = sampler.sample_some_states
    monkeypatch.setattr(sampler, "random", random.Random(0))
    monkeypatch.setattr(sampler, "sample_some_states", lambda game, max_states: sample(game, 60))

    class Checks(api_test.EnforceAPIOnPartialTreeBase):
        game_name, game = "gridwar", pyspiel.load_game("gridwar", SMALL | params)

    result = unittest.defaultTestLoader.loadTestsFromTestCase(Checks).run(unittest.TestResult())
    assert result.errors + result.failures == []
    assert result.testsRun >= 5


@pytest.mark.parametrize("fog", ["fog=0", "fog=1", "blind=True"])
def test_openspiel_writes_a_playthrough(fog):
    text = generate_playthrough.playthrough(f"gridwar(size=3,max_rounds=1,{fog})", None, seed=0)
    assert "IsTerminal() = True" in text
    assert "InformationStateString(0)" in text
    assert ("PublicObservationString()" in text) == (fog != "fog=0")


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


def played(state, steps):
    for _ in range(steps):
        state.apply_action(state.legal_actions()[-1])
    return state


@pytest.mark.parametrize("copied", [pickled, copy.deepcopy, copy.copy])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"cols": 4, "terrain": 0.3, "seed": 5, "splits": 2, "tiebreak": "territory", "fog": 1},
        {"blind": True, "defender_strength": 1 / 3},
        {"size": 0, "map": "train", "seed": 3},
        {"size": 0, "map": "# a map, with = and )\nx1 o2\n\n# more\nx3 o4"},
    ],
    ids=["plain", "terrain", "blind", "generated map", "typed map"],
)
def test_a_copy_of_a_game_or_a_state_plays_on_as_the_original(params, copied):
    game = pyspiel.load_game("gridwar", SMALL | params)
    assert copied(game) == game
    assert copied(game).get_parameters() == game.get_parameters()
    for steps in (0, 4):
        state = played(game.new_initial_state(), steps)
        copies = copied(state), played(copied(game).new_initial_state(), steps)
        gc.collect(0)  # a state must keep its game alive
        played(state, 3)
        for own in copies:
            played(own, 3)
            assert own.get_game().rules == game.rules
            assert (str(own), own.history()) == (str(state), state.history())
            assert own.clone().observation_tensor(1) == state.observation_tensor(1)


def test_a_pickle_loads_in_a_new_process_without_the_maps_file(tmp_path):
    (path := tmp_path / "small.txt").write_text("x1 o2\nx3 o4")
    state = played(pyspiel.load_game("gridwar", {"map": str(path)}).new_initial_state(), 2)
    path.unlink()
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).clone())"
    printed = subprocess.check_output([sys.executable, "-c", code], input=pickle.dumps(state))
    assert printed.decode().splitlines() == str(state).splitlines()


@pytest.mark.parametrize("copied", [pickled, copy.deepcopy])
def test_a_copy_of_an_rl_environment_plays_on_as_the_original(copied):
    env = rl_environment.Environment("gridwar", fog=1, **SMALL)
    env.reset()
    own = copied(env)
    assert own.step([0]) == env.step([0])
    assert own.reset() == env.reset()


def test_a_game_of_the_engine_can_be_followed_through_the_chance_nodes():
    game, bot = gw.Game(seed=1, **SMALL), gw.make_agent("greedy")
    state = pyspiel.load_game("gridwar", SMALL).new_initial_state()
    assert state.chance_outcomes() == [(0, 0.5), (1, 0.5)]
    state.apply_action(game.owner[1, 1])
    assert state.chance_outcomes() == [(cell, 1 / 9) for cell in range(9)]
    while not state.is_terminal():
        if state.is_chance_node():
            own = to_game(state)
            skipped = own.pending & (own.units == 0) & (~game.pending | (own.round < game.round))
            state.apply_action([*np.flatnonzero(skipped), 3 * game.active[0] + game.active[1]][0])
        else:
            assert (state.current_player(), state.legal_actions()) == (
                game.player,
                game.legal_directions(),
            )
            game.move(*(move := bot.act(game)))
            state.apply_action(move.direction)
    assert (game.over, to_game(state).units.tolist()) == (True, game.units.tolist())


def test_nothing_in_a_state_or_its_clone_tells_the_coming_order():
    game = mid_game(0, 100)
    first, second = (from_game(each).clone() for each in (game, game.determinize(1)))
    assert pickle.dumps(vars(first)) == pickle.dumps(vars(second))
    before = str(first)
    assert first.child(0).is_chance_node()
    assert str(first) == before


def test_the_tensor_has_a_fixed_frame_and_says_who_is_to_move():
    for player, text in enumerate(("[x4] o16 \n x. o.", "x4 [o16] \n x. o.")):
        state = from_game(drawn(text))
        planes = np.reshape(state.observation_tensor(0), (18, 2, 2))
        assert state.observation_tensor(0) == state.observation_tensor(1)
        assert planes[:3, 0].tolist() == [[1, 0], [1, 0], [0, 2]]
        assert (planes[-1] == player).all()


def test_under_fog_a_player_recalls_all_that_it_knew_and_cfr_solves_a_tiny_blind_game():
    game = pyspiel.load_game(
        "gridwar", {"max_rounds": 1, "blind": True, "tiebreak": "territory", "map": "x2 o1\n^ o"}
    )
    pasts, histories = {}, 0

    def visit(state, own_pasts):
        nonlocal histories
        if (player := state.current_player()) >= 0:
            key, histories = state.information_state_string(), histories + 1
            assert pasts.setdefault((player, key), own_pasts[player]) == own_pasts[player]
        for action in state.legal_actions():
            later = list(own_pasts)
            if player >= 0:
                later[player] += ((key, action),)
            visit(state.child(action), later)

    visit(game.new_initial_state(), [(), ()])
    assert len(pasts) < histories
    solver = pyspiel.CFRPlusSolver(game)
    start = pyspiel.exploitability(game, solver.average_policy())
    for _ in range(3):
        solver.evaluate_and_update_policy()
    assert pyspiel.exploitability(game, solver.average_policy()) < start / 3


def test_under_fog_an_observation_holds_no_unseen_stack():
    first, second = (from_game(drawn(f"[x4] o{units} \n x. o.", fog="blind")) for units in (1, 9))
    for method in ("observation_tensor", "observation_string"):
        assert getattr(first, method)(0) == getattr(second, method)(0)
        assert getattr(first, method)(1) != getattr(second, method)(1)


def observed(state, player, public, private):
    kind = pyspiel.IIGObservationType(
        public_info=public, perfect_recall=False, private_info=private
    )
    observation = make_observation(state.get_game(), kind)
    observation.set_from(state, player)
    return observation.string_from(state, player), observation.tensor.tolist()


@pytest.mark.parametrize(
    ("public", "private", "expected"),
    [  # the columns whose stacks each player is shown. With fog=1, both see the middle two
        (True, PRIVATE.NONE, ([1, 2], [1, 2])),
        (True, PRIVATE.SINGLE_PLAYER, ([0, 1, 2], [1, 2, 3])),
        (True, PRIVATE.ALL_PLAYERS, ([0, 1, 2, 3], [0, 1, 2, 3])),
        (False, PRIVATE.NONE, ([], [])),
        (False, PRIVATE.SINGLE_PLAYER, ([0], [3])),
        (False, PRIVATE.ALL_PLAYERS, ([0, 3], [0, 3])),
    ],
)
def test_each_kind_of_observation_depends_on_its_own_stacks_alone(public, private, expected):
    def seen(player, changed=None):
        units = [9 if col == changed else 1 for col in range(4)]
        game = drawn("x{} x{} o{} o{} \n x. [x4] o1 o.".format(*units), fog=1)
        return observed(from_game(game), player, public, private)

    for player, cols in enumerate(expected):
        for part in (0, 1):  # the string and the tensor
            differ = [col for col in range(4) if seen(player, col)[part] != seen(player)[part]]
            assert differ == cols
    assert (seen(0) == seen(1)) == (private != PRIVATE.SINGLE_PLAYER)


def python_mcts(game, player=0, seed=0):
    generator = np.random.RandomState(seed)
    evaluator = mcts.RandomRolloutEvaluator(1, generator)
    return mcts.MCTSBot(game, 2, 3, evaluator, random_state=generator)


def native_mcts(game, player=0, seed=0):
    return pyspiel.MCTSBot(
        game, pyspiel.RandomRolloutEvaluator(1, seed), 2, 3, 10, True, seed, False
    )


@pytest.mark.parametrize("make_bot", [python_mcts, native_mcts])
def test_mcts_plays_a_match_as_an_object_or_from_a_function(make_bot):
    rules = {"size": 2, "max_rounds": 2}
    for agent in as_agent(make_bot(pyspiel.load_game("gridwar", rules))), as_agent(make_bot):
        game = gw.Game(seed=0, **rules)
        assert agent.act(game).direction in game.legal_directions()
        for opponent in ("greedy", agent):
            result = gw.match(agent, opponent, games=4, **rules)
            assert (result.games, result.forfeits) == (4, {})


def test_a_bot_of_openspiels_own_code_plays_repeatably_from_both_seats():
    agent = as_agent(lambda game, player, seed: pyspiel.make_uniform_random_bot(player, seed))
    first, again = (gw.match(agent, "hold", games=6, size=3, max_rounds=30) for _ in range(2))
    assert (first.forfeits, first.rounds) == ({}, again.rounds)


def test_a_state_from_a_game_has_its_rules_and_an_information_state_of_its_own():
    rules = {"tiebreak": "territory", "defender_strength": 2.0, "map": "twin_cities"}
    first, second = (from_game(gw.Game(seed=seed, **rules)) for seed in (0, 1))
    assert rules.items() <= first.get_game().get_parameters().items()
    assert first.information_state_string(0) != second.information_state_string(0)


def test_the_solver_and_mcts_run(capsys):
    openspiel_solve.main(rounds=1, agents=("hold",), games=2)
    lines = capsys.readouterr().out.splitlines()
    assert float(lines[0].split()[-1]) == 0
    assert float(lines[1].split()[-1]) < 0
    assert lines[2].endswith("%)")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pyspiel.load_game("gridwar", {"size": 1}), "size must be"),
        (lambda: from_game(drawn("[x4] o1 \n x. o.")).apply_action(1), "leaves the board"),
        (lambda: from_game(drawn("[x4] o1 \n x. o.")).child(0).apply_action(0), "not pending"),
        (lambda: as_agent(pyspiel.make_uniform_random_bot(0, 1)), "may belong to one seat"),
        (lambda: pyspiel.load_game("gridwar").make_observer({"a": 1}), "takes no parameters"),
        (lambda: as_agent("mcts"), "expected an OpenSpiel bot"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
