"""What holds for every form in which a user can give an agent."""

import ast
import copy
import pickle
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import gymnasium
import numpy as np
import pyspiel
import pytest
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecNormalize

import gridwar_env as gw
import gridwar_env.openspiel
from gridwar_env.agents.agent import FIRST, agent_seeds
from gridwar_env.agents.load import load
from gridwar_env.agents.user_code import PACKAGE
from gridwar_env.evaluation.records.archive import read_records
from gridwar_env.sb3 import GridWarVecEnv, as_agent
from tests.evaluation import agents
from tests.evaluation.results import AGENTS, SMALL, outcome, with_ray
from tests.paths import FORMATS, ROOT

OPTIONS = {"games": 6, "seed": 0, **SMALL}
WEIGHTS = np.random.default_rng(0).normal(size=(232, 5))


def module_in_training():
    torch.manual_seed(0)
    layers = torch.nn.Linear(232, 16), torch.nn.BatchNorm1d(16), torch.nn.Dropout()
    return gw.policy_agent(torch.nn.Sequential(*layers, torch.nn.Linear(16, 5)).double())


def sb3_model():
    env = VecNormalize(GridWarVecEnv(4, observation="local", **SMALL))
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=32, n_epochs=1, seed=0)
    return as_agent(model.learn(32), "local")


def openspiel_bot():
    return gridwar_env.openspiel.as_agent(
        lambda game, player, seed: pyspiel.make_uniform_random_bot(player, seed)
    )


FORMS = {
    "bot": lambda: "random",
    "search": lambda: "expectimax:worlds=2",
    "value network": lambda: "champion-v1",
    "run folder": lambda: f"{FORMATS / 'run-v1'}:sample=true",
    "policy file": lambda: FORMATS / "run-v1-conv" / "policy.safetensors",
    "onnx file": lambda: FORMATS / "policy-v1.onnx",
    "made agent": lambda: gw.make_agent("allocator"),
    "class with act": lambda: f"{AGENTS}:CountingAlone",
    "class with act_batch": lambda: f"{AGENTS}:Counting",
    "function by its spec": lambda: f"{AGENTS}:forward",
    "object without memory": agents.OneByOne,
    "object with act": agents.CountingAlone,
    "object with act_batch": agents.Counting,
    "function": lambda: gw.policy_agent(lambda seen: seen @ WEIGHTS, sample=True),
    "torch module": module_in_training,
    "sb3 model": sb3_model,
    "openspiel bot": openspiel_bot,
}
PICKLED_PLAINLY = FORMS.keys() - {"function", "function by its spec", "sb3 model", "openspiel bot"}


@pytest.fixture(scope="module")
def forms():
    return {name: make() for name, make in FORMS.items()}


@pytest.fixture(params=FORMS)
def form(request):
    return request.param


def alone(given, seed, seat, opponent="greedy"):
    """One game, with a new player on each side that is asked for one move at a time."""
    game = gw.Game(seed=seed, **SMALL)
    players = [load(each).player(game) for each in (given, opponent)][:: 1 - 2 * seat]
    for own, player in enumerate(players):
        player.reset(FIRST, agent_seeds([seed], [own]))
    moves = [0, 0]
    while not game.over:
        moves[game.player] += 1
        game.move(*players[game.player].move(game))
    return game.winner, game.round, tuple(moves)


def in_a_batch(given):
    (games := gw.GameBatch(6, 0, **SMALL)).play_out(given)
    return games.units.tolist()


def as_opponent(given, envs=4, seed=0, change=lambda env: env):
    env = gymnasium.make_vec("GridWar-v1", envs, opponent=given, autoreset_mode="Disabled", **SMALL)
    seen = [env.reset(seed=seed)[0]]
    for step in range(12):
        env = change(env) if step == 5 else env
        observations, _, ended, *_ = env.step(np.full(envs, 2))
        seen.append(observations)
        if ended.any():
            seen[-1] = env.reset(seed=seed + 100 * step, options={"reset_mask": ended})[0]
    return np.array(seen)


def test_a_match_has_the_games_that_it_plays_alone(forms, form, tmp_path):
    result = gw.match(forms[form], "greedy", records=tmp_path / "r.jsonl", **OPTIONS)
    games = read_records(tmp_path / "r.jsonl")[0]
    assert (len(games), result.forfeits) == (6, {})
    for game in games:
        seat = game.versions.index(result.versions[0])
        assert alone(forms[form], game.seed, seat) == (game.winner, game.rounds, game.moves)


def test_as_an_envs_opponent_it_plays_each_game_as_in_an_env_of_its_own(forms, form):
    singly = [as_opponent(forms[form], 1, seed) for seed in range(4)]
    assert (as_opponent(forms[form]) == np.concatenate(singly, axis=1)).all()


def test_four_threads_at_once_play_the_same_games(forms, form):
    expected, ready = in_a_batch(forms[form]), threading.Barrier(4)

    def play(_):
        ready.wait()
        return [in_a_batch(forms[form]) for _ in range(2)]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(play, range(4))) == [[expected] * 2] * 4


