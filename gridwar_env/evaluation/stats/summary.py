"""The results of a match and of a sweep, and the statistics in them."""

import dataclasses
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridwar_env.evaluation.pairing import Match, Seated
from gridwar_env.evaluation.records.record import ENDINGS
from gridwar_env.evaluation.stats import result
from gridwar_env.evaluation.stats.intervals import Array, Interval, score_interval
from gridwar_env.evaluation.stats.promotion import DEFAULT_BUDGET_MS, Promotion, judge
from gridwar_env.evaluation.stats.result import VERSION, Result
from gridwar_env.evaluation.stats.sequential import Sequential


@dataclass(frozen=True)
class MatchResult(Result):
    """What `gw.match` returns, from the side of A, the first agent. A pair is A's, then B's.

    Attributes:
        agents: The agents' names.
        versions: Their versions, as in the records. A policy's version says whether it sampled.
        wins: The games that A won.
        draws: The games that were drawn.
        losses: The games that A lost.
        score: A's points per game, where a draw is half a point.
        score_interval: The score's 95% interval over the seeds.
        contrast: A's points less B's points, per game: from -1 to 1.
        contrast_interval: The same interval, for the contrast.
        by_seat: The wins, draws and losses with A as player 0, and with A as player 1.
        endings: The number of games by ending: "conquest", "round_limit", "tiebreak" or "forfeit".
        rounds: The number of games by their length in rounds.
        forfeited: The number of games that each side forfeited.
        masked_moves: The number of each side's actions that were masked, and so held.
        land: A's mean share of the cells at the end of the drawn games, or `None`.
        ms_per_move: The mean time of a move, without compiling. For a built-in agent or a policy
            file it includes the engine's time.
        batched: Whether the games were played in batches. They are, unless an agent has only `act`.
        promotion: A `Promotion`, or `None` after a sequential test or if a side forfeited all.
        sequential: The `Sequential` test, or `None`.

    Example:
        >>> gw.match("hold", "hold", games=2, max_rounds=3).endings["round_limit"]
        2
    """

    agents: tuple[str, str]
    versions: tuple[str, str]
    wins: int
    draws: int
    losses: int
    score: float
    score_interval: Interval
    contrast: float
    contrast_interval: Interval
    by_seat: tuple[dict[str, int], dict[str, int]]
    endings: dict[str, int]
    rounds: dict[int, int]
    forfeited: tuple[int, int]
    masked_moves: tuple[int, int]
    land: float | None
    ms_per_move: tuple[float, float]
    batched: tuple[bool, bool]
    promotion: Promotion | None
    sequential: Sequential | None

    @property
    def mean_rounds(self) -> float:
        """The mean length of the games, in rounds."""
        return sum(rounds * count for rounds, count in self.rounds.items()) / self.games


@dataclass(frozen=True)
class Sweep:
    """What `gw.sweep` returns.

    Attributes:
        agent: The agent's spec.
        cells: Each combination of options, as a dict.
        matches: The `MatchResult` of each combination.

    Example:
        >>> gw.sweep("allocator", {"cap": [4]}, games=2).best.agents
        ('allocator:cap=4', 'greedy')
    """

    agent: str
    cells: list[dict[str, Any]]
    matches: list[MatchResult]

    @property
    def best(self) -> MatchResult:
        """The match with the highest score. A tie goes to the match with the shortest games."""
        return max(self.matches, key=lambda each: (each.score, -each.mean_rounds))

    def to_dict(self) -> dict[str, Any]:
        """The object that `gridwar sweep --json` prints."""
        fields = dataclasses.asdict(self)
        return {"version": VERSION, "best": self.best.agents[0]} | fields


def summarise(
    match: Match,
    new_games: int | None = None,
    budget_ms: float = DEFAULT_BUDGET_MS,
    sequential: Sequential | None = None,
) -> MatchResult:
    own, other, points = match.seated(0), match.seated(1), match.points()
    (a, b), counts = match.pairing.agents, _tally(own)
    score, (low, high) = float(points.mean()), score_interval(points)
    endings, times = Counter(game.ending for game, _ in own), (_mean_ms(own), _mean_ms(other))
    shares = counts["draws"] / len(own), endings["conquest"] / len(own)
    promotion = judge(earned(match), high, times[0], budget_ms, *shares)
    forfeited = result.count_forfeits(own), result.count_forfeits(other)
    has_verdict = len(own) not in forfeited
    return MatchResult(
        **result.shared_fields([match], new_games),
        agents=(a.name, b.name),
        versions=(a.version, b.version),
        wins=counts["wins"],
        draws=counts["draws"],
        losses=counts["losses"],
        score=score,
        score_interval=(low, high),
        contrast=2 * score - 1,
        contrast_interval=(2 * low - 1, 2 * high - 1),
        by_seat=(_tally(own[0::2]), _tally(own[1::2])),
        endings={ending: endings[ending] for ending in ENDINGS},
        rounds=dict(sorted(Counter(game.rounds for game, _ in own).items())),
        forfeited=forfeited,
        masked_moves=(result.count_masked(own), result.count_masked(other)),
        land=result.land_in_draws(own),
        ms_per_move=times,
        batched=(match.pairing.is_batched,) * 2,
        promotion=promotion if has_verdict and not sequential else None,
        sequential=sequential if has_verdict else None,
    )


def earned(match: Match) -> Array:
    """A's points per game on each seed, without those that B's forfeits gave it."""
    gifts = [as_0.is_forfeit_by(1) + as_1.is_forfeit_by(0) for as_0, as_1 in match.pairs]
    return match.points() - np.array(gifts) / 2


def _tally(seated: Seated) -> dict[str, int]:
    points = Counter(game.points(seat) for game, seat in seated)
    return {"wins": points[1], "draws": points[0.5], "losses": points[0]}


def _mean_ms(seated: Seated) -> float:
    spent = sum(game.ms_per_move[seat] * game.moves[seat] for game, seat in seated)
    mean = spent / max(sum(game.moves[seat] for game, seat in seated), 1)
    return float(f"{mean:.6g}")  # the last digits of a sum differ between Pythons
