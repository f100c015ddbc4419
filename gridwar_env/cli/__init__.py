"""The `gridwar` command."""

import ast
import importlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from gridwar_env import __version__
from gridwar_env.checks import InputError, MissingExtraError, known_keys

# Each is a module here, which is imported only to run it.
_PLAYING = ("match", "sweep", "leaderboard", "compare", "tasks", "benchmark")
_COMMANDS = ("train", *_PLAYING, "agents", "play", "replay")
INTERRUPTED = 130  # the exit status
_USER_ERROR = 2


def main(arguments: Sequence[str] | None = None) -> int:
    name, *rest = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if name == "--version":
        print(f"gridwar {__version__}")
        return 0
    if name == "help" and rest:
        name, rest = rest[0], ["--help"]
    if name in ("-h", "--help", "help"):
        print("usage: gridwar COMMAND [--help]\n")
        for name in _COMMANDS:
            source = Path(__file__).with_name(f"{name}.py").read_bytes()
            print(f"  {name:<12} {ast.get_docstring(ast.parse(source))}")
        return 0
    if "" not in sys.path:
        sys.path.append("")  # so that my_pkg.bots:MyBot is found here, as under `python -m`
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit its encoding
    try:
        known_keys("command", [name], _COMMANDS)
        status = importlib.import_module(f"{__name__}.{name}").run(rest)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except (InputError, MissingExtraError, OSError, MemoryError) as error:
        print(f"gridwar: {_message(error)}", file=sys.stderr)
        return _USER_ERROR
    except KeyboardInterrupt:
        print("gridwar: interrupted", file=sys.stderr)
        return INTERRUPTED
    return status


def _message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return f"out of memory. {error}".strip()
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    return str(error)
