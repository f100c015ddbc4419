"""Calls into a user's code, and says where it failed."""

import copy
import math
import secrets
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gridwar_env.agents.agent import ActionValues
from gridwar_env.checks import InputError, shown, whole_numbers
from gridwar_env.game.actions import count_actions
from gridwar_env.game.game import Game
from gridwar_env.game.moves import given_move

PACKAGE = str(Path(__file__).parents[1])


class AgentError(InputError):
    """A user's agent failed in play."""


class TooSlowError(AgentError):
    pass


class CrashError(AgentError):
    """Its process has ended, and its memory with it."""


class blamed_on:
    """Turns an exception from the user's code into one that names the agent and the line.

    It runs at every move, so it is a class: `contextmanager` would cost several times as much.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception | SystemExit) and not isinstance(error, AgentError):
            raise AgentError(f"{self._name} raised {describe(error)}") from error


def describe(error: BaseException) -> str:
    """The error as text, with its last traceback line outside this package and importlib."""
    frames = [
        f" ({Path(frame.filename).name}, line {frame.lineno})"
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((PACKAGE, "<")) and frame.name != "import_module"
    ]
    return f"{type(error).__name__}: {error}{frames[-1] if frames else ''}"


def name_of(thing: object) -> str:
    return getattr(thing, "__name__", type(thing).__name__)


def object_version(name: str) -> str:
    """An object may have learned since its last game, so no stored game counts for it."""
    return f"{name}@object-{secrets.token_hex(8)}"


def copy_of(given: Any) -> Any:
    """A deep copy whose torch weights share their values, so that it follows a learner."""
    copies: dict[int, Any] = {}
    own = copy.deepcopy(given, copies)
    if torch := sys.modules.get("torch"):
        norms = torch.nn.modules.batchnorm._NormBase  # their running statistics are buffers
        for original in copies.get(id(copies), ()):
            if isinstance(original, torch.nn.Parameter):
                copies[id(original)].data = original.data
            elif isinstance(original, norms) and not original.training:
                copies[id(original)]._buffers = original._buffers
    return own


def checked_answer(
    name: str, method: str, given: Any, count: int, shares: tuple[float, ...]
) -> Any:
    """What a user's method returned, as plain data. A move may still leave the board."""
    try:
        if method == "act_batch":
            return whole_numbers("action", as_array(given), (count,), 0, count_actions(shares) - 1)
        return given_move(given, "act must return") if method == "act" else None
    except InputError as error:
        fault = "made an illegal move" if method == "act" else "returned bad actions from act_batch"
        raise AgentError(f"{name} {fault}: {error}") from error


def as_array(given: Any) -> Any:
    """Convert a list or a tensor from a user's code to a NumPy array. Leave anything else as is."""
    if hasattr(given, "detach"):  # torch converts no tensor that has a gradient, or is on a GPU
        given = given.detach().cpu()
        return (given.float() if given.is_floating_point() else given).numpy()
    return np.asarray(given) if hasattr(given, "__array__") or isinstance(given, list) else given


def explained(name: str, agent: object, game: Game) -> ActionValues | None:
    """What the agent's `explain` says of a game that it may play on, if it has that method."""
    if not (explain := getattr(agent, "explain", None)):
        return None
    ways = game.legal_directions()
    with blamed_on(f"{name}, in explain,"):
        given = explain(game)
        known = [way for way in ways if isinstance(given, Mapping) and way in given]
        scores = {way: float(given[way]) for way in known}
    if not scores or not all(map(math.isfinite, scores.values())):
        raise AgentError(
            f"{name}'s explain must return a finite number for a legal direction or more, as in "
            f"{{gw.Direction.UP: 0.5}}, not {shown(given)}"
        )
    are_chances = min(scores.values()) >= 0 and math.isclose(sum(scores.values()), 1, abs_tol=0.01)
    return ActionValues(None, "probability" if are_chances else "score", scores)
