import math

import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.agents.load import load
from gridwar_env.agents.search import budget, expectimax, worlds
from gridwar_env.agents.search.area import list_area
from gridwar_env.game.activation import carry_out
from gridwar_env.game.games import cells_of, headers_of
from gridwar_env.game.grid import col_of, row_of
from tests.boards import drawn, mid_game, moves_of

HOLD, UP, RIGHT, DOWN, LEFT = gw.Direction
SEARCHES = ["expectimax", "planner", "rollout"]
TWO_STEP_WIN = """
    x.  x.    x.
    x.  [x4]  x4*
    x.  x.    o4
    """


def searched(spec, game):
    (player := load(spec).player(game)).move(game)
    return player._workspace


def root_values(spec, game):
    return searched(spec, game).values[game.legal_directions()]


@pytest.mark.parametrize("name", ["expectimax", "planner"])
def test_it_finds_a_win_that_needs_two_of_its_own_activations(name):
    assert moves_of(name, drawn(TWO_STEP_WIN)) == {RIGHT}
    assert root_values(name, drawn(TWO_STEP_WIN))[RIGHT] > 16 * worlds.WIN
    assert root_values("expectimax:depth=1,extension=0", drawn(TWO_STEP_WIN)).max() < worlds.WIN


def test_captures_are_searched_beyond_the_depth():
    assert root_values("expectimax:depth=1", drawn(TWO_STEP_WIN))[RIGHT] > 16 * worlds.WIN


@pytest.mark.parametrize("name", SEARCHES)
def test_it_prefers_the_sooner_win(name):
    game = drawn("x. x. x. \n x. x50* x50* \n x. [x9] o5")
    assert moves_of(name, game) == {RIGHT}
    owner = np.zeros((33, 33))
    owner[3, 3] = 1
    assert moves_of(name, gw.Game.from_position(owner, 20 - 19 * owner, (3, 2))) == {RIGHT}


@pytest.mark.parametrize("options", ["depth=2", "depth=3,extension=2"])
def test_pruning_changes_no_value(options):
    for seed in range(15):
        game = mid_game(seed, 70 + 9 * seed)
        pruned = root_values(f"expectimax:worlds=3,{options}", game)
        assert (pruned == root_values(f"expectimax:worlds=3,{options},pruning=false", game)).all()


@pytest.mark.parametrize("seed", range(6))
def test_one_worlds_search_equals_plain_minimax_on_copies(seed):
    game = mid_game(seed, 45 + 3 * seed, size=6)
    workspace = searched("expectimax:worlds=1,depth=3,extension=0,pruning=false", game)
    header = headers_of(game)[0]
    scene = workspace.scene[: list_area(header, expectimax.RADIUS + 1, workspace.scene)]
    area = workspace.area[: list_area(header, expectimax.RADIUS, workspace.area)]
    turns = workspace.turns[: cells_of(game)[0]["pending"][area].sum()]

    def after(position, source, direction):
        child = position.copy()
        state, cells = headers_of(child)[0], cells_of(child)[0]
        state.active, state.player = source, cells[source].owner
        carry_out(state, cells, direction, 1.0)
        return child

    def minimax(position, turns, depth):
        state, cells = headers_of(position)[0], cells_of(position)[0]
        movers = [turn for turn, index in enumerate(turns) if cells[index].units > 0]
        if depth == 0 or not movers:
            extras = expectimax.score_leaf(
                state, cells, scene, workspace.distances, turns, game.player
            )
            return worlds.balance(state, game.player, 0) + extras
        source = turns[movers[0]]
        row, col = row_of(state, source), col_of(state, source)
        on_board = (True, row > 0, col < 5, row < 5, col > 0)
        values = [
            minimax(after(position, source, way), turns[movers[0] + 1 :], depth - 1)
            for way in np.flatnonzero(on_board)
        ]
        return max(values) if cells[source].owner == game.player else min(values)

    for way in game.legal_directions():
        assert workspace.values[way] == pytest.approx(
            minimax(after(game, header.active, way), turns, 2)
        )


def test_planner_values_a_move_by_the_worth_at_the_rounds_end():
    game = drawn("[x5] o3 \n x. o.", last=True)
    held, attacked, _ = root_values("planner:worlds=1", game)
    assert held == 5 - 3
    assert attacked == pytest.approx(math.sqrt(25 - 0.64 * 9) - 1.8 + 9)


def test_planner_counts_the_tiebreak_in_the_last_round():
    game = drawn("[x1] o. \n x. o50", last=True, max_rounds=1, tiebreak="territory")
    assert root_values("planner:worlds=1", game)[1] > worlds.WIN


@pytest.mark.parametrize("name", SEARCHES)
def test_a_time_budget_ends_a_search_that_would_take_minutes(name):
    game = drawn(TWO_STEP_WIN.replace("o4", "o40"))
    agent = gw.make_agent(f"{name}:ms=2")
    assert f"worlds={budget.MAX_WORLDS}" in load(agent).version
    assert agent.act(game).direction in game.legal_directions()
    assert agent._rngs["draws"][0] < budget.MAX_WORLDS / 2


def test_a_time_budget_cuts_into_a_deep_search():
    game = gw.Game.from_position(np.tri(5, dtype=int), np.full((5, 5), 3.0), (2, 2))
    deep = "expectimax:depth=8,extension=8,pruning=false,worlds=1,ms=0.001"
    assert np.isfinite(root_values(deep, game)).all()


def test_planner_takes_another_rollout_policy():
    game = mid_game(3, 70)
    assert (root_values("planner", game) != root_values("planner:policy=scenario", game)).any()
