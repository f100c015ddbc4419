"""`python make.py JOB` sets up what a job needs in `.venv`, and runs it, on any system."""

from __future__ import annotations  # so that an old Python gets as far as its message

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV, OLDEST = Path(".venv"), Path(".venv-oldest")
TORCH = "torch==2.13.0"
PIP = ("pip", "install", "--quiet", "--disable-pip-version-check")
QUICK_TESTS = ("pytest", "-q", "-n", "2", "--dist", "loadgroup", "-m", "not slow")
EXAMPLES = (
    *("batched_search", "start_positions", "maskable_ppo", "self_play_ppo", "recurrent_ppo"),
    *("parallel_ppo", "team_ppo", "level_replay", "clone_from_dataset", "jax_ppo"),
    *("jax_alphazero", "openspiel_solve"),
)
JOBS: dict[str, Callable[[], None]] = {}


def job(function: Callable[[], None]) -> Callable[[], None]:
    JOBS[function.__name__.replace("_", "-")] = function
    return function


def run(program: str, *words: object, venv: Path | None = VENV, **variables: str) -> None:
    """Run one of the environment's programs, and end with its status if it fails."""
    folder = venv and venv / ("Scripts" if os.name == "nt" else "bin")
    if not (path := shutil.which(program, path=folder)):
        sys.exit(f"{program} is not installed{f' in {venv}: delete that folder' if venv else ''}")
    print(program, *words, flush=True)
    child = subprocess.Popen([path, *map(str, words)], env=os.environ | variables)
    while child.poll() is None:
        with suppress(KeyboardInterrupt):  # the child gets it too, and may have a run to save
            child.wait()
    if child.returncode:
        sys.exit(child.returncode)


def set_up(name: str, *commands: tuple[object, ...], venv: Path = VENV) -> None:
    """Run the commands, unless they have run since `pyproject.toml` last changed."""
    mark = venv / f"has-{name}"
    if mark.exists() and mark.stat().st_mtime >= Path("pyproject.toml").stat().st_mtime:
        return
    if not (venv / "pyvenv.cfg").exists():
        run(sys.executable, "-m", "venv", venv, venv=None)
    for program, *words in commands:
        run(str(program), *words, venv=venv)
    mark.touch()


def with_torch(extra: str, *more: tuple[object, ...]) -> None:
    """pip picks the build of torch by its own settings, and uv installs the rest much faster."""
    first = (*PIP, "--no-compile", "--no-deps", TORCH, "uv")
    rest = ("uv", "pip", "install", "--quiet", "--python", VENV, TORCH, "-e", f".[train,{extra}]")
    set_up(extra, first, rest, *more)


def with_browser(venv: Path = VENV) -> None:
    run("python", "-m", "tests.viewer.browser", venv=venv)


@job
def quickstart() -> None:
    """Train for a minute, and test against a search bot."""
    set_up("base", (*PIP, "-e", "."))
    out = time.strftime("runs/quickstart-%Y%m%d-%H%M%S")
    run("python", "training/train.py", "--out", out, "--minutes", 1, "--report")
    run("gridwar", "match", out, "planner", "--games", 40, "--workers", 2)


@job
def play() -> None:
    """Watch the agents, or play them, in your browser."""
    set_up("viewer", (*PIP, "-e", ".[viewer]"))
    run("gridwar", "play")


@job
def check() -> None:
    """Run ruff, mypy and the import contract."""
    with_torch("dev")
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    run("mypy")
    run("lint-imports")


@job
def site() -> None:
    """Build the manual in site/."""
    set_up("site", (*PIP, "-e", ".", "furo", "myst-parser", "sphinx>=7.3"))
    run("sphinx-build", "-q", "--fail-on-warning", "--fresh-env", "--conf-dir", "docs", ".", "site")


@job
def test() -> None:
    """Run the checks, build the manual, and run the tests that are not slow."""
    check()
    site()
    with_browser()
    run(*QUICK_TESTS, "--durations", 10, PYTHONUTF8="1")


@job
def test_full() -> None:
    """Run the slow tests too."""
    test()
    run("pytest", "-q", "--durations", 10, "-m", "slow", PYTHONUTF8="1")