def test_a_copy_and_a_pickle_play_the_same_games_also_in_mid_game(forms, form):
    given, dumps = forms[form], pickle.dumps if form in PICKLED_PLAINLY else cloudpickle.dumps
    expected = as_opponent(given)
    copiers = [lambda each: pickle.loads(dumps(each)), copy.deepcopy]
    for copied in copiers[:1] if form == "sb3 model" else copiers:  # SB3 cannot copy a policy
        assert (as_opponent(copied(given)) == expected).all()
        if form != "openspiel bot":  # OpenSpiel cannot copy a bot that has begun to play
            assert (as_opponent(given, change=copied) == expected).all()


@pytest.mark.parametrize(
    "form", [name for name in FORMS if "class" not in name and "spec" not in name]
)
def test_the_users_own_object_is_left_as_it_was(form):
    in_a_batch(given := FORMS[form]())  # what a first call builds and keeps does not count
    before = cloudpickle.dumps(given)
    gw.match(given, given, **OPTIONS)
    as_opponent(given)
    assert cloudpickle.dumps(given) == before


@with_ray
@pytest.mark.parametrize(
    "where", [{}, pytest.param({"ray": "local"}, marks=pytest.mark.slow)], ids=["workers", "ray"]
)
def test_workers_and_ray_play_the_same_games(forms, where, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    found = gw.compare(forms, "greedy", out=tmp_path, workers=2, **where, **OPTIONS)
    games = read_records(tmp_path / "records.jsonl")[0]
    assert (len(games), found.forfeits) == (6 * len(forms), {})
    by_name = {load(given).name: given for given in forms.values()}
    assert len(by_name) == len(forms)
    for game in games:
        seat = 1 - game.names.index("greedy")
        expected = alone(by_name[game.names[seat]], game.seed, seat)
        assert (game.winner, game.rounds, game.moves) == expected


@pytest.mark.parametrize(
    "spec", ["champion-v1", "expectimax", "champion-v1:worlds=4", "ppo:sample=true"]
)
def test_one_made_agent_serves_four_threads(spec):
    (games := gw.GameBatch(32, 0)).play_out("greedy", moves=150)
    ready = threading.Barrier(4)

    def moves(agent, number):
        env_ids = np.arange(32) + 32 * number
        return [agent.act_batch(games, env_ids).tolist() for _ in range(5)]

    expected, shared = [moves(gw.make_agent(spec), n) for n in range(4)], gw.make_agent(spec)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: (ready.wait(), moves(shared, n))[1], range(4))) == expected


@pytest.mark.parametrize("kind", [agents.Counting, agents.CountingAlone])
def test_an_object_that_cannot_be_copied_plays_one_side_at_a_time_and_says_so(kind):
    (own := kind()).lock = threading.Lock()
    expected = outcome(gw.match(kind(), "greedy", **OPTIONS))
    assert [outcome(gw.match(own, "greedy", **OPTIONS)) for _ in range(2)] == [expected] * 2
    assert not [name for name in vars(own) if "gridwar" in name]
    with pytest.raises(ValueError, match="cannot be copied"):
        gw.match(own, own, **OPTIONS)

    def play_elsewhere(env):
        gw.match(own, "greedy", **OPTIONS)
        return env

    assert (as_opponent(own, 1) == as_opponent(kind(), 1)).all()
    with pytest.raises(ValueError, match="another env or side has used it"):
        as_opponent(own, 1, change=play_elsewhere)


def test_the_copy_of_an_object_with_memory_follows_its_torch_weights():
    class Recurrent:
        def __init__(self):
            self.action = torch.nn.Parameter(torch.zeros(()))

        def reset_batch(self, env_ids, seeds):
            pass

        def act_batch(self, games, env_ids):
            return [int(self.action.item())] * len(games)

    def learn(env):
        with torch.no_grad():
            own.action += 2
        return env

    holding, learning = as_opponent(own := Recurrent()), as_opponent(own, change=learn)
    assert (holding[:6] == learning[:6]).all()
    assert (holding != learning).any()


@pytest.mark.parametrize("form", ["object", "network"])
def test_a_move_is_at_most_five_files_below_a_match(form):
    files = set()

    def act(*given):
        files.update(each.filename for each in traceback.extract_stack())
        return np.zeros((len(given[0]), 5)) if form == "network" else [0] * len(given[0])

    batched = type("Batched", (), {"act_batch": staticmethod(act)})()
    gw.match(gw.policy_agent(act) if form == "network" else batched, "hold", **OPTIONS)
    own = {Path(name).name for name in files if name.startswith(PACKAGE)}
    own -= {"options.py", "stopwatch.py"}  # they only pass a call on
    assert "referee.py" in own
    assert len(own) <= 5


def test_nothing_above_the_agents_reads_their_parts():
    for path in Path(PACKAGE).rglob("*.py"):
        if "agents" not in path.relative_to(PACKAGE).parts[:1]:
            nodes = list(ast.walk(ast.parse(path.read_text())))
            read = [ast.unparse(node) for node in nodes if isinstance(node, ast.Attribute)]
            assert not [each for each in read if each.endswith(("agent.parts", ".make_player"))]
