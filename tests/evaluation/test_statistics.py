"""Textbook values, and seeded simulations."""

import numpy as np
import pytest

from benchmarks.interval_coverage import CASES, coverage, match_coverage
from gridwar_env.evaluation.stats.intervals import score_interval
from gridwar_env.evaluation.stats.over_runs import improvement, mean_interval
from gridwar_env.evaluation.stats.ratings import fit_ratings
from gridwar_env.evaluation.stats.sequential import ERROR_RATE, sequential_test

PAIR_POINTS = np.arange(5) / 2


def expected_score(elo):
    return 1 / (1 + 10 ** (-elo / 400))


def round_robin(elo, seeds, generator, shared_luck=0.0):
    """With `shared_luck`, a seed decides that share of its games by one draw for all pairings."""
    chances = expected_score(elo[:, None] - elo)[..., None, None]
    luck = generator.random((len(elo), len(elo), seeds, 2))
    shared = generator.random(seeds) < shared_luck
    luck[:, :, shared] = generator.random((shared.sum(), 1))
    upper = np.triu(np.ones((len(elo),) * 2, bool), 1)[..., None]
    points = (luck < chances).sum(axis=3) * 1.0
    return np.where(upper, points, 2 - points.transpose(1, 0, 2))


def margins_of(fit):
    return np.array([fit.margin([agent]) for agent in range(len(fit.elo))])


def test_the_interval_is_agresti_and_coulls_if_each_seed_decides_both_its_games():
    centre = 72 / 104
    half = 1.96 * (centre * (1 - centre) / 104) ** 0.5
    expected = pytest.approx((centre - half, centre + half), abs=5e-4)
    assert score_interval(np.repeat([1.0, 0.0], [70, 30])) == expected


@pytest.mark.parametrize("score", [0, 0.5, 1])
def test_a_sweep_or_a_match_of_draws_has_an_interval_of_some_width(score):
    low, high = score_interval(np.full(100, score))
    assert low <= score <= high
    assert 0.015 < high - low < 0.075


@pytest.mark.parametrize("pairs", [10, 100])
@pytest.mark.parametrize(
    "chances",
    [
        (0.25, 0, 0.5, 0, 0.25),
        (0.09, 0.01, 0.4, 0.02, 0.48),
        (0.0001, 0, 0.0198, 0, 0.9801),
        (0, 0.01, 0.95, 0.04, 0),
        (0.02, 0, 0.88, 0, 0.1),
        (0.3, 0, 0, 0, 0.7),
        (0.02, 0, 0, 0, 0.98),
    ],
)
def test_the_intervals_of_a_match_cover_the_truth(chances, pairs):
    truth = PAIR_POINTS @ chances / 2
    matches = np.random.default_rng(0).choice(PAIR_POINTS / 2, (2000, pairs), p=chances)
    low, high = np.transpose([score_interval(points) for points in matches])
    assert np.mean((low <= truth) & (truth <= high)) >= 0.935


def test_the_interval_covers_the_truth_in_real_matches_with_rules_drawn_for_each_seed():
    assert match_coverage(trials=200, games=40) >= 0.93


@pytest.mark.parametrize("runs", [3, 5, 10])
@pytest.mark.parametrize("case", CASES)
def test_the_intervals_over_runs_cover_the_truth(case, runs):
    covered, _ = coverage(case, runs, trials=100)
    assert covered.min() >= 0.93


def test_the_bound_over_runs_is_clopper_and_pearsons_if_each_run_wins_all_or_nothing():
    points = np.repeat([1.0, 0.0], [7, 3])[:, None, None].repeat(10_000, axis=2)
    assert mean_interval(points) == pytest.approx((0.3475, 0.9333), abs=0.015)


def test_equal_runs_are_no_surer_of_their_seeds_than_one_of_them():
    own = np.random.default_rng(0).choice([0, 0.5, 1], 50)
    (low, high), alone = mean_interval(np.tile(own, (200, 1, 1))), score_interval(own)
    assert low <= alone[0] < alone[1] <= high < low + 1.2 * (alone[1] - alone[0])


def test_a_lead_that_the_luck_of_the_seeds_explains_is_no_improvement():
    luck = np.random.default_rng(0).choice([0, 0.5, 1], (2, 1, 1, 100))
    chance, (low, high) = improvement(*luck.repeat(10, axis=1))
    assert (chance in (0, 1), low < 0.5 < high) == (True, True)


@pytest.mark.parametrize("draws", [0, 0.7])
@pytest.mark.parametrize(("elo", "right"), [(0, "lower"), (50, "higher")])
def test_the_sequential_test_keeps_its_error_rates(elo, right, draws):
    wins = expected_score(elo) - draws / 2
    generator, runs = np.random.default_rng(0), 400
    games = generator.choice([1, 0.5, 0], (runs, 500, 2), p=[wins, draws, 1 - wins - draws])
    tests = [sequential_test(points, (0, 50)) for points in games.sum(axis=2)]
    wrong = sum(test.verdict not in (right, "undecided") for test in tests) / runs
    assert wrong <= ERROR_RATE + 2 * (ERROR_RATE / runs) ** 0.5
    assert sum(test.verdict == right for test in tests) > 0.9 * runs
    assert np.mean([test.pairs for test in tests]) < 170  # a fixed test needs 260 pairs


@pytest.mark.parametrize("shared_luck", [0, 0.6])
def test_known_ratings_are_recovered_and_their_intervals_cover_them(shared_luck):
    truth, generator = np.array([0.0, -300, 50, 200, 450]), np.random.default_rng(0)
    fits = [fit_ratings(round_robin(truth, 100, generator, shared_luck), 0) for _ in range(400)]
    errors = np.array([fit.elo - truth for fit in fits])[:, 1:]
    margins = np.array([margins_of(fit)[1:] for fit in fits])
    assert abs(errors.mean(axis=0)).max() < 12
    assert 0.93 <= np.mean(abs(errors) <= margins) <= 0.985


@pytest.mark.parametrize("seeds", [30, 100])
def test_the_intervals_hold_at_the_ends_of_a_long_ladder(seeds):
    truth = np.array([0.0, 950, 860, 570, 440, 180, 140, 95, -410, -820, -1500, -1630])
    generator = np.random.default_rng(0)
    fits = [fit_ratings(round_robin(truth, seeds, generator), 0) for _ in range(400)]
    covered = [abs(fit.elo - truth) <= margins_of(fit) for fit in fits]
    assert np.mean(covered, axis=0).min() >= 0.92


@pytest.mark.parametrize("agents", [2, 3, 30])
@pytest.mark.parametrize("lead", [0, 1])
def test_unbeaten_winless_and_all_draw_tables_have_finite_ratings_and_intervals(agents, lead):
    ranks = np.arange(agents)
    points = 1.0 + lead * np.sign(ranks[:, None] - ranks)[..., None].repeat(100, axis=2)
    fit = fit_ratings(points, anchor=0)
    elo, margins = fit.elo, margins_of(fit)
    assert np.isfinite([elo, margins]).all()
    assert (margins[1:] > 0).all()
    assert (np.diff(elo) > 0).all() if lead else (elo == 0).all()
