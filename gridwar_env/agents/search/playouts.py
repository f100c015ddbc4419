"""Values each move by playing on from it, with a fast bot on both sides."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from gridwar_env._jit import Records, compiled, variant
from gridwar_env.agents.compiled import Choose, Values, options_of
from gridwar_env.agents.rng import RNG, Rng
from gridwar_env.agents.scripted.steps import best_direction
from gridwar_env.agents.search.area import Indices
from gridwar_env.agents.search.budget import WORLDS, Budget, SearchOptions, deadline_of, is_past
from gridwar_env.agents.search.worlds import balance, draw_turns, enter_world
from gridwar_env.game.activation import carry_out
from gridwar_env.game.grid import col_of, index_of, is_legal, row_of
from gridwar_env.game.moves import LEFT
from gridwar_env.game.rounds import end_round, stop_at_round_limit, take_turn
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.rules import Rules
from gridwar_env.game.starts import blank_states
from gridwar_env.game.state import Cells, Header, States, copy_game, unpack
from gridwar_env.game.streams import derive

WINDOW = 9  # on a larger board, only the cells of a square this wide take their turns


class PlayoutWorkspace(NamedTuple):
    budget: Budget
    rounds: int
    policy: Any  # the fast bot's own workspace
    states: States  # one game to play on
    rngs: Records
    window: Indices
    turns: Indices
    values: Values


def playout_workspace(size: Size, budget: Budget, rounds: int, policy: Any) -> PlayoutWorkspace:
    window, turns = (np.zeros(WINDOW**2, np.intp) for _ in range(2))
    states, rngs, values = blank_states(1, Rules(size=size)), np.zeros(1, RNG), np.zeros(WORLDS + 1)
    return PlayoutWorkspace(budget, rounds, policy, states, rngs, window, turns, values)


@dataclass(frozen=True)
class PlayoutOptions(SearchOptions, ABC):
    @abstractmethod
    def playouts(self) -> tuple[ModuleType, int]:
        """The fast bot that plays the playouts, and their length in rounds."""

    def workspace(self, size: Size) -> PlayoutWorkspace:
        bot, rounds = self.playouts()
        return playout_workspace(size, self.budget(), rounds, options_of(bot)().workspace(size))

    def choose(self, module: ModuleType) -> Choose:
        return _choose_by_playouts(self.playouts()[0].choose)


@cache
def _choose_by_playouts(policy: Choose) -> Choose:
    return variant(choose, policy=policy, play_out=play_out_by(policy))


@cache
def play_out_by(policy: Choose) -> Callable[..., float]:
    return variant(_play_out, policy=policy)


policy: Any = None  # `variant` replaces these two for each fast bot
play_out: Callable[..., float]


@compiled
def _list_window(header: Header, window: Indices) -> int:
    rows, cols = min(WINDOW, header.rows), min(WINDOW, header.cols)
    top = min(max(row_of(header, header.active) - rows // 2, 0), header.rows - rows)
    left = min(max(col_of(header, header.active) - cols // 2, 0), header.cols - cols)
    for row in range(rows):
        for col in range(cols):
            window[row * cols + col] = index_of(header, top + row, left + col)
    return rows * cols


def _play_out(
    workspace: PlayoutWorkspace, window: Indices, world: np.uint64, direction: int, fraction: float
) -> float:
    """What the workspace's game is worth to its mover after this move and the rounds after it."""
    header, cells = unpack(workspace.states, 0)
    rng = workspace.rngs[0]
    player, moves = header.player, 0
    carry_out(header, cells, direction, fraction)
    for number in range(workspace.rounds):
        if number > 0 and not header.over:
            end_round(header, cells)
        rng.seed = derive(world, 2 * number)
        count = draw_turns(cells, window, derive(world, 2 * number + 1), workspace.turns)
        for index in workspace.turns[:count]:
            if header.over:
                return balance(header, player, moves)
            if take_turn(header, cells, index):
                rng.draws = index << 16  # common random numbers across the first moves
                carry_out(header, cells, policy(header, cells, rng, workspace.policy), 1.0)
                moves += 1
    if header.round_number == header.max_rounds and not header.over:
        stop_at_round_limit(header)
    return balance(header, player, moves)


def choose(header: Header, cells: Cells, rng: Rng, workspace: PlayoutWorkspace) -> int:
    """A template, of which `_choose_by_playouts` compiles one variant for each fast bot."""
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
            if is_legal(header, cells, direction):
                copy_game(header, cells, workspace.states)
                workspace.values[direction] += play_out(workspace, window, world, direction, 1.0)  # noqa: F821
        workspace.values[WORLDS] = number + 1
        if is_past(deadline):
            break
    return best_direction(header, cells, workspace.values, favourite)
