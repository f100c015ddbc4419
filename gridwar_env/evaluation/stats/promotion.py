"""Whether a challenger should replace the reference."""

from dataclasses import dataclass

from gridwar_env.evaluation.stats.intervals import Array, score_interval

DEFAULT_BUDGET_MS = 2000.0
MOSTLY_DRAWS = 0.5
FEW_CONQUESTS = 0.25


@dataclass(frozen=True)
class Promotion:
    """Whether A should replace B.

    Attributes:
        verdict: "promote", "over_budget", "weaker" or "unproven".
        stronger: Whether the score's interval would be above 50% even if B's forfeits were losses.
        within_budget: Whether A's mean move took at most `budget_ms`.
        budget_ms: The budget for a move, in milliseconds.
        stalling: Whether A leads, but most games are drawn and few end in conquest.
    """

    verdict: str
    stronger: bool
    within_budget: bool
    budget_ms: float
    stalling: bool


def judge(
    points: Array, high: float, ms_per_move: float, budget_ms: float, draws: float, conquests: float
) -> Promotion:
    """Judge A by the points that it earned on each seed, and by the top of its score's interval."""
    low, within_budget = score_interval(points)[0], ms_per_move <= budget_ms
    if low > 0.5:
        verdict = "promote" if within_budget else "over_budget"
    else:
        verdict = "weaker" if high < 0.5 else "unproven"
    stalling = bool((points - 0.5).sum() > 0) and draws > MOSTLY_DRAWS and conquests < FEW_CONQUESTS
    return Promotion(verdict, low > 0.5, within_budget, budget_ms, stalling)
