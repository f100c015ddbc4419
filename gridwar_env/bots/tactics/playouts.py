"""Values each move by playing on from it, with a fast bot on both sides."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gridwar_env.bots.compiled import Bot, Choose
from gridwar_env.bots.mind import MIND, Mind, draw
from gridwar_env.bots.tactics.area import Indices
from gridwar_env.bots.tactics.worlds import (
    WORLDS,
    Budget,
    Values,
    balance,
    best_direction,
    deadline_of,
    draw_turns,
    is_past,
)
from gridwar_env.core.activation import activate
from gridwar_env.core.batch import Batch, Rules
from gridwar_env.core.jit import compiled, variant
from gridwar_env.core.rounds import end_round, stop_at_round_limit, take_turn
from gridwar_env.core.state import (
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
from gridwar_env.core.streams import derive

WINDOW = 9  # on a larger board, only the cells of a square this wide take their turns


class PlayoutKit(NamedTuple):
    budget: Budget
    rounds: int
    policy: Any  # the fast bot's own kit
    games: Records  # one game to play on
    boards: Records
    minds: Records
    window: Indices
    turns: Indices
    values: Values


def playout_kit(size: int, budget: Budget, rounds: int, policy: Any) -> PlayoutKit:
    scratch = Batch(1, Rules(size))
    window, turns = (np.zeros(WINDOW**2, np.intp) for _ in range(2))
    return PlayoutKit(
        budget,
        rounds,
        policy,
        scratch.games,
        scratch.boards,
        np.zeros(1, MIND),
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
def _list_window(game: Header, window: Indices) -> int:
    side = min(WINDOW, game.width)
    top = min(max(row_of(game, game.active) - side // 2, 0), game.width - side)
    left = min(max(col_of(game, game.active) - side // 2, 0), game.width - side)
    for row in range(side):
        for col in range(side):
            window[row * side + col] = index_of(game, top + row, left + col)
    return side * side


def _play_out(
    kit: PlayoutKit, window: Indices, world: np.uint64, direction: int, fraction: float
) -> float:
    """What the kit's game is worth to its mover after this move, and the rounds that follow."""
    game, cells, mind = kit.games[0], kit.boards[0], kit.minds[0]
    player, moves = game.player, 0
    activate(game, cells, direction, fraction)
    for number in range(kit.rounds):
        if number > 0 and not game.over:
            end_round(game, cells)
        mind.seed = derive(world, 2 * number)
        count = draw_turns(cells, window, derive(world, 2 * number + 1), kit.turns)
        for index in kit.turns[:count]:
            if game.over:
                return balance(game, player, moves)
            if take_turn(game, cells, index):
                mind.draws = index << 16  # a cell has the same luck after every first move
                activate(game, cells, policy(game, cells, mind, kit.policy), 1.0)
                moves += 1
    if game.round_number == game.max_rounds and not game.over:
        stop_at_round_limit(game)
    return balance(game, player, moves)


def choose(game: Header, cells: Cells, mind: Mind, kit: PlayoutKit) -> int:
    """A template, of which `choose_by_playouts` compiles one variant for each fast bot."""
    deadline = deadline_of(kit.budget)
    favourite = policy(game, cells, mind, kit.policy)
    if cells[game.active].front_distance >= WINDOW:
        return favourite  # there is no enemy in the window
    window = kit.window[: _list_window(game, kit.window)]
    for direction in range(LEFT + 1):
        kit.values[direction] = 0.0
    for number in range(kit.budget.worlds):
        world = draw(mind)
        for direction in range(LEFT + 1):
            if stays_on_board(game, cells, direction):
                copy_game(game, cells, kit.games, kit.boards[0])
                kit.values[direction] += play_out(kit, window, world, direction, 1.0)  # noqa: F821
        kit.values[WORLDS] = number + 1
        if is_past(deadline):
            break
    return best_direction(game, cells, kit.values, favourite)
