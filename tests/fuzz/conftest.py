import shutil
import sys
from types import SimpleNamespace

import pytest

from gridwar_env.agents import user_class
from tests.fuzz.damage import outcomes
from tests.paths import FORMATS

BOT = """
class Bot:
    def __init__(self, depth=1):
        pass

    def act(self, game):
        from gridwar_env import Move

        return Move(game.legal_directions()[-1])
"""


@pytest.fixture(autouse=True)
def _both_outcomes_occur():
    """A reader that refused everything would otherwise pass, and so would one that took all."""
    outcomes.clear()
    yield
    assert outcomes.keys() == {"read", "refused"}, outcomes


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The working folder, with `mine.py`, which is all the code that an agent spec can run."""
    folder = tmp_path_factory.mktemp("fuzz").resolve()
    (folder / "mine.py").write_text(BOT)
    (folder / "run").mkdir()
    shutil.copy(FORMATS / "run-v1" / "policy.safetensors", folder / "run")
    run_file = user_class._run_file

    def run_own_file(path):
        if path != folder / "mine.py":
            raise PermissionError(path)
        return run_file(path)

    def import_own_module(name):
        if name != "mine":
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return run_file(folder / "mine.py")

    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(sys, "path", [*sys.path])
        patch.setattr(user_class, "_run_file", run_own_file)
        patch.setattr(user_class, "importlib", SimpleNamespace(import_module=import_own_module))
        yield folder
