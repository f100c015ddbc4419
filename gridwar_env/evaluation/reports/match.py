"""A match as text."""

from collections import Counter
from collections.abc import Iterable

from gridwar_env.checks import one_line
from gridwar_env.evaluation.reports.report import describe_forfeits, game_of
from gridwar_env.evaluation.stats.intervals import Interval
from gridwar_env.evaluation.stats.promotion import Promotion
from gridwar_env.evaluation.stats.sequential import Sequential
from gridwar_env.evaluation.stats.summary import MatchResult
from gridwar_env.tables import milliseconds

_MOST_BARS = 8
_BAR = 30  # characters
_VERDICTS = {
    "promote": "yes: A is stronger, and within",
    "over_budget": "no: A is stronger, but over",
    "weaker": "no: A is weaker, and is {}",
    "unproven": "no: A is not shown to be stronger, and is {}",
}


def describe_match(result: MatchResult) -> str:
    named = zip(result.agents, result.versions, strict=True)
    a, b = (one_line(name) + how_it_chose([version]) for name, version in named)
    endings = (f"{name.replace('_', ' ')} {count}" for name, count in result.endings.items())
    times = (
        f"{side} {milliseconds(each)} ({'batched' if batched else 'not batched'})"
        for side, each, batched in zip("AB", result.ms_per_move, result.batched, strict=True)
    )
    masked = zip("AB", result.masked_moves, strict=True)
    lines = {
        "Result": [_counts(result.wins, result.draws, result.losses)],
        "Score": [_estimate(result.score, result.score_interval, ".1%")],
        "Contrast": [_estimate(result.contrast, result.contrast_interval, "+.2f")],
        "By seat": [f"player {n}: {_counts(**each)}" for n, each in enumerate(result.by_seat)],
        "Endings": [", ".join(endings)],
        "Land": [] if result.land is None else [f"in the draws, A held {result.land:.1%} of it"],
        "Forfeits": describe_forfeits(result.forfeits),
        "Masked": [f"{count:,} of {side}'s actions, which held" for side, count in masked if count],
        "Rounds": _histogram(result.rounds),
        "ms a move": [", ".join(times)],
        "Promote": _promotion(result.promotion) if result.promotion else [],
        "Test": [_sequential(result.sequential)] if result.sequential else [],
        "No verdict": ["a side forfeited every game"] * (result.games in result.forfeited),
    }
    title = f"A = {a} against B = {b}: {result.games} games {game_of(result)}"
    body = (
        f"  {'' if number else name:<10} {text}"
        for name, texts in lines.items()
        for number, text in enumerate(texts)
    )
    return "\n".join([title, *body])


def how_it_chose(versions: Iterable[str]) -> str:
    """A suffix for a policy's name, such as " (sampled)" or " (best move)". Empty for others."""
    policies = (version for version in versions if version.startswith("policy@"))
    ways = {"sampled" if "sample=true" in each else "best move" for each in policies}
    return f" ({', '.join(sorted(ways))})" if ways else ""


def _estimate(value: float, interval: Interval, style: str) -> str:
    return f"{value:{style}} (95% interval {interval[0]:{style}} to {interval[1]:{style}})"


def _counts(wins: int, draws: int, losses: int) -> str:
    words = ((wins, "win", "wins"), (draws, "draw", "draws"), (losses, "loss", "losses"))
    return ", ".join(f"{count} {one if count == 1 else many}" for count, one, many in words)


def _histogram(rounds: dict[int, int]) -> list[str]:
    first, last = min(rounds), max(rounds)
    width = (last - first) // _MOST_BARS + 1
    bars: Counter[int] = Counter()
    for length, count in rounds.items():
        bars[length - (length - first) % width] += count
    lines = []
    for start in range(first, last + 1, width):
        end = min(start + width - 1, last)
        span = f"{start}-{end}" if end > start else str(start)
        bar = "#" * -(-_BAR * bars[start] // max(bars.values()))
        lines.append(f"{span:<7} {bars[start]:>5} {bar}".rstrip())
    return lines


def _promotion(promotion: Promotion) -> list[str]:
    verdict = _VERDICTS[promotion.verdict].format("within" if promotion.within_budget else "over")
    stalling = ["stalling: A leads, but most games are drawn, and few end in conquest"]
    budget = f"the budget of {promotion.budget_ms:g} ms a move"
    return [f"{verdict} {budget}", *(stalling if promotion.stalling else [])]


def _sequential(test: Sequential) -> str:
    lower, higher = (f"{each:+g}" for each in test.elo)
    verdict = {
        "higher": f"A's lead is nearer {higher} Elo than {lower}, or above both",
        "lower": f"A's lead is nearer {lower} Elo than {higher}, or below both",
        "undecided": f"undecided between {lower} and {higher} Elo: allow more --games",
    }[test.verdict]
    return f"{verdict} (log-likelihood ratio {test.log_likelihood_ratio:+.2f} of {test.bound:.2f})"
