"""Records the games of a batch, and keeps replays in a folder."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import Records
from gridwar_env.files import DRAFTS, PathLike, as_folder, remove, write_new
from gridwar_env.game.game import Game, game_at
from gridwar_env.game.games import Games, log_moves
from gridwar_env.game.playback import step_of
from gridwar_env.game.state import BOTH, EnvIds, Seats
from gridwar_env.replays.replay_file import FORFEIT, MAX_TEXT, Recording, encode


def recording_of(
    start: Game,
    log: Records,
    end: Game,
    names: Sequence[str],
    versions: Sequence[str] = ("", ""),
    forfeit: tuple[int, str] | None = None,
) -> Recording:
    """Make a recording. `log` holds the moves from `start` to `end`, and then unused room.

    A `forfeit` is the player who failed, and the cause.
    """
    texts = [(left[:MAX_TEXT], right[:MAX_TEXT]) for left, right in (names, versions)]
    recording = Recording(start, log[: step_of(end)].copy(), texts[0], versions=texts[1])
    if forfeit:
        return recording._replace(note=FORFEIT + forfeit[1], forfeit=forfeit[0])
    return recording


def outcome_for(player: int, winner: int | None) -> str:
    """The outcome as a word for a file's name. For `BOTH` players, it says which side won."""
    if winner is None:
        return "draw"
    if player == BOTH:
        return ("left-won", "right-won")[winner]
    return "win" if winner == player else "loss"


class ReplayFolder:
    """A folder of numbered replays. It continues the numbering, and never replaces a file."""

    def __init__(self, folder: PathLike, resumes: bool = False) -> None:
        """With `resumes`, do not save the last replay again: a killed match may lack its record."""
        self._folder = as_folder("replays", folder).absolute()
        self._folder.mkdir(parents=True, exist_ok=True)
        for draft in self._folder.glob(f".[0-9]*-{DRAFTS[1:]}"):  # a kill leaves these
            remove(draft)
        found = (re.match(r"([0-9]{6,9})-", path.name) for path in self._folder.glob("*.json"))
        self._number = max((int(each[1]) for each in found if each), default=0)
        last = self._folder.glob(f"{self._number:06}-*.json") if resumes else ()
        self._last = {path.read_bytes() for path in last if path.is_file()}

    def add(self, recording: Recording, outcome: str) -> None:
        if (content := encode(recording)) in self._last:
            return
        self._folder.mkdir(parents=True, exist_ok=True)  # a user may have cleared it away
        while True:
            with suppress(FileNotFoundError):  # a process that has just begun removed the draft
                if write_new(self._folder / f"{self._number + 1:06}-{outcome}.json", content):
                    break
                self._number += 1
        self._number += 1


class Recorder:
    """Saves each game of an environment once: as it ends, or when it is cut short."""

    def __init__(self, folder: PathLike, games: Games) -> None:
        self._games = games
        log_moves(games)
        self._folder = ReplayFolder(folder)
        self._unsaved: dict[int, tuple[Game, list[str], int]] = {}

    def begin(self, env_ids: EnvIds, seats: Seats, opponents: NDArray[np.object_]) -> None:
        """Store these games' starts. A file's name gives the learner's outcome, if there is one."""
        for env_id in env_ids.tolist():
            names, seat = ["player 0", "player 1"], int(seats[env_id])
            if seat != BOTH:
                names[seat], names[1 - seat] = "learner", opponents[env_id]
            self._unsaved[env_id] = game_at(self._games, env_id), names, seat

    def save(self, env_ids: EnvIds) -> None:
        for env_id in self._unsaved.keys() & env_ids.tolist():
            (start, names, seat), end = self._unsaved[env_id], game_at(self._games, env_id)
            recording = recording_of(start, self._games._log[env_id], end, names)
            if end.over:
                self._folder.add(recording, outcome_for(seat, end.winner))
            elif len(recording.moves):
                self._folder.add(recording, "unfinished")
            del self._unsaved[env_id]  # only now, so that a failed write is tried again
