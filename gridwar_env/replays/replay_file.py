"""What a replay holds, and its JSON."""

import hashlib
import json
import math
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np

from gridwar_env._jit import Records
from gridwar_env.checks import (
    InputError,
    known_keys,
    listed,
    one_of,
    prefixed,
    real_number,
    shown,
    text,
    whole_number,
)
from gridwar_env.files import check_version, json_object, read_bytes
from gridwar_env.game.game import Game, seed_of
from gridwar_env.game.move_log import MOVE, longest_game
from gridwar_env.game.playback import play_back
from gridwar_env.game.rules import IN_HEADER, RANGED, RULE_NAMES, Rules, as_board
from gridwar_env.game.streams import MAX_SEED
from gridwar_env.options import checked_fields
from gridwar_env.replays.memories import memories_in, restore_memories

FORMAT, VERSION = "gridwar-replay", 3
MAX_BYTES = 2**25
MAX_TEXT = 5000  # characters in a name, or in the note
FORFEIT = "A forfeit: "  # a match's note, before the cause

_LETTERS = b"HURDL"  # by direction
_DIRECTIONS = bytes(_LETTERS.index(byte) if byte in _LETTERS else 255 for byte in range(256))
_OPTIONS = tuple(name for name in RULE_NAMES if name != "map")  # a map is stored as its position
_MAY_LACK = {name: getattr(Rules, name) for name in ("terrain", *RANGED)}  # in older files
_POSITION = ("owner", "units", "pending", "active", "round", "terrain")


class Recording(NamedTuple):
    start: Game  # it counts its moves from 0, and is never played on
    moves: Records
    names: Annotated[tuple[str, str], listed, 2, 2, text, MAX_TEXT]
    note: Annotated[str, text, MAX_TEXT] = ""
    forfeit: Annotated[int | None, one_of, (0, 1)] = None  # the player who lost by failing
    versions: Annotated[tuple[str, str], listed, 2, 2, text, MAX_TEXT] = ("", "")  # where known

    def game(self, step: int) -> Game:
        return play_back(self.start.copy(), self.moves[:step])

    def end(self) -> Game:
        return self.game(len(self.moves))


def as_start(game: Game) -> Game:
    """A copy with the same position, seed and memories, as a replay would rebuild it."""
    position = _position_of(game)
    return _start(game.rules, seed_of(game), position, _memories_of(game, position))


def encode(recording: Recording) -> bytes:
    start, moves = recording.start, recording.moves
    partial = np.flatnonzero(moves["fraction"] != 1)
    entry = {
        "format": FORMAT,
        "version": VERSION,
        "names": recording.names,
        "note": recording.note,
        "forfeit": recording.forfeit,
        "versions": recording.versions,
        "options": _options_of(start.rules),
        "seed": seed_of(start),
        "position": (position := _position_of(start)),
        "memories": _memories_of(start, position),
        "end": _summary(recording.end()),
        "moves": np.frombuffer(_LETTERS, np.uint8)[moves["direction"]].tobytes().decode(),
        "fractions": _by_fraction(partial.tolist(), moves["fraction"][partial].tolist()),
    }
    lines = (f'"{key}": {json.dumps(value, separators=(",", ":"))}' for key, value in entry.items())
    content = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
    if len(content) > MAX_BYTES:
        raise InputError(f"the replay would be larger than the limit of {MAX_BYTES:,} bytes")
    return content


def read(path: Path) -> Recording:
    return decode(read_bytes(path, "the replay", MAX_BYTES), f"the replay {path}")


def decode(content: bytes, what: str) -> Recording:
    entry = entry_of(content, what)
    with prefixed(f"{what} is damaged: "):
        return recording_in(entry)


def entry_of(content: bytes, what: str) -> dict[str, Any]:
    """A replay's JSON, of which only the format and the version are checked."""
    entry = json_object(content, what)
    if entry.get("format") != FORMAT:
        raise InputError(f'{what} is not a GridWar replay: it lacks "format": "{FORMAT}"')
    check_version(entry.get("version"), VERSION, what)
    if entry["version"] < 3:
        entry |= {"forfeit": None, "versions": ("", "")}
    return entry


