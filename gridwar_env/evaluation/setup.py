"""The options that a match, a sweep and a leaderboard share."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gridwar_env.checks import InputError, known_keys, real_number, shown, whole_number
from gridwar_env.game.rules import RULE_NAMES, Rules
from gridwar_env.game.streams import MAX_SEED, derive_seeds

MAX_GAMES = 1_000_000  # in all pairings together
MAX_WORKERS = 1024
MAX_TIMEOUT = 86_400


@dataclass(frozen=True)
class Setup:
    """Which games are played, and where."""

    games: int = 200
    """For each pairing, an even number: half as many seeds, each played from both seats."""
    seed: int = 0
    """Fixes the games, and the agents' random choices."""
    size: int | None = None
    """The side of the board. By default 8, or that of the map."""
    max_rounds: int = 100
    """The round limit."""
    tiebreak: str | None = None
    """'territory' gives a game at the round limit to the player with more cells."""
    fog: int | None = None
    """A player sees enemy stacks only within this many steps of its own cells."""
    map: str | None = None
    """A start position: a shipped map's name, a file, or 'train' or 'test' for generated ones."""
    move_timeout: float = 30.0
    """An agent of your own forfeits a game in which a move takes more seconds than this."""
    workers: int = 1
    """Processes that play. The results are the same for any number."""
    ray: str | None = None
    """Play on Ray: a cluster's address, 'auto', or 'local' to start one of --workers cores."""

    @classmethod
    def of(cls, options: dict[str, Any]) -> Self:
        known_keys("option", options, [field.name for field in dataclasses.fields(cls)])
        return cls(**options).checked()

    def checked(self) -> Self:
        check_ray(self.ray)
        return dataclasses.replace(
            self,
            games=checked_games("games", self.games),
            seed=whole_number("seed", self.seed, 0, MAX_SEED),
            move_timeout=real_number("move_timeout", self.move_timeout, 0, MAX_TIMEOUT, above=True),
            workers=whole_number("workers", self.workers, 1, MAX_WORKERS),
            **self.rules.options(),
        )

    @property
    def rules(self) -> Rules:
        return Rules.of(**{name: getattr(self, name) for name in RULE_NAMES})

    def seeds(self, purpose: int) -> list[int]:
        """Hashed, so that neighbouring seeds, and different purposes, share no games."""
        return derive_seeds(self.seed, purpose, np.arange(self.games // 2)).tolist()

    def require_room_for(self, pairings: int) -> None:
        if pairings * self.games > MAX_GAMES:
            raise InputError(
                f"{pairings:,} pairings of {self.games:,} games pass the limit of "
                f"{MAX_GAMES:,} games"
            )


def check_ray(address: object) -> None:
    if address is not None and not (isinstance(address, str) and address):
        raise InputError(f"ray must be an address, 'auto' or 'local', not {shown(address)}")


def checked_games(name: str, games: int) -> int:
    games = whole_number(name, games, 2, MAX_GAMES)
    if games % 2:
        raise InputError(
            f"{name} must be even, as each seed is played from both seats: not {games}"
        )
    return games
