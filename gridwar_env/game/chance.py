"""Chance: which cell acts next, and all else that the players do not know."""

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import inlined, kernel
from gridwar_env.checks import InputError
from gridwar_env.game.fog import draw_unseen, known_units, observer_of
from gridwar_env.game.games import Games, headers_of
from gridwar_env.game.grid import index_of
from gridwar_env.game.rounds import run_to_next_decision, set_order, take_turn, wait_for_chance
from gridwar_env.game.state import Cells, Header, States, enemy_of, unpack
from gridwar_env.game.streams import WORLD, Seeds, derive
from gridwar_env.game.tracker import DOUBT, draw_believed
from gridwar_env.game.witness import A_GAME, begin_memories, begin_memory, witnesses

NO_CELL = -1  # as a row and a column


@kernel
def advance(states: States) -> None:
    """Advance each afterstate to its next decision, in the game's own activation order."""
    for env_id in range(len(states)):
        header, cells = unpack(states, env_id)
        if header.afterstate:
            run_to_next_decision(header, cells)


@kernel
def _activate(states: States, chosen: NDArray[np.int64]) -> int:
    """Activate each chosen cell and return −1, or return the first bad env id and do nothing."""
    for is_checked in (False, True):
        for env_id, (row, col) in enumerate(chosen):
            header, cells = unpack(states, env_id)
            if header.over or row == col == NO_CELL:
                continue
            index = index_of(header, row, col)  # a border cell, if row or col is NO_CELL
            if not (header.afterstate and cells[index].pending):
                return env_id
            if is_checked and not take_turn(header, cells, index):
                wait_for_chance(header, cells)
    return -1


def activate(games: Games, chosen: NDArray[np.int64]) -> None:
    """Activate one cell in each game. A row of `chosen` is its `(row, col)`, or `NO_CELL` twice."""
    if (env_id := _activate(games._states, chosen)) >= 0:
        is_afterstate = headers_of(games)["afterstate"][env_id]
        why = "it is not pending" if is_afterstate else "the game waits for a move, not for chance"
        where = f" in game {env_id}" if len(chosen) > 1 else ""
        raise InputError(f"cannot activate {tuple(chosen[env_id].tolist())}{where}: {why}")


@inlined
def _forget_order(header: Header, cells: Cells, seed: np.uint64) -> None:
    header.seed, header.turn = seed, 0
    for place in range(header.rows * header.cols):
        set_order(cells, place, 0)


@kernel
def forget_order(states: States) -> None:
    """Erase the future activation order. The stacks stay as they are."""
    for env_id in range(len(states)):
        header, cells = unpack(states, env_id)
        _forget_order(header, cells, np.uint64(0))


@kernel
def fit_memories(states: States, keeps: bool) -> None:
    """Call it after a change to games' boards or rules. With `keeps`, players forget nothing."""
    for env_id in range(len(states)):
        header, cells = unpack(states, env_id)
        begin_memories(header, cells, keeps)


@witnesses.taking(*A_GAME, np.uint64(0), False)
def draw_stacks(header: Header, cells: Cells, seed: np.uint64, remembers: bool) -> None:
    """Draw the unseen stacks, around the observer's belief or from its present view alone."""
    if remembers:
        draw_believed(header, cells, seed, DOUBT)
    else:
        draw_unseen(header, cells, seed)


@inlined
def determinize_game(header: Header, cells: Cells, seed: np.uint64, remembers: bool) -> None:
    _forget_order(header, cells, derive(seed, WORLD))  # `seed` may be the game's true seed
    if header.fog:
        draw_stacks(header, cells, header.seed, remembers)
        begin_memory(header, cells, enemy_of(observer_of(header)), False)


@kernel
def determinize(states: States, seeds: Seeds, remembers: bool) -> None:
    for env_id, seed in enumerate(seeds):
        header, cells = unpack(states, env_id)
        determinize_game(header, cells, seed, remembers)


@inlined
def censor(header: Header, cells: Cells, player: int) -> None:
    """Erase what the player cannot know: the order, unseen stacks, and the enemy's memory."""
    _forget_order(header, cells, np.uint64(0))
    header.observer = player
    if header.fog:
        header.units[enemy_of(player)] = 0.0
        for index in range(len(cells)):
            cells[index].units = known_units(header, cells[index], player)
            header.units[enemy_of(player)] += cells[index].units * (cells[index].owner != player)
        begin_memory(header, cells, enemy_of(player), False)
