"""Numba, processes and installs. Each check runs in an interpreter of its own."""

import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import pytest

from gridwar_env import _jit as jit
from tests.paths import FORMATS, ROOT

PLAY = """
import gridwar_env as gw

def play(size=4):
    game, agent = gw.Game(size, 0, max_rounds=5), gw.make_agent("greedy")
    while not game.over:
        game.move(*agent.act(game))
    return game.units.round(9).tolist()
"""
COUNT_COMPILES = """
from numba.core import event
compiles = event.RecordingListener()
event.register("numba:compile", compiles)
"""
WITHOUT_EXTRAS = """
import sys

class NoExtras:
    def find_spec(self, name, *others):
        if name in ("torch", "ray", "starlette", "pygame"):
            raise ModuleNotFoundError(f"No module named {name!r}")

sys.meta_path.insert(0, NoExtras())
"""


def python(*arguments, cwd=ROOT, **variables):
    environment = {key: value for key, value in os.environ.items() if key != "DISPLAY"} | variables
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.fixture(scope="module")
def expected():
    exec(PLAY, namespace := {})
    return str(namespace["play"]())


def test_import_compiles_nothing_and_loads_nothing_heavy(tmp_path):
    code = "from gridwar_env import *; import sys; "
    code += "print(compiles.buffer, {'torch', 'PIL'} & {*sys.modules})"
    assert python("-c", COUNT_COMPILES + code, NUMBA_CACHE_DIR=str(tmp_path)) == "[] set()"


@pytest.mark.parametrize(
    ("code", "needless"),
    [
        ("from gridwar_env.cli import main; main(['--help'])", "numba tyro"),
        ("import gridwar_env.cli.train, gridwar_env.learn.event_log", "torch"),
        (PLAY + "play()", "scipy.linalg loky numba.np.arraymath"),  # with a warm cache
    ],
)
def test_a_start_imports_only_what_it_needs(code, needless, expected):
    check = f"\nimport sys; print([name for name in {needless.split()} if name in sys.modules])"
    assert python("-c", code + check).endswith("[]")


def test_a_first_match_compiles_its_second_bot_in_another_process(tmp_path):
    code = """
import loky, gridwar_env as gw
from gridwar_env._jit.notice import notices
loky.cpu_count = lambda: 2
gw.match("hold", "rush", games=2, size=2)
print(sorted(notices._told))
"""
    assert python("-c", code, NUMBA_CACHE_DIR=str(tmp_path)) == "['the bot hold', 'the game']"


def test_a_second_process_and_a_new_size_compile_nothing(expected):
    assert python("-c", COUNT_COMPILES + PLAY + "play(13); print(compiles.buffer)") == "[]"


def test_only_a_first_compile_says_what_it_is_doing(tmp_path):
    code = "import sys; sys.stderr = sys.stdout; import gridwar_env as gw; gw.Game().round"
    said = python("-c", code, NUMBA_CACHE_DIR=str(tmp_path))
    assert said.startswith("GridWar is compiling the game")
    assert said.endswith(f"load it from {tmp_path}.")
    assert "\n" not in said
    assert python("-c", code, NUMBA_CACHE_DIR=str(tmp_path)) == ""


def test_another_kind_of_processor_has_a_cache_of_its_own(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    own = jit._cache_folder.__wrapped__()
    monkeypatch.setattr(jit.llvm, "get_host_cpu_name", lambda: "another")
    assert own != jit._cache_folder.__wrapped__()


def test_games_and_bots_are_the_same_with_the_jit_off():
    code = """
from tests.playthroughs import *
for name in GAMES:
    moves = 3 if name in ("rollout", "expectimax", "planner") else 130  # it is slow this way
    moves = 40 if name.startswith("champion") else moves
    if not path_of(name).read_text().startswith(playthrough(name, moves)):
        print(name)
print("compared")
"""
    assert python("-W", "error", "-c", code, NUMBA_DISABLE_JIT="1") == "compared"


def test_threads_that_make_kernels_leave_numbas_cache_folder_alone(monkeypatch):
    def slow_njit(**_):
        time.sleep(0.01)
        seen.append(numba.config.CACHE_DIR)
        return lambda function: function  # it takes attributes, as a dispatcher does

    seen, before = [], numba.config.CACHE_DIR
    monkeypatch.setattr(numba, "njit", slow_njit)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(jit.kernel, [lambda: None] * 12))
    assert set(seen) == {jit._cache_folder()}
    assert before == numba.config.CACHE_DIR


def test_it_works_with_nowhere_to_write_a_cache(tmp_path):
    (blocked := tmp_path / "file").touch()  # nobody can make a folder in a file, not even root
    homes = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(blocked))
    assert python("-c", "import gridwar_env as gw; print(gw.Game().round)", **homes) == "1"


