"""A game's record, and its line of JSON."""

import json
import re
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from gridwar_env.checks import InputError, listed, one_of, real_number, text, whole_number
from gridwar_env.files import check_version, json_object
from gridwar_env.game.maps.choice import Map
from gridwar_env.game.rules import Rules
from gridwar_env.game.streams import MAX_SEED, Seed
from gridwar_env.options import Flag, checked_fields
from gridwar_env.replays.replay_file import Recording

VERSION = 3
ENDINGS = ("conquest", "round_limit", "tiebreak", "forfeit")

Names = Annotated[tuple[str, str], listed, 2, 2, text]
Counts = Annotated[tuple[int, int], listed, 2, 2, whole_number, 0, 2**62]
Key = tuple[str | None, float | None, tuple[str, str], int]


@dataclass(frozen=True, slots=True)
class GameRecord:
    """The result of one game. Each pair holds player 0's value, and then player 1's.

    `ms_per_move` is a mean over the game's batch. `move_timeout` is `None` if no user's agent
    plays.
    """

    rules: Rules
    move_timeout: Annotated[float | None, real_number, 0, 1e9]
    names: Names
    versions: Names
    seed: Seed
    winner: Annotated[int | None, one_of, (0, 1, None)]
    ending: Annotated[str, one_of, ENDINGS]
    cause: Annotated[str | None, text]  # of a forfeit
    rounds: int
    moves: Counts
    ms_per_move: Annotated[tuple[float, float], listed, 2, 2, real_number, 0, 1e12]
    batched: Flag
    masked: Counts = (0, 0)
    cells: Counts = (0, 0)  # at the end. Before version 3 they were not stored.
    modified: Annotated[str | None, text] = None
    match_seed: Annotated[int | None, whole_number, 0, MAX_SEED] = None  # if it was a secret
    recording: Recording | None = None  # only on its way from a worker to the replays' folder

    @property
    def key(self) -> Key:
        """All but the rules that determines the game. It is reused only for an equal key."""
        return self.modified, self.move_timeout, self.versions, self.seed

    def points(self, player: int) -> float:
        return 0.5 if self.winner is None else float(self.winner == player)

    def is_forfeit_by(self, player: int) -> bool:
        return self.ending == "forfeit" and self.winner != player


class Pair(NamedTuple):
    """One seed's two games: with the first agent as player 0, and as player 1."""

    as_player_0: GameRecord
    as_player_1: GameRecord

    @property
    def points(self) -> float:
        """The first agent's points in both games, from 0 to 2."""
        return self.as_player_0.points(0) + self.as_player_1.points(1)


_RESULT = ("seed", "winner", "ending", "cause", "rounds", "moves", "masked", "cells", "ms_per_move")
_OPTIONS = ("move_timeout", "match_seed", "modified")


def to_line(game: GameRecord) -> bytes:
    entry = {
        "version": VERSION,
        "rules": game.rules.rule_options(),
        "options": {key: value for key in _OPTIONS if (value := getattr(game, key)) is not None},
        "names": game.names,
        "agents": game.versions,
        **{field: getattr(game, field) for field in _RESULT},
        "batched": game.batched,
    }
    return json.dumps(entry, separators=(",", ":")).encode() + b"\n"


def from_line(line: bytes) -> GameRecord:
    entry = json_object(line, "it")
    check_version(entry.get("version"), VERSION, "it")
    try:
        return _checked(entry)
    except (TypeError, AttributeError):
        raise InputError("its rules or options are not those of a game") from None


def is_unfinished(line: bytes) -> bool:
    """Whether the bytes look like a line of `to_line` that was cut short."""
    starts = [f'{{"version":{each},"rules":{{'.encode() for each in range(1, VERSION + 1)]
    has_end = line.endswith((b"true}", b"false}")) or re.search(rb'"batched":\w+}', line)
    return any(start.startswith(line[: len(start)]) for start in starts) and not has_end


def _rules(map: object = None, **others: Any) -> Rules:
    return Rules(map=None if map is None else Map(text("map", map)), **others)


def _checked(entry: dict[str, Any]) -> GameRecord:
    rules = _rules(**entry["rules"])
    entry.update({key: entry["options"].get(key) for key in _OPTIONS}, versions=entry["agents"])
    if entry["version"] < 3:
        entry.update(masked=(0, 0), cells=(0, 0))
    rounds = whole_number("rounds", entry["rounds"], 1, rules.max_rounds)
    return GameRecord(rules, rounds=rounds, **checked_fields(GameRecord, entry))
