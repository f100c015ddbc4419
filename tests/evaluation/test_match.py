import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.agents.agent import agent_seeds
from gridwar_env.evaluation.records.archive import read_records
from gridwar_env.evaluation.reports.match import describe_match
from gridwar_env.evaluation.stats.promotion import judge
from gridwar_env.game.streams import MATCH, SELECTION, TRAINING, derive_seeds, hashed_seeds
from tests.evaluation.agents import Wrapped
from tests.evaluation.results import AGENTS, SMALL, outcome, untimed


def test_each_recorded_game_is_the_one_that_its_seed_and_agents_play(tmp_path):
    result = gw.match("rush", "random", games=20, records=tmp_path / "games.jsonl", **SMALL)
    records, _ = read_records(tmp_path / "games.jsonl")
    assert len({record.seed for record in records}) == 10
    for record in records:
        game, moves = gw.Game(seed=record.seed, **SMALL), [0, 0]
        seeds = agent_seeds([record.seed] * 2, [0, 1])
        agents = [gw.make_agent(*each) for each in zip(record.versions, seeds, strict=True)]
        while not game.over:
            moves[game.player] += 1
            game.move(*agents[game.player].act(game))
        assert (record.winner, record.rounds) == (game.winner, game.round)
        assert record.moves == tuple(moves)
    for seat in (0, 1):
        wins = sum(each.names[seat] == "rush" and each.winner == seat for each in records)
        assert result.by_seat[seat]["wins"] == wins


def test_swapping_the_agents_swaps_the_result():
    forth, back = gw.match("rush", "random", **SMALL), gw.match("random", "rush", **SMALL)
    assert (forth.wins, forth.draws, forth.losses) == (back.losses, back.draws, back.wins)
    assert forth.contrast == pytest.approx(2 * forth.score - 1) == pytest.approx(-back.contrast)
    assert sum(forth.endings.values()) == sum(forth.rounds.values()) == forth.games == 200


def test_an_agent_scores_exactly_half_against_itself():
    result = gw.match("greedy", "greedy-v0", games=50)
    assert (result.score, result.contrast, result.promotion.verdict) == (0.5, 0, "unproven")


def test_the_tiebreak_is_an_ending_of_its_own():
    options = {"games": 10, "max_rounds": 3}
    assert gw.match("greedy", "hold", **options).endings["round_limit"] == 10
    assert gw.match("greedy", "random", tiebreak="territory", **options).endings["tiebreak"] == 10


def test_a_users_agent_plays_the_games_of_the_bot_that_it_wraps_but_not_batched():
    batched = gw.match("random", "rush", games=8, **SMALL)
    assert batched.batched == (True, True)
    for agent in (Wrapped("random"), f"{AGENTS}:Wrapped:bot=random"):
        result = gw.match(agent, "rush", games=8, seed=0, **SMALL)
        assert (outcome(result), result.batched) == (outcome(batched), (False, False))
        assert min(result.ms_per_move) > 0


def test_a_class_that_uses_the_global_generator_repeats_its_games_and_prints_no_result(capfd):
    first, second = (
        gw.match(f"{AGENTS}:Careless", "random", games=6, seed=0, **SMALL) for _ in range(2)
    )
    assert untimed(first) == untimed(second)
    assert capfd.readouterr().out == ""


def test_masked_actions_are_counted_for_each_side_and_told(tmp_path):
    masked = []

    class Upward:
        def act_batch(self, games, env_ids):
            masked.extend(games.active[:, 0] == 0)
            return [1] * len(games)

    options = {"games": 6, **SMALL}
    result = gw.match("greedy", Upward(), records=tmp_path / "r.jsonl", **options)
    count = sum(masked)
    assert result.masked_moves == (0, count) != (0, 0)
    assert f"Masked     {count} of B's actions" in describe_match(result)
    assert "Masked" not in describe_match(gw.match("greedy", "random", **options))
    told = [f"up: {count} actions were masked, and so held."]
    assert gw.leaderboard({"up": Upward()}, **options).warnings == told
    assert gw.compare({"up": Upward()}, "greedy", **options).warnings == told


def test_draws_show_who_held_the_land():
    options = {"games": 4, "size": 16, "max_rounds": 5}
    result = gw.match("front_goal", "hold", **options)
    assert (result.draws, 0.55 < result.land < 1) == (4, True)
    assert gw.match("hold", "front_goal", **options).land == pytest.approx(1 - result.land)
    assert f"A held {result.land:.1%}" in describe_match(result)
    (warning,) = gw.compare({"own": "front_goal"}, "hold", **options).warnings
    assert warning == f"own: drew 100% of its games, holding {result.land:.0%} of the land."
    assert gw.match("greedy", "random", games=4).land is None


def test_neighbouring_seeds_and_different_purposes_share_no_game():
    streams = [hashed_seeds(seed, why, 5000) for seed in (0, 1) for why in (MATCH, SELECTION)]
    seeds = set(np.concatenate(streams).tolist())
    for run in (0, 1):
        seeds.update((derive_seeds(run, TRAINING, 0) + np.arange(5000, dtype=np.uint64)).tolist())
    assert len(seeds) == 6 * 5000


def test_a_miss_of_the_budget_is_not_a_loss_of_strength():
    assert gw.match("greedy", "random", games=40).promotion.verdict == "promote"
    slow = gw.match("greedy", "random", games=40, budget_ms=1e-9).promotion
    assert (slow.verdict, slow.stronger, slow.within_budget) == ("over_budget", True, False)
    assert gw.match("random", "greedy", games=40).promotion.verdict == "weaker"


@pytest.mark.parametrize(
    ("contrast", "draws", "conquests", "stalling"),
    [(0.2, 0.8, 0.2, True), (0.45, 0.55, 0.45, False), (0.2, 0, 0, False), (-0.2, 0.8, 0.2, False)],
)
def test_a_lead_with_mostly_draws_and_few_conquests_is_stalling(
    contrast, draws, conquests, stalling
):
    assert judge(np.full(9, (1 + contrast) / 2), 1, 1, 2, draws, conquests).stalling == stalling


def test_a_sequential_match_stops_early_on_the_first_games_of_the_fixed_one():
    result = gw.match("greedy", "random", games=2000, sequential=True)
    assert (result.sequential.verdict, result.promotion) == ("higher", None)
    assert result.games == 2 * result.sequential.pairs < 60
    assert outcome(result) == outcome(gw.match("greedy", "random", games=result.games))
    assert gw.match("random", "greedy", sequential=True).sequential.verdict == "lower"
    assert gw.match("greedy", "rush", games=4, sequential=True).sequential.verdict == "undecided"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gams": 2}, "Did you mean 'games'"),
        ({"games": 10**9}, "games must be"),
        ({"workers": 0}, "workers must be"),
        ({"move_timeout": 0}, "move_timeout must be"),
        ({"budget_ms": -1}, "budget_ms must be"),
        ({"elo": (5, 0)}, "below the second"),
        ({"elo": (0, 5)}, "elo does nothing without sequential"),
        ({"ray": True}, "ray must be .* address"),
    ],
)
def test_a_bad_option_is_named_before_anything_is_written(tmp_path, options, message):
    with pytest.raises(ValueError, match=message):
        gw.match("hold", "hold", records=tmp_path / "games.jsonl", **options)
    assert not list(tmp_path.iterdir())
