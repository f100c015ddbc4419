"""A match between two agents, and its summary."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gridwar_env.bots.factory import AgentLike, agent_name, as_agent
from gridwar_env.checks import InputError, whole_number
from gridwar_env.core.batch import Rules
from gridwar_env.core.streams import MATCH, checked_seed
from gridwar_env.evaluation.pairs import pair_seeds, play_pairs
from gridwar_env.evaluation.statistics import Interval, contrast_interval, wilson_interval

MAX_GAMES = 10_000_000


@dataclass(frozen=True)
class MatchResult:
    """From the side of A, the first agent. A pair of values is A's, then B's."""

    agents: tuple[str, str]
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
    endings: dict[str, int]
    ms_per_move: tuple[float, float]


def checked_games(name: str, games: int) -> int:
    games = whole_number(name, games, 2, MAX_GAMES)
    if games % 2:
        raise InputError(
            f"{name} must be even, as each seed is played from both seats: not {games}"
        )
    return games


def play_match(
    a: AgentLike,
    b: AgentLike,
    games: int,
    seed: int,
    rules: Rules,
    purpose: int = MATCH,
    on_progress: Callable[[int], None] = lambda games: None,
) -> MatchResult:
    """`purpose` picks the stream of seeds: choosing a checkpoint never uses a match's games."""
    games, seed = checked_games("games", games), checked_seed(seed)
    seeds = pair_seeds(seed, purpose, games // 2)
    played = play_pairs((as_agent(a), as_agent(b)), seeds, rules, on_progress)
    points = played.points
    score = float(points.mean())
    contrasts = points.reshape(-1, 2).sum(axis=1) - 1
    draws, conquests = int(np.sum(points == 0.5)), int(played.conquest.sum())
    first_ms, second_ms = (
        1000 * seconds / max(moves, 1)
        for seconds, moves in zip(played.seconds, played.moves, strict=True)
    )
    return MatchResult(
        agents=(agent_name(a), agent_name(b)),
        rules=rules,
        seed=seed,
        games=games,
        wins=int(np.sum(points == 1)),
        draws=draws,
        losses=int(np.sum(points == 0)),
        score=score,
        score_interval=wilson_interval(score, games),
        contrast=float(contrasts.mean()),
        contrast_interval=contrast_interval(contrasts),
        endings={
            "conquest": conquests,
            "round_limit": draws,
            "tiebreak": games - conquests - draws,
        },
        ms_per_move=(first_ms, second_ms),
    )