def recording_in(entry: dict[str, Any]) -> Recording:
    rules = Rules(**_fields("option", entry["options"], _OPTIONS, _MAY_LACK))
    seed = whole_number("seed", entry["seed"], 0, MAX_SEED)
    moves = _moves(entry["moves"], entry["fractions"], longest_game(rules))
    start = _start(rules, seed, entry["position"], entry.get("memories"))
    recording = Recording(start, moves, **checked_fields(Recording, entry))
    if _summary(end := recording.end()) != entry["end"]:
        raise InputError("its moves do not lead to the end that it states")
    if entry["version"] < 3 and recording.note.startswith(FORFEIT) and not end.over:
        return recording._replace(forfeit=_blamed(recording, end.player))
    return recording


def _blamed(recording: Recording, mover: int) -> int:
    """Who forfeited, where only the note says so. Its cause names the agent near its start."""

    def place(player: int) -> tuple[float, int]:
        name = recording.names[player]
        found = recording.note.find(name, len(FORFEIT))
        return math.inf if found < 0 else found, -len(name)

    return min((mover, 1 - mover), key=place)


def _fields(
    kind: str, given: object, names: tuple[str, ...], defaults: dict[str, Any]
) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise InputError(f"expected an object with {', '.join(names)}, not {shown(given)}")
    known_keys(kind, given, names)
    return {
        name: given.get(name, defaults[name]) if name in defaults else given[name] for name in names
    }


def _start(rules: Rules, seed: int, position: object, memories: object = None) -> Game:
    game = _laid_out(rules, seed, position)
    if memories is not None:
        restore_memories(game, memories)
    return game


def _laid_out(rules: Rules, seed: int, position: object) -> Game:
    if position is None:
        return Game(seed=seed, **_options_of(rules))
    fields = _fields("part of a position", position, _POSITION, {"terrain": None})
    game = Game.from_position(**fields, seed=seed, **{k: getattr(rules, k) for k in IN_HEADER})
    if game.shape != rules.shape:
        raise InputError(
            f"its position is {as_board(game.shape)}, and its options say {as_board(rules.shape)}"
        )
    return game


def _options_of(rules: Rules) -> dict[str, Any]:
    return {name: getattr(rules, name) for name in _OPTIONS}


def _position_of(game: Game) -> dict[str, Any] | None:
    """The game's position as JSON values, or `None` for the usual start."""
    usual = _start(game.rules, seed_of(game), None)
    if all(np.array_equal(getattr(game, name), getattr(usual, name)) for name in _POSITION):
        return None
    position = {name: getattr(game, name) for name in _POSITION}
    position["pending"] = game.pending.astype(np.int8)
    return {name: np.asarray(value).tolist() for name, value in position.items()}


def _memories_of(game: Game, position: object) -> list[dict[str, Any]] | None:
    """The players' memories, or `None` if they are those that the position begins with."""
    own = memories_in(game)
    return own if own and own != memories_in(_start(game.rules, seed_of(game), position)) else None


def _summary(game: Game) -> dict[str, Any]:
    """The end state, stored as a checksum, since a damaged move may still be legal."""
    board = game.owner.tobytes() + game.pending.tobytes() + game.units.astype("<f8").tobytes()
    digest = hashlib.sha256(board).hexdigest()[:16]
    return {"over": game.over, "winner": game.winner, "round": game.round, "board": digest}


def _by_fraction(steps: list[int], fractions: list[float]) -> list[tuple[float, list[int]]]:
    grouped: dict[float, list[int]] = {}
    for step, fraction in zip(steps, fractions, strict=True):
        grouped.setdefault(fraction, []).append(step)
    return list(grouped.items())


def _moves(letters: object, fractions: object, most: int) -> Records:
    if not isinstance(letters, str) or len(letters) > most:
        raise InputError(f"moves must be text of at most {most:,} letters, not {shown(letters)}")
    directions = letters.encode("ascii", "replace").translate(_DIRECTIONS)
    if (step := directions.find(255)) >= 0:
        raise InputError(f"move {step + 1:,} is {shown(letters[step])}, and not H, U, R, D or L")
    moves: Records = np.empty(len(letters), MOVE)
    moves["direction"], moves["fraction"] = np.frombuffer(directions, np.int8), 1.0
    for group in fractions if isinstance(fractions, list) else [fractions]:
        match group:
            case [fraction, list(steps)] if all(type(step) is int for step in steps):
                for step in (min(steps), max(steps)) if steps else ():
                    whole_number("the step of a fraction", step, 0, len(moves) - 1)
                moves["fraction"][steps] = real_number("a fraction", fraction, 0, 1, above=True)
            case _:
                raise InputError(f"each of fractions must be [share, steps], not {shown(group)}")
    return moves
