"""What the games of a match add up to, alone or in a sweep."""

import dataclasses
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridwar_env.evaluation.entrants import Entrant
from gridwar_env.evaluation.records.record import ENDINGS, GameRecord, Pair
from gridwar_env.evaluation.setup import Setup
from gridwar_env.evaluation.stats.intervals import Interval, contrast_interval, wilson_interval
from gridwar_env.evaluation.stats.promotion import DEFAULT_BUDGET_MS, Promotion, judge
from gridwar_env.evaluation.stats.sequential import Sequential
from gridwar_env.game.rules import Rules, without_unused

VERSION = 1

Seated = list[tuple[GameRecord, int]]  # games, each with the seat of the agent in question


@dataclass(frozen=True)
class MatchResult:
    """From the side of A, the first agent. A pair of values is A's, then B's."""

    agents: tuple[str, str]
    versions: tuple[str, str]
    rules: Rules
    seed: int
    games: int
    wins: int
    draws: int
    losses: int
    score: float  # a draw is half
    score_interval: Interval
    contrast: float  # the mean over seeds of A's points less B's, per game
    contrast_interval: Interval
    by_seat: tuple[dict[str, int], dict[str, int]]  # with A as player 0, and as player 1
    endings: dict[str, int]
    rounds: dict[int, int]  # how many games lasted that many
    forfeits: dict[str, int]  # by cause
    ms_per_move: tuple[float, float]
    batched: tuple[bool, bool]
    promotion: Promotion | None  # None after a sequential test, whose early stop skews intervals
    sequential: Sequential | None
    new_games: int | None = None  # those that no record held. None in a sweep.

    @property
    def mean_rounds(self) -> float:
        return sum(rounds * count for rounds, count in self.rounds.items()) / self.games

    def to_dict(self) -> dict[str, Any]:
        """What `gridwar match --json` prints."""
        return {"version": VERSION} | dataclasses.asdict(self, dict_factory=without_unused)


@dataclass(frozen=True)
class Sweep:
    """`matches[i]` is that of the agent with the options `cells[i]`."""

    agent: str
    cells: list[dict[str, Any]]
    matches: list[MatchResult]

    @property
    def best(self) -> MatchResult:
        """The highest score. Of several, the one whose games were shortest."""
        return max(self.matches, key=lambda each: (each.score, -each.mean_rounds))

    def to_dict(self) -> dict[str, Any]:
        """What `gridwar sweep --json` prints."""
        return {"version": VERSION, "best": self.best.agents[0]} | dataclasses.asdict(
            self, dict_factory=without_unused
        )


def summarise(
    entrants: tuple[Entrant, Entrant],
    setup: Setup,
    pairs: list[Pair],
    budget_ms: float = DEFAULT_BUDGET_MS,
    sequential: Sequential | None = None,
) -> MatchResult:
    seated = [(game, seat) for pair in pairs for seat, game in enumerate(pair)]
    games = [game for game, _ in seated]
    counts = _tally(seated)
    contrasts = np.array([pair.points - 1 for pair in pairs])
    contrast, interval = float(contrasts.mean()), contrast_interval(contrasts)
    score = (counts["wins"] + counts["draws"] / 2) / len(games)
    endings = Counter(game.ending for game in games)
    times = _mean_ms(seated), _mean_ms([(game, 1 - seat) for game, seat in seated])
    batched = all(game.batched for game in games)
    shares = counts["draws"] / len(games), endings["conquest"] / len(games)
    return MatchResult(
        agents=(entrants[0].name, entrants[1].name),
        versions=(entrants[0].version, entrants[1].version),
        rules=setup.rules,
        seed=setup.seed,
        games=len(games),
        wins=counts["wins"],
        draws=counts["draws"],
        losses=counts["losses"],
        score=score,
        score_interval=wilson_interval(score, len(games)),
        contrast=contrast,
        contrast_interval=interval,
        by_seat=(_tally(seated[0::2]), _tally(seated[1::2])),
        endings={ending: endings[ending] for ending in ENDINGS},
        rounds=dict(sorted(Counter(game.rounds for game in games).items())),
        forfeits=dict(Counter(game.cause for game in games if game.cause).most_common()),
        ms_per_move=times,
        batched=(batched, batched),
        promotion=None if sequential else judge(contrast, interval, times[0], budget_ms, *shares),
        sequential=sequential,
    )


def _tally(seated: Seated) -> dict[str, int]:
    points = Counter(game.points(seat) for game, seat in seated)
    return {"wins": points[1], "draws": points[0.5], "losses": points[0]}


def _mean_ms(seated: Seated) -> float:
    spent = sum(game.ms_per_move[seat] * game.moves[seat] for game, seat in seated)
    mean = spent / max(sum(game.moves[seat] for game, seat in seated), 1)
    return float(f"{mean:.6g}")  # the last digits of a sum differ between Pythons
