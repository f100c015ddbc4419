"""Builds a leaderboard from a round robin's games. Agents with the same name share a row."""

import itertools
from dataclasses import dataclass

import numpy as np

from gridwar_env.evaluation.pairing import Match, Seated
from gridwar_env.evaluation.stats.intervals import Array, Interval, score_interval
from gridwar_env.evaluation.stats.ratings import fit_ratings
from gridwar_env.evaluation.stats.result import Result, count_forfeits, shared_fields, warnings_of

ANCHOR = "greedy-v0"
MAX_CYCLES = 20


@dataclass(frozen=True)
class Standing:
    """A row of a leaderboard: one agent, or several agents of one name.

    Attributes:
        name: The row's name.
        elo: The mean of its members' ratings.
        elo_interval: The 95% interval for the luck of the games, or `None` for `greedy`.
        members: Each member's rating, by its agent spec.
        spread: The standard deviation of those ratings, or `None` for one member.
        score: The mean of its scores against the rows that it has met.
        forfeits: The number of games that it forfeited.
        ms_per_move: The median time of a move, over its games.
        batched: Whether most of its games were played in batches.
        versions: The members' versions, as in the records.
    """

    name: str
    elo: float
    elo_interval: Interval | None
    members: dict[str, float]
    spread: float | None
    score: float
    forfeits: int
    ms_per_move: float
    batched: bool
    versions: list[str]


@dataclass(frozen=True)
class Leaderboard(Result):
    """What `gw.leaderboard` returns.

    Attributes:
        rows: A `Standing` for each row, the strongest first.
        scores: Each row's score against each row, or `None` where they have not met.
        cycles: Triples of names in which each clearly beats the next, and the last the first.
        warnings: What the ratings do not show, such as masked actions.

    Example:
        >>> gw.leaderboard(["hold"], games=2).scores
        [[None, 1.0], [0.0, None]]
    """

    rows: list[Standing]
    scores: list[list[float | None]]
    cycles: list[tuple[str, str, str]]
    warnings: list[str]


def rank(matches: list[Match], specs: dict[str, str], new_games: int) -> Leaderboard:
    """Rate and rank the matches' agents. `specs` has their specs by version, in any order."""
    versions, shared = sorted(specs), shared_fields(matches, new_games)
    points = np.full((len(versions), len(versions), shared["games"] // 2), np.nan)
    groups, games = dict[str, list[int]](), dict[str, Seated]()
    for match in matches:
        first, second = places = [versions.index(each.version) for each in match.pairing.agents]
        points[first, second, : len(match.pairs)] = match.points()
        points[second, first] = 1 - points[first, second]
        for side, agent in enumerate(match.pairing.agents):
            groups[agent.name] = sorted({*groups.get(agent.name, ()), places[side]})
            games.setdefault(agent.name, []).extend(match.seated(side))
    ratings = fit_ratings(2 * points, anchor := versions.index(ANCHOR))
    twos = itertools.permutations(groups, 2)
    by_seed = {(a, b): _by_seed(points[np.ix_(groups[a], groups[b])]) for a, b in twos}
    scores = {two: float(each.mean()) for two, each in by_seed.items() if len(each)}

    def standing(name: str) -> Standing:
        own, elo = [versions[place] for place in groups[name]], ratings.elo[groups[name]]
        named = [specs[version] for version in own]
        members = (f"{s} ({n + 1})" if named.count(s) > 1 else s for n, s in enumerate(named))
        mean, half = float(elo.mean()), ratings.margin(groups[name])
        return Standing(
            name,
            mean,
            None if groups[name] == [anchor] else (mean - half, mean + half),
            dict(zip(members, elo.tolist(), strict=True)),
            float(elo.std(ddof=1)) if len(elo) > 1 else None,
            float(np.mean([scores[name, other] for other in groups if (name, other) in scores])),
            count_forfeits(games[name]),
            float(np.median([game.ms_per_move[seat] for game, seat in games[name]])),
            2 * sum(game.batched for game, _ in games[name]) > len(games[name]),
            own,
        )

    rows = sorted(map(standing, groups), key=lambda row: (-round(row.elo, 6), min(row.versions)))
    names = [row.name for row in rows]
    beats = {two for two, each in by_seed.items() if score_interval(each)[0] > 0.5}
    return Leaderboard(
        **shared,
        rows=rows,
        scores=[[scores.get((row, other)) for other in names] for row in names],
        cycles=_cycles(names, beats),
        warnings=[*warnings_of({name: games[name] for name in names}), *_kept_rows(matches)],
    )


def _kept_rows(matches: list[Match]) -> dict[str, None]:
    """A note for each row that has only the games of an earlier command."""
    notes: dict[str, None] = {}
    for (agents, *_), pairs in matches:
        if ANCHOR in (agents[0].version, agents[1].version):
            seed = "" if (own := pairs[0][0].match_seed) is None else f", on the seed {own}"
            note = f"keeps its {2 * len(pairs)} games a pairing from an earlier command{seed}."
            notes |= {f"{agent.name} {note}": None for agent in agents if not agent.can_play}
    return notes


def _by_seed(points: Array) -> Array:
    """The mean over two rows' pairings, for each seed that any of them played."""
    return np.nanmean(points[..., ~np.isnan(points).all(axis=(0, 1))], axis=(0, 1))


def _cycles(names: list[str], beats: set[tuple[str, str]]) -> list[tuple[str, str, str]]:
    found = (
        (first, second, third)
        for first, *others in itertools.combinations(names, 3)
        for second, third in (others, others[::-1])
        if {(first, second), (second, third), (third, first)} <= beats
    )
    return list(itertools.islice(found, MAX_CYCLES))
