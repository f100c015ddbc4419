"""`GameBatch.replace`: games with other stacks, owners or rules."""

import dataclasses
from typing import Any, TypeVar

import numpy as np

from gridwar_env._jit import kernel
from gridwar_env.checks import InputError
from gridwar_env.game.games import Games, active_cells, grids_of, headers_of, with_room, write_grids
from gridwar_env.game.position import check_stacks, numbers_in, require
from gridwar_env.game.rules import IN_HEADER, RANGED, write_rules
from gridwar_env.game.setup import survey
from gridwar_env.game.starts import draw_rules
from gridwar_env.game.state import MOUNTAIN, States, unpack
from gridwar_env.game.witness import begin_memories

ARRAYS = ("units", "owner", "pending")
CHANGEABLE = (*ARRAYS, *IN_HEADER)
AnyGames = TypeVar("AnyGames", bound=Games)


def replaced(games: AnyGames, changes: dict[str, Any]) -> AnyGames:
    options = {name: changes[name] for name in IN_HEADER if name in changes}
    rules = dataclasses.replace(games._rules, **options)
    states, ids = with_room(games._states, rules), np.arange(len(games._states))
    copy = games._holding(
        states.copy() if np.may_share_memory(states, games._states) else states, rules
    )
    write_grids(copy, ids, _checked_grids(games, changes))
    write_rules(rules, headers := headers_of(copy), ids, options)
    if len(late := np.flatnonzero(headers["round_number"] > headers["max_rounds"])):
        raise InputError(f"game {late[0]} is past max_rounds={rules.max_rounds} already")
    if options.keys() & RANGED:
        draw_rules(copy, ids, tuple(name for name in RANGED if name not in options))
    if "pending" in changes:
        headers["turn"] = 0  # the same order from its start, in which only pending cells act
    survey_all(copy._states)
    return copy


def _checked_grids(games: Games, changes: dict[str, Any]) -> dict[str, Any]:
    headers, before = headers_of(games), grids_of(games, "owner")
    grids = {name: numbers_in(name, changes[name]) for name in ARRAYS if name in changes}
    for name, grid in grids.items():
        if grid.shape != before.shape:
            raise InputError(f"{name} must have the shape {before.shape}, not {grid.shape}")
    is_open, is_active = before != MOUNTAIN, active_cells(games)
    if (units := grids.get("units")) is not None:
        check_stacks(units, is_open)
        require("units", units, ~is_active | (units > 0), "above 0 in the active cell")
    if (pending := grids.get("pending")) is not None:
        require("pending", pending, np.isin(pending, (0, 1)), "true or false")
        may_wait = is_open & ~is_active
        require(
            "pending",
            pending,
            may_wait | (pending == 0),
            "false on a mountain and in the active cell",
        )
    if (owner := grids.get("owner")) is not None:
        is_valid = np.where(is_open, np.isin(owner, (0, 1)), owner == MOUNTAIN)
        require("owner", owner, is_valid, "0 or 1, and -1 on a mountain")
        is_fixed = is_active | headers["over"][:, None, None]
        require(
            "owner",
            owner,
            ~is_fixed | (owner == before),
            "unchanged in the active cell, and in a finished game",
        )
        has_both = (owner == 0).any(axis=(1, 2)) & (owner == 1).any(axis=(1, 2))
        if len(won := np.flatnonzero(~has_both & ~headers["over"])):
            raise InputError(f"in game {won[0]}, one player would own every cell")
    return grids


@kernel
def survey_all(states: States) -> None:
    """`survey` each game. It keeps its result, its counts of moves and any memories."""
    for env_id in range(len(states)):
        header, cells = unpack(states, env_id)
        kept = header.over, header.winner, header.moves[0], header.moves[1]
        survey(header, cells)
        header.over, header.winner, header.moves[0], header.moves[1] = kept
        begin_memories(header, cells, True)
