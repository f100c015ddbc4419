"""Values each move by playing on from it, with a fast bot on both sides."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gridwar_env._jit import compiled, variant
from gridwar_env.agents.compiled import Bot, Choose
from gridwar_env.agents.rng import RNG, Rng
from gridwar_env.agents.search.area import Indices
from gridwar_env.agents.search.worlds import (
    WORLDS,
    Budget,
    Values,
    balance,
    best_direction,
    deadline_of,
    draw_turns,
    enter_world,
    is_past,
)
from gridwar_env.game.activation import activate
from gridwar_env.game.games import Batch
from gridwar_env.game.rounds import end_round, stop_at_round_limit, take_turn
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import (
    LEFT,
    Cells,
    Header,
    Records,
    col_of,
    copy_game,
    index_of,
    row_of,
    stays_on_board,
)
from gridwar_env.game.streams import derive

WINDOW = 9  # on a larger board, only the cells of a square this wide take their turns


class PlayoutWorkspace(NamedTuple):
    budget: Budget
    rounds: int
    policy: Any  # the fast bot's own kit
    games: Records  # one game to play on
    boards: Records
    rngs: Records
    window: Indices
    turns: Indices
    values: Values


def playout_workspace(size: int, budget: Budget, rounds: int, policy: Any) -> PlayoutWorkspace:
    scratch = Batch(1, Rules(size))
    window, turns = (np.zeros(WINDOW**2, np.intp) for _ in range(2))
    return PlayoutWorkspace(
        budget,
        rounds,
        policy,
        scratch.games,
        scratch.boards,
        np.zeros(1, RNG),
        window,
        turns,
        np.zeros(WORLDS + 1),
    )


@cache
def choose_by_playouts(policy: Bot) -> Choose:
    return variant(choose, policy=policy.choose, play_out=play_out_by(policy.choose))


@cache
def play_out_by(policy: Choose) -> Callable[..., float]:
    return variant(_play_out, policy=policy)


policy: Any = None  # each variant has its own
play_out: Callable[..., float]


@compiled
def _list_window(header: Header, window: Indices) -> int:
    side = min(WINDOW, header.width)
    top = min(max(row_of(header, header.active) - side // 2, 0), header.width - side)
    left = min(max(col_of(header, header.active) - side // 2, 0), header.width - side)
    for row in range(side):
        for col in range(side):
            window[row * side + col] = index_of(header, top + row, left + col)
    return side * side


def _play_out(
    workspace: PlayoutWorkspace, window: Indices, world: np.uint64, direction: int, fraction: float
) -> float:
    """What the kit's game is worth to its mover after this move, and the rounds that follow."""
    game, cells, rng = workspace.games[0], workspace.boards[0], workspace.rngs[0]
    player, moves = game.player, 0
    activate(game, cells, direction, fraction)
    for number in range(workspace.rounds):
        if number > 0 and not game.over:
            end_round(game, cells)
        rng.seed = derive(world, 2 * number)
        count = draw_turns(cells, window, derive(world, 2 * number + 1), workspace.turns)
        for index in workspace.turns[:count]:
            if game.over:
                return balance(game, player, moves)
            if take_turn(game, cells, index):
                rng.draws = index << 16  # a cell has the same luck after every first move
                activate(game, cells, policy(game, cells, rng, workspace.policy), 1.0)
                moves += 1
    if game.round_number == game.max_rounds and not game.over:
        stop_at_round_limit(game)
    return balance(game, player, moves)


def choose(header: Header, cells: Cells, rng: Rng, workspace: PlayoutWorkspace) -> int:
    """A template, of which `choose_by_playouts` compiles one variant for each fast bot."""
    deadline = deadline_of(workspace.budget)
    favourite = policy(header, cells, rng, workspace.policy)
    if cells[header.active].front_distance >= WINDOW:
        return favourite  # there is no enemy in the window
    window = workspace.window[: _list_window(header, workspace.window)]
    for direction in range(LEFT + 1):
        workspace.values[direction] = 0.0
    for number in range(workspace.budget.worlds):
        world = enter_world(header, cells, rng)
        for direction in range(LEFT + 1):
            if stays_on_board(header, cells, direction):
                copy_game(header, cells, workspace.games, workspace.boards[0])
                workspace.values[direction] += play_out(workspace, window, world, direction, 1.0)  # noqa: F821
        workspace.values[WORLDS] = number + 1
        if is_past(deadline):
            break
    return best_direction(header, cells, workspace.values, favourite)