@pytest.mark.parametrize(
    "method",
    [pytest.param("fork", marks=pytest.mark.posix), pytest.param("spawn", marks=pytest.mark.slow)],
)
def test_eight_cold_workers_share_one_cache(tmp_path, method):
    (script := tmp_path / "workers.py").write_text(
        f"""
import multiprocessing
import gridwar_env as gw

def first_cell(_):
    return gw.Game(seed=0).active

if __name__ == "__main__":
    with multiprocessing.get_context({method!r}).Pool(8) as pool:
        print(len({{*pool.map(first_cell, range(8), chunksize=1), first_cell(0)}}))
"""
    )
    assert python(script, NUMBA_CACHE_DIR=str(tmp_path)) == "1"


def test_an_edit_to_a_rule_reaches_a_cached_bot(tmp_path, expected):
    package = shutil.copytree(ROOT / "gridwar_env", tmp_path / "gridwar_env")
    code = PLAY + "print(play())"
    assert python("-B", "-c", code, cwd=tmp_path) == expected
    rule = package / "game" / "combat.py"
    rule.write_text(rule.read_text().replace("TIE_MARGIN = 1e-9", "TIE_MARGIN = 0.2 + 0"))
    edited = python("-B", "-c", code, cwd=tmp_path)
    assert edited != expected
    assert edited == python("-B", "-c", code, cwd=tmp_path, NUMBA_DISABLE_JIT="1")


def test_the_base_install_plays_a_policy_and_names_the_extras_that_it_lacks(tmp_path):
    code = f"""
from gridwar_env.cli import main
sys.stderr = sys.stdout
main(["match", "champion", {str(FORMATS / "run-v1-conv")!r}, "--games", "2", "--size", "4"])
main(["train", "--method", "ppo"])
main("train --out run --steps 1 --size 3 --eval-games 2 --report hold".split())
main(["match", "hold", "hold", "--ray", "local"])
main(["play", "--no-browser"])
import gridwar_env as gw
gw.Replay(gw.Game(), []).save("game.json")
main("replay game.json --html game.html".split())
print(gw.Game()._repr_png_()[1:4])
try:
    gw.env(render_mode="human")
except ImportError as error:
    print(error)
"""
    printed = python("-c", WITHOUT_EXTRAS + code, cwd=tmp_path)
    assert "Saved in run" in printed
    assert "2 games" in printed
    assert "Wrote game.html" in printed
    assert "training by the method 'ppo' needs the 'train' extra" in printed
    assert "the viewer needs the 'viewer' extra" in printed
    assert "b'PNG'\nrender_mode=\"human\" needs the 'viewer' extra" in printed
    assert "running on Ray needs the 'ray' extra" in printed


FIRST_UNITS = (
    "import gridwar_env as gw; {patch}; print(gw.Game(map='xc oc\\nx o', seed=0).units.max())"
)


def test_a_constant_that_one_process_patches_reaches_no_other(tmp_path):
    patch = "from gridwar_env.game import reinforcement; reinforcement.CITY_REINFORCEMENT = 7.0"
    for code, units in ((patch, "7.0"), ("pass", "3.0"), (patch, "7.0")):
        assert python("-c", FIRST_UNITS.format(patch=code), NUMBA_CACHE_DIR=str(tmp_path)) == units


@pytest.mark.posix
def test_a_damaged_cache_and_a_full_disk_cost_only_a_compile(tmp_path):
    code = "from gridwar_env.game.streams import derive_seeds; print(derive_seeds(0, 1))"
    expected = python("-c", code, NUMBA_CACHE_DIR=str(tmp_path))
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0)); "
    for pattern, prefix in (("*.nbi", ""), ("*.nbc", ""), ("*.nbi", full)):
        for file in list(tmp_path.rglob(pattern)) or pytest.fail("nothing was cached"):
            file.write_bytes(b"")
        assert python("-B", "-c", prefix + code, NUMBA_CACHE_DIR=str(tmp_path)) == expected
        assert prefix or all(file.stat().st_size for file in tmp_path.rglob(pattern))


CTRL_C_IN_LLVM = """
import signal, sys, time
import numba
import gridwar_env.game.game

def press_in_the_callback(frame, event, argument):
    if event == "call" and frame.f_code.co_name == "_object_compiled_hook":
        sys.setprofile(None)
        signal.raise_signal(signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
sys.setprofile(press_in_the_callback)
try:
    numba.njit(lambda: 1)()
    for _ in range(300):
        time.sleep(0.01)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_ctrl_c_inside_a_callback_of_llvm_is_not_lost():
    assert python("-c", CTRL_C_IN_LLVM) == "interrupted"


def test_a_plain_numba_function_may_call_the_helpers():
    code = """
import numba, numpy as np
from gridwar_env.game.streams import derive, derive_seeds
print(numba.njit(lambda seed: derive(seed, 3))(np.uint64(5)) == derive_seeds(5, 3)[0])
"""
    assert python("-c", code) == "True"
