"""Records the games of a batch, and keeps replays in a folder."""

import os
import re
from collections.abc import Sequence

import numpy as np

from gridwar_env.checks import InputError, shown
from gridwar_env.files import as_path, write_new
from gridwar_env.game.game import Game
from gridwar_env.game.games import Batch
from gridwar_env.game.move_log import new_move_log
from gridwar_env.game.state import NOBODY, EnvIds
from gridwar_env.replays.replay_file import MAX_TEXT, Recording, encode

Folder = str | os.PathLike[str]


def recording_of(batch: Batch, env_id: int, names: Sequence[str], note: str = "") -> Recording:
    """The game so far, in a batch that has a tape."""
    start = Batch(1, batch.rules)
    start.start(start.env_ids, batch.games["seed"][[env_id]])
    moves = batch.move_log[env_id, : batch.games["moves"][env_id].sum()].copy()
    return Recording(Game._of(start), moves, (names[0][:MAX_TEXT], names[1][:MAX_TEXT]), note)


def outcome_for(player: int | None, winner: int | None) -> str:
    """A word for a file's name. With no player in mind, it says which side won."""
    if winner is None:
        return "draw"
    if player is None:
        return ("left-won", "right-won")[winner]
    return "win" if winner == player else "loss"


class ReplayFolder:
    """Numbers its files on from those that are there, and never replaces one."""

    def __init__(self, folder: Folder) -> None:
        if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
            raise InputError(f"replays must be the path of a folder, not {shown(folder)}")
        self._folder = as_path("replays", folder).absolute()
        if self._folder.exists() and not self._folder.is_dir():
            raise InputError(f"replays must be a folder, and {folder} is a file")
        self._folder.mkdir(parents=True, exist_ok=True)
        found = (re.match(r"([0-9]{6,9})-", path.name) for path in self._folder.glob("*.json"))
        self._number = max((int(each[1]) for each in found if each), default=0)

    def add(self, recording: Recording, outcome: str) -> None:
        content = encode(recording)
        self._folder.mkdir(parents=True, exist_ok=True)  # a user may have cleared it away
        while True:
            self._number += 1
            if write_new(self._folder / f"{self._number:06}-{outcome}.json", content):
                return


class Recorder:
    """Saves each game of an environment once: as it ends, or when it is cut short."""

    def __init__(self, folder: Folder, batch: Batch) -> None:
        self._batch, batch.move_log = batch, new_move_log(len(batch), batch.rules)
        self._folder = ReplayFolder(folder)
        self._unsaved: dict[int, tuple[Sequence[str], int | None]] = {}

    def begin(
        self, env_id: int, names: Sequence[str] = ("player 0", "player 1"), seat: int | None = None
    ) -> None:
        """A game starts. Its file's name tells the outcome for `seat`."""
        self._unsaved[env_id] = names, seat

    def save_finished(self) -> None:
        self.save(np.flatnonzero(self._batch.games["over"]))

    def save(self, env_ids: EnvIds) -> None:
        for env_id in self._unsaved.keys() & env_ids.tolist():
            names, seat = self._unsaved[env_id]
            recording, game = recording_of(self._batch, env_id, names), self._batch.games[env_id]
            if game.over:
                winner = None if game.winner == NOBODY else int(game.winner)
                self._folder.add(recording, outcome_for(seat, winner))
            elif len(recording.moves):
                self._folder.add(recording, "unfinished")
            del self._unsaved[env_id]  # only now, so that a failed write is tried again
