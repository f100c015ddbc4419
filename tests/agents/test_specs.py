import re

import gymnasium
import pytest

import gridwar_env as gw
from tests.boards import future, snapshot
from tests.evaluation.results import AGENTS

SOURCE = """
import gridwar_env as gw

class MyBot:
    def __init__(self, depth=1, **others):
        self.depth, self.others = depth, others

    def reset(self, seed):
        self.seed = seed

    def act(self, game):
        return gw.Move(gw.Direction.HOLD)

class Idle:
    pass
"""


@pytest.fixture(autouse=True)
def users_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_bot.py").write_text(SOURCE)
    (tmp_path / "broken.py").write_text("1 / 0")


@pytest.mark.parametrize("source", ["my_bot.py", "my_bot"])
def test_a_class_gets_typed_options_and_its_seed(source):
    agent = gw.make_agent(f"{source}:MyBot:depth=3,rate=0.5,fast=true,label=a b", seed=7)
    assert (agent.depth, agent.seed) == (3, 7)
    assert agent.others == {"rate": 0.5, "fast": True, "label": "a b"}


def test_a_built_ins_name_wins_over_a_folder(tmp_path):
    (tmp_path / "greedy").mkdir()
    assert repr(gw.make_agent("greedy")) == "<agent greedy>"
    with pytest.raises(ValueError, match=r"policy\.safetensors does not exist"):
        gw.make_agent("./greedy")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("gredy", "unknown agent 'gredy'. Did you mean 'greedy'?"),
        ("greedy-v1", "unknown agent"),
        ("greedy:depth=2", "unknown greedy option 'depth'. The valid ones are: memory"),
        ("greedy:depth", "is not key=value"),
        ("", "an agent is named by text"),
        (None, "an agent is named by text"),
        pytest.param("x" * 5000, "at most 4096 characters", id="long"),
        ("my_bot.py", "name the class"),
        ("my_bot.py:MyBt", "Did you mean 'MyBot'?"),
        ("my_bot.py:Idle", "no method act"),
        ("my_bot.py:Idle:depth=1", "cannot create Idle"),
        ("my_bot.py:MyBot:a=1,a=2", "given twice"),
        ("my_bot.py:MyBot:depth", "is not key=value"),
        ("runs/a:sample", "is not key=value"),
        ("my_bot.py:MyBot:a=1:b=2", "by commas"),
        ("absent.py:MyBot", "does not exist"),
        ("my_bto.py:MyBot", "Did you mean 'my_bot.py'?"),
        (f"{AGENTS}:Faulty:fualt=1", "Did you mean 'fault'?"),
        ("gredy:depth", "Did you mean 'greedy'?"),
        ("~nobody7/bot.py:MyBot", "does not exist"),
        pytest.param("x" * 300 + ".safetensors", "does not exist", id="long file name"),
        ("absent:MyBot", "No module named 'absent'"),
        ("broken.py:MyBot", "ZeroDivisionError: division by zero (broken.py, line 1)"),
    ],
)
def test_a_bad_spec_is_named(spec, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        gw.make_agent(spec)


def test_a_misspelt_run_folder_gets_a_suggestion(tmp_path):
    (tmp_path / "runs" / "demo").mkdir(parents=True)
    with pytest.raises(
        ValueError,
        match=r"run folder or file runs.dmeo does not exist. Did you mean 'runs.+demo'\?",
    ):
        gw.make_agent("runs/dmeo")


def test_a_users_agent_gets_a_determinized_copy():
    class Spy:
        def act(self, game):
            truth = env._simulator.games[0]
            seen.append((snapshot(game) == snapshot(truth), future(game) == future(truth)))
            game.move(game.legal_directions()[-1])
            return gw.Move(gw.Direction.HOLD)

    seen = []
    env = gymnasium.make("GridWar-v0", opponent=Spy()).unwrapped
    env.reset(seed=0)
    for _ in range(20):
        env.step(0)
    assert set(seen) == {(True, False)}
    assert (env.game.units == 1).all()


def test_an_error_in_a_users_agent_names_the_agent_and_the_line():
    class Clumsy:
        def act(self, game):
            game.move(7)

    with pytest.raises(ValueError, match=r"Clumsy, in act.*direction must.*specs\.py, line"):
        gymnasium.make_vec("GridWar-v0", 8, opponent=Clumsy()).reset(seed=0)
