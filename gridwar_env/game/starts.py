"""Starting games: from the rules' own start, or from a user's positions."""

import numpy as np

from gridwar_env._jit import kernel
from gridwar_env.game.chance import advance
from gridwar_env.game.games import Games, cells_of, grids_of, headers_of
from gridwar_env.game.maps.generator import generate
from gridwar_env.game.rules import Rules, write_rules
from gridwar_env.game.setup import begin, lay_out_halves
from gridwar_env.game.state import CELL, CELLS_START, NOBODY, OFF_BOARD, EnvIds, States, unpack
from gridwar_env.game.streams import NEXT_GAME, Seeds, derive_seeds


def blank_states(count: int, rules: Rules) -> States:
    """Room for games that are yet to start."""
    stride = rules.size + 2
    states = np.zeros((count, CELLS_START + stride**2 * CELL.itemsize), np.int8)
    headers = headers_of(games := Games._holding(states, rules))
    write_rules(rules, headers)
    headers["width"], headers["offsets"] = rules.size, (0, -stride, 1, stride, -1)
    headers["keeps_front"], headers["observer"] = True, NOBODY
    cells_of(games)["owner"] = OFF_BOARD
    return states


@kernel
def _generate(states: States, env_ids: EnvIds, which_set: int, levels: int) -> None:
    for env_id in env_ids:
        header, cells = unpack(states, env_id)
        generate(header, cells, which_set, levels)


@kernel
def _begin(states: States, env_ids: EnvIds, in_halves: bool) -> None:
    for env_id in env_ids:
        header, cells = unpack(states, env_id)
        if in_halves:
            lay_out_halves(header, cells)
        begin(header, cells)


def start(games: Games, env_ids: EnvIds, seeds: Seeds) -> None:
    headers_of(games)["seed"][env_ids] = seeds
    if (chosen := games._rules.map) and chosen.layout:
        for field in ("owner", "units"):
            grids, content = grids_of(games, field), getattr(chosen.layout, field)
            grids[env_ids] = np.frombuffer(content, grids.dtype).reshape(games.shape)
    elif chosen:
        _generate(games._states, env_ids, *chosen.generator())
    _begin(games._states, env_ids, chosen is None)


def start_from(games: Games, env_ids: EnvIds, seeds: Seeds, positions: Games) -> None:
    """Start each game at one of `positions`, with new luck. It uses the positions up."""
    headers = headers_of(positions)
    headers["seed"], headers["turn"], headers["moves"] = seeds, 0, 0
    advance(positions._states)
    games._states[env_ids] = positions._states


def next_seeds(games: Games, env_ids: EnvIds) -> Seeds:
    """The seeds of the games that follow these, so that one seed fixes an env's every game."""
    return derive_seeds(headers_of(games)["seed"][env_ids], NEXT_GAME)
