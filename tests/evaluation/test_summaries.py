"""Results and ratings from made-up games."""

import dataclasses
import itertools

import pytest

from gridwar_env.agents.load import load
from gridwar_env.evaluation.pairing import Match, Pairing
from gridwar_env.evaluation.records.record import GameRecord, Pair
from gridwar_env.evaluation.reports.leaderboard import leaderboard_report
from gridwar_env.evaluation.setup import Setup
from gridwar_env.evaluation.stats import standings
from gridwar_env.evaluation.stats.summary import summarise
from gridwar_env.game.rules import Rules

GREEDY = load("greedy")


def pairs_of(wins, draws, losses):
    def game(seat, points):
        winner = {1: seat, 0: 1 - seat, 0.5: None}[points]
        ending = "round_limit" if winner is None else "conquest"
        return GameRecord(Rules(), None, (), (), 0, winner, ending, None, 9, (5, 5), (1, 1), True)

    points = [1] * wins + [0.5] * draws + [0] * losses
    return [Pair(game(0, a), game(1, b)) for a, b in zip(points[::2], points[1::2], strict=True)]


def entrant(name, version=None):
    return dataclasses.replace(GREEDY, name=name, version=version or name)


def rank(agents, results):
    matches = [
        Match(Pairing((agents[i], agents[j]), Setup()), own) for (i, j), own in results.items()
    ]
    return standings.rank(matches, {agent.version: agent.name for agent in agents}, 0)


def test_137_wins_4_draws_and_59_losses():
    result = summarise(Match(Pairing((GREEDY, GREEDY), Setup()), pairs_of(137, 4, 59)))
    assert (result.wins, result.draws, result.losses, result.score) == (137, 4, 59, 0.695)
    # Nearly every seed decides both its games, so the interval is about that of 100 games.
    assert [f"{each:.1%}" for each in result.score_interval] == ["59.9%", "77.6%"]
    assert result.contrast == pytest.approx(0.39)


def test_a_three_way_cycle_stays_visible():
    results = {
        (0, 1): pairs_of(180, 0, 20),
        (1, 2): pairs_of(180, 0, 20),
        (0, 2): pairs_of(20, 0, 180),
    }
    board = rank([GREEDY, entrant("paper"), entrant("stone")], results)
    assert [row.elo for row in board.rows] == pytest.approx([0, 0, 0], abs=1e-6)
    assert board.scores[0] == [None, pytest.approx(0.9), pytest.approx(0.1)]
    cycle = "A cycle: greedy beats paper, which beats stone, which beats greedy."
    assert leaderboard_report(board).remarks[1:] == [cycle]


def test_several_training_seeds_are_one_row_with_their_spread():
    entrants = [GREEDY, *(entrant("ppo", f"seed {seed}") for seed in range(3))]
    results = {place: pairs_of(100, 0, 100) for place in itertools.combinations(range(4), 2)}
    results |= {(0, seed): pairs_of(20 * seed, 0, 200 - 20 * seed) for seed in (1, 2, 3)}
    method, anchor = rank(entrants, results).rows
    ratings = list(method.members.values())
    assert ratings == sorted(ratings, reverse=True)
    assert method.elo == pytest.approx(sum(ratings) / 3)
    assert method.elo_interval[0] < method.elo < method.elo_interval[1]
    assert (method.score, method.spread > 0) == (pytest.approx(0.8), True)
    assert (anchor.elo, anchor.elo_interval, anchor.spread) == (0, None, None)
