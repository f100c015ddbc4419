"""Two versions of a bot, each with modules of the same names beside it."""

import sys
from pathlib import Path

import gymnasium
import pytest

import gridwar_env as gw
from tests.evaluation.results import SMALL, outcome

BOT = """
import gridwar_env as gw
{top}

class Bot:
    def __init__(self):
        {built}

    def act(self, game):
        {late}
        return gw.to_move(game, strategy.ACTION)
"""
BATCHED = """
from strategy import SHARES

class Bot:
    fractions = SHARES

    def act_batch(self, games, env_ids):
        return [2] * len(games)
"""
WAYS = {
    "at the top": {"top": "import strategy"},
    "in a move": {"late": "import strategy"},
    "from a package": {"top": "from parts import strategy"},
    "from a plain folder": {"late": "from folder import strategy"},
    "by a helper, in a move": {"top": "import helper", "late": "strategy = helper.find()"},
    "by its name": {
        "top": "import importlib",
        "built": "self.own = importlib.import_module('strategy')",
        "late": "strategy = self.own",
    },
}
OPTIONS = {"games": 4, "seed": 0, **SMALL}


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])

    def write(way):
        for version, action in (("new", 2), ("old", 0)):
            for place in ("", "parts", "folder"):
                (folder := tmp_path / version / place).mkdir()
                (folder / "strategy.py").write_text(f"ACTION = {action}")
            (tmp_path / version / "parts" / "__init__.py").touch()
            helper = "def find():\n    import strategy\n    return strategy"
            (tmp_path / version / "helper.py").write_text(helper)
            source = BOT.format(**{"top": "", "built": "pass", "late": ""} | WAYS[way])
            (tmp_path / version / "bot.py").write_text(source)
        return "new/bot.py:Bot", "old/bot.py:Bot"

    yield write
    for name in list(sys.modules):
        if name.partition(".")[0] in ("strategy", "parts", "folder", "helper"):
            del sys.modules[name]


def actions_of(agents):
    game = gw.Game.from_position([[0, 1], [0, 1]], [[3, 1], [1, 1]], active=(0, 0))
    return [int(agent.act(game).direction) for agent in agents]


@pytest.mark.parametrize("way", WAYS)
def test_each_version_gets_its_own_modules_in_one_process(write, way):
    assert actions_of([*map(gw.make_agent, write(way))] * 2) == [2, 0, 2, 0]


def test_a_match_and_its_workers_tell_them_apart(write):
    new, old = write("at the top")
    forward = gw.policy_agent(lambda seen: [[0, 0, 1, 0, 0]] * len(seen))
    expected = outcome(gw.match(forward, "hold", **OPTIONS))
    assert outcome(gw.match(new, old, **OPTIONS)) == expected
    assert outcome(gw.match(*map(gw.make_agent, (new, old)), workers=2, **OPTIONS)) == expected


def test_an_envs_mix_tells_them_apart(write):
    env = gymnasium.make_vec("GridWar-v0", 16, opponent=list(write("in a move")), **SMALL)
    _, info = env.reset(seed=0)
    has_moved = False
    for _ in range(8):
        env.step([0] * 16)
        has_moved |= (env.games.units == 0).any(axis=(1, 2))
    assert has_moved.tolist() == (info["opponent_index"] == 0).tolist()
    assert 0 < has_moved.sum() < 16


def test_the_users_own_module_of_that_name_stays_theirs(write, tmp_path, monkeypatch):
    (tmp_path / "strategy.py").write_text("ACTION = 3")
    monkeypatch.syspath_prepend(tmp_path)
    assert actions_of(map(gw.make_agent, write("at the top"))) == [2, 0]
    assert __import__("strategy").ACTION == 3


def test_a_version_that_would_get_the_others_module_from_its_own_path_is_refused(
    write, monkeypatch
):
    top = "import sys; sys.path.insert(0, __file__.replace('bot.py', 'folder')); import strategy"
    monkeypatch.setitem(WAYS, "own path", {"top": top})
    new, old = write("own path")
    for version in ("new", "old"):
        Path(version, "strategy.py").unlink()
    assert actions_of([gw.make_agent(new)]) == [2]
    with pytest.raises(ValueError, match="strategy is imported from elsewhere"):
        gw.make_agent(old)


def test_a_class_whose_helper_has_changed_its_actions_is_refused(write):
    new, _ = write("at the top")
    Path("new/bot.py").write_text(BATCHED)
    Path("new/strategy.py").write_text("SHARES = (0.5,)")
    gw.make_agent(new)
    Path("new/strategy.py").write_text("SHARES = (1.0, 0.25)")
    with pytest.raises(ValueError, match="a module that it imports has changed"):
        gw.match(new, "hold", **OPTIONS)
