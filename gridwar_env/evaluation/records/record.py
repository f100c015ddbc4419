"""A game's record, and its line of JSON."""

import json
import re
from dataclasses import dataclass
from typing import Any

from gridwar_env.checks import InputError, flag, one_of, real_number, shown, text, whole_number
from gridwar_env.files import check_version
from gridwar_env.game.maps.choice import Map
from gridwar_env.game.rules import Rules
from gridwar_env.game.streams import MAX_SEED
from gridwar_env.replays.replay_file import Recording

VERSION = 1
ENDINGS = ("conquest", "round_limit", "tiebreak", "forfeit")

Key = tuple[Rules, float | None, tuple[str, str], int]


@dataclass(frozen=True, slots=True)
class GameRecord:
    """A pair of values is player 0's, then player 1's."""

    rules: Rules
    move_timeout: float | None  # None where no user's agent plays
    names: tuple[str, str]
    versions: tuple[str, str]
    seed: int
    winner: int | None
    ending: str
    cause: str | None  # of a forfeit
    rounds: int
    moves: tuple[int, int]
    ms_per_move: tuple[float, float]  # the mean of the batch that the game was in
    batched: bool
    recording: Recording | None = None  # only on its way from a worker to the replays' folder

    @property
    def key(self) -> Key:
        """All that decides the game. A record counts only where this is asked for."""
        return self.rules, self.move_timeout, self.versions, self.seed

    def points(self, player: int) -> float:
        return 0.5 if self.winner is None else float(self.winner == player)


_RESULT = ("seed", "winner", "ending", "cause", "rounds", "moves", "ms_per_move", "batched")


def to_line(game: GameRecord) -> bytes:
    entry = {
        "version": VERSION,
        "rules": _stored(game.rules),
        "options": {} if game.move_timeout is None else {"move_timeout": game.move_timeout},
        "names": game.names,
        "agents": game.versions,
        **{field: getattr(game, field) for field in _RESULT},
    }
    return json.dumps(entry, separators=(",", ":")).encode() + b"\n"


def from_line(line: bytes) -> GameRecord:
    try:
        entry = json.loads(line)
    except (ValueError, RecursionError):
        entry = None
    if not isinstance(entry, dict):
        raise InputError("it is not a JSON object")
    check_version(entry.get("version"), VERSION, "it")
    try:
        return _checked(entry)
    except KeyError as error:
        raise InputError(f"it has no {error}") from None
    except (TypeError, AttributeError):
        raise InputError("its rules or options are not those of a game") from None


def is_unfinished(line: bytes) -> bool:
    """Whether `to_line` could have begun with these bytes, and had more to write."""
    start = f'{{"version":{VERSION},"rules":{{'.encode()
    has_end = line.endswith((b"true}", b"false}")) or re.search(rb'"batched":\w+}', line)
    return start.startswith(line[: len(start)]) and not has_end


def _stored(rules: Rules) -> dict[str, Any]:
    """A variant that is off takes no room."""
    options = rules.options().items()
    return {name: value for name, value in options if value or name not in ("fog", "map")}


def _rules(map: object = None, **others: Any) -> Rules:
    return Rules(map=None if map is None else Map(text("map", map)), **others)


def _checked(entry: dict[str, Any]) -> GameRecord:
    def pair(field: str, check: Any, *limits: float) -> tuple[Any, Any]:
        if not isinstance(entry[field], list) or len(entry[field]) != 2:
            raise InputError(f"{field} must be a list of two, not {shown(entry[field])}")
        return check(field, entry[field][0], *limits), check(field, entry[field][1], *limits)

    rules, timeout = _rules(**entry["rules"]), entry["options"].get("move_timeout")
    return GameRecord(
        rules,
        None if timeout is None else real_number("move_timeout", timeout, 0, 1e9),
        pair("names", text),
        pair("agents", text),
        whole_number("seed", entry["seed"], 0, MAX_SEED),
        one_of("winner", entry["winner"], (0, 1, None)),
        one_of("ending", entry["ending"], ENDINGS),
        None if entry["cause"] is None else text("cause", entry["cause"]),
        whole_number("rounds", entry["rounds"], 1, rules.max_rounds),
        pair("moves", whole_number, 0, 2**62),
        pair("ms_per_move", real_number, 0, 1e12),
        flag("batched", entry["batched"]),
    )