@job
def test_bounds() -> None:
    """Run the tests with Numba's bounds checks."""
    with_torch("dev")
    with_browser()
    run(*QUICK_TESTS, PYTHONUTF8="1", NUMBA_BOUNDSCHECK="1")


@job
def test_oldest() -> None:
    """Run the tests on the lowest version of each dependency."""
    uv, lowest = ("--quiet", "--python", OLDEST), OLDEST / "lowest.txt"
    extras = ("train", "viewer", "datasets", "ray", "onnx", "jax", "openspiel")
    resolve = (
        "--upgrade",
        "--resolution",
        "lowest-direct",
        *(f"--extra={each}" for each in extras),
    )
    set_up(
        "dev",
        (*PIP, "uv"),
        ("uv", "pip", "compile", *uv, *resolve, "pyproject.toml", "-o", lowest),
        # An old OpenSpiel's value iteration imports cvxopt.
        ("uv", "pip", "install", *uv, "-c", lowest, "-e", ".[train,dev]", "cvxopt"),
        venv=OLDEST,
    )
    with_browser(OLDEST)
    ignored = (
        "-Wignore::pyparsing.PyparsingDeprecationWarning",  # from an old matplotlib
        # PettingZoo 1.27 warns of Dict observations in all games but its own.
        "-Wignore:Observation space for each agent probably should be",
        "-Wignore:Observation is not a NumPy array",
    )
    run(*QUICK_TESTS, *ignored, venv=OLDEST, PYTHONUTF8="1")


@job
def test_install() -> None:
    """Install from a wheel and from a git URL, and run each extra's job. Not on Windows."""
    run("bash", "tests/installs.sh", TORCH, venv=None, PYTHON=sys.executable)


@job
def test_windows() -> None:
    """On Linux, run the wheel with Windows' Python, under Wine."""
    run(sys.executable, "tests/systems/emulate.py", "windows", venv=None)


@job
def test_arm() -> None:
    """On Linux, run the wheel with ARM's Python, under qemu."""
    run(sys.executable, "tests/systems/emulate.py", "arm", venv=None)


@job
def soak() -> None:
    """Check the invariants over 100 million moves."""
    with_torch("dev")
    run("python", "-m", "tests.soak.run")


@job
def fuzz() -> None:
    """Give each file reader thousands of inputs."""
    with_torch("dev")
    run("pytest", "-q", "-n", 2, "tests/fuzz", "--hypothesis-profile=thorough", PYTHONUTF8="1")


@job
def reference() -> None:
    """Write the API reference and the tables of options."""
    with_torch("dev")
    for module in ("docs.option_table", "docs.reference"):
        run("python", "-m", module, PYTHONUTF8="1")


@job
def pictures() -> None:
    """Draw the manual's pictures."""
    with_torch("dev")
    with_browser()
    run("python", "-m", "docs.make_pictures")


@job
def benchmark() -> None:
    """Time GridWar and its peers."""
    # These pin an old Numba and an old Gymnasium, and a pygame that would overwrite pygame-ce.
    with_torch("peers", (*PIP, "--no-deps", "generals-bots==2.5.0", "jaxmarl==0.2.0", "gymnax"))
    run("python", "benchmarks/run.py", "--plot", "docs/pictures/speed.png")


@job
def examples() -> None:
    """Run every example in full. Not on Windows."""
    with_torch("dev")
    for name in EXAMPLES:
        run("python", f"examples/{name}.py")
    run("bash", "examples/run_libraries.sh", venv=None, PYTHON=sys.executable)


def main(names: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"GridWar needs Python 3.11 or later, and this is {sys.version.split()[0]}")
    if not names or set(names) - set(JOBS):
        lines = (f"  {name:<13} {each.__doc__}" for name, each in JOBS.items())
        sys.exit("\n".join(["usage: python make.py JOB", *lines]))
    os.chdir(ROOT)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # uv compiles no bytecode, so imports must
    for name in names:
        JOBS[name]()


if __name__ == "__main__":
    main(sys.argv[1:])
