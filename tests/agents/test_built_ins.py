"""What every built-in agent promises."""

import pickle

import gymnasium
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.agents import compiled
from gridwar_env.agents.agent import agent_seeds
from gridwar_env.agents.load import load
from gridwar_env.agents.registry import BOTS, BUILT_INS, versioned
from gridwar_env.game.games import cells_of, headers_of
from tests.boards import mid_game, rebuilt, snapshot

pytestmark = pytest.mark.parametrize("name", BUILT_INS)


def options_of(name):
    return (
        vars(compiled.options_of(BOTS[name])())
        if name in BOTS
        else ["worlds" if name.startswith("champion-v") else "sample"]
    )


def self_play(name, game, seeds=(0, 1), limit=10**9, show=lambda game: game):
    """The moves of a game. `Game.move` refuses an illegal one."""
    agents, moves = [gw.make_agent(name, seed) for seed in seeds], []
    while not game.over and len(moves) < limit:
        moves.append((game.player, agents[game.player].act(show(game))))
        game.move(*moves[-1][1])
    return moves


@pytest.mark.parametrize("size", [2, 3, 8, 33])
def test_it_makes_legal_moves_with_its_fractions_from_both_seats(name, size):
    fractions = {1.0, 0.75, 0.5, 0.25} if name == "champion-v2" else {1.0}
    for game in (gw.Game(size, 0, max_rounds=6), mid_game(1, 3 * size**2, size)):
        moves = self_play(name, game, limit=200)
        assert {move.fraction for _, move in moves} <= fractions
        assert game.over or {player for player, _ in moves} == {0, 1}


def test_one_seed_gives_the_same_moves_also_after_a_reset(name):
    games = [mid_game(seed, 50 + seed, 6) for seed in range(20)]
    used = gw.make_agent(name, seed=4)
    first = [used.act(game) for game in games]
    used = pickle.loads(pickle.dumps(used))
    used.reset(4)
    assert [used.act(game) for game in games] == first
    fresh = gw.make_agent(versioned(name), seed=4)
    assert [fresh.act(game) for game in games] == first


def test_it_plays_the_same_alone_and_in_a_batch(name):
    batch, seeds = gw.GameBatch(3, 0, size=5, max_rounds=5), np.arange(3, dtype=np.uint64)
    seats = [np.full(3, seat, np.int8) for seat in (0, 1)]
    players = [load(name).player(batch) for _ in seats]
    for player, own in zip(players, seats, strict=True):
        player.reset(np.arange(3), agent_seeds(seeds, own))
    while not batch.over.all():
        for player, own in zip(players, seats, strict=True):
            player.play_turns(own)
    for env_id in range(3):
        alone = gw.Game(5, env_id, max_rounds=5)
        self_play(name, alone, [agent_seeds(seeds, own)[env_id] for own in seats])
        assert snapshot(alone) == snapshot(batch[env_id])


def test_it_leaves_the_game_that_it_is_shown_as_it_was(name):
    agent = gw.make_agent(name)
    for seed in range(20):
        game = mid_game(seed, 60 + 10 * seed)
        before = game.copy()
        agent.act(game)
        assert (cells_of(game) == cells_of(before)).all()
        assert (headers_of(game) == headers_of(before)).all()


def test_it_makes_no_use_of_the_hidden_order(name):
    for seed in range(20):
        game = mid_game(seed, 60 + 10 * seed)
        moves = {gw.make_agent(name, seed).act(rebuilt(game, order)) for order in range(3)}
        assert len(moves) == 1


def test_it_plays_the_same_on_fresh_determinized_copies(name):
    worlds = iter(range(10**6))
    on_copies = self_play(name, gw.Game(6, 0, 6), show=lambda game: game.determinize(next(worlds)))
    assert on_copies == self_play(name, gw.Game(6, 0, 6))


def test_it_is_an_opponent_in_a_batched_env(name):
    env = gymnasium.make_vec("GridWar-v1", 4, opponent=name, size=3, max_rounds=3)
    env.reset(seed=0)
    env = pickle.loads(pickle.dumps(env))
    assert sum(env.step([2] * 4)[2] for _ in range(30)).all()


def test_it_has_no_move_in_a_finished_game(name):
    game = gw.Game(2, 0, max_rounds=1)
    self_play("hold", game)
    with pytest.raises(ValueError, match="the game is over"):
        gw.make_agent(name).act(game)


def test_it_moves_on_the_largest_board(name):
    game = gw.Game(100, 0, max_rounds=1)
    assert len(self_play(name, game, limit=300)) == 300


def test_an_unknown_option_is_refused_with_the_valid_ones(name):
    with pytest.raises(ValueError, match=f"unknown {name} option 'colour'") as refusal:
        gw.make_agent(f"{name}:colour=red")
    assert all(option in str(refusal.value) for option in options_of(name))


def test_an_option_out_of_range_is_refused_with_its_range(name):
    for option in options_of(name):
        for value in ("-1", "1e99", "nan", "purple"):
            with pytest.raises(ValueError, match=f"{option} must be (a|one of|true)"):
                gw.make_agent(f"{name}:{option}={value}")
