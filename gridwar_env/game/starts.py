"""Starting games: from the rules' own start, or from a user's positions."""

from collections.abc import Collection
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import inlined, kernel
from gridwar_env.game.chance import advance, fit_memories
from gridwar_env.game.combat import set_odds
from gridwar_env.game.games import Games, cells_of, headers_of, row_bytes, with_room, write_grids
from gridwar_env.game.maps.generator import generate
from gridwar_env.game.maps.landscape import draw_terrain
from gridwar_env.game.rules import RANGED, Rules, ends_of, write_rules
from gridwar_env.game.setup import begin, lay_out_halves
from gridwar_env.game.state import NOBODY, OFF_BOARD, EnvIds, States, unpack
from gridwar_env.game.streams import NEXT_GAME, RULES, Seeds, derive, derive_seeds, uniform


def blank_states(count: int, rules: Rules) -> States:
    """Allocate the states of games that are yet to start."""
    (rows, cols), stride = rules.shape, rules.shape[1] + 2
    states = np.zeros((count, row_bytes(rules)), np.int8)
    headers = headers_of(games := Games._holding(states, rules))
    write_rules(rules, headers, slice(None))
    headers["rows"], headers["cols"], headers["offsets"] = rows, cols, (0, -stride, 1, stride, -1)
    headers["observer"], headers["cell_count"] = NOBODY, (rows + 2) * stride
    cells_of(games)["owner"] = OFF_BOARD
    return states


@inlined
def _drawn(seed: np.uint64, ranges: NDArray[np.float64], place: int, own: float) -> float:
    low, high = ranges[place]
    stream = derive(derive(seed, RULES), place)
    luck = uniform(derive(stream, 0) ^ derive(stream, 1))  # one draw would reveal the seed
    return own if np.isnan(low) else min(low + (high - low) * luck, high)


@kernel
def _draw_rules(states: States, env_ids: EnvIds, ranges: NDArray[np.float64]) -> None:
    for env_id in env_ids:
        header, _ = unpack(states, env_id)
        header.attacker_break = _drawn(header.seed, ranges, 0, header.attacker_break)
        header.defender_break = _drawn(header.seed, ranges, 1, header.defender_break)
        header.defender_strength = _drawn(header.seed, ranges, 2, header.defender_strength)
        header.reinforcement = _drawn(header.seed, ranges, 3, header.reinforcement)
        header.per_reinforcement = 1 / header.reinforcement
        set_odds(header)


@lru_cache(maxsize=64)
def _ranges(rules: Rules, kept: tuple[str, ...]) -> NDArray[np.float64]:
    return np.array([ends_of(np.nan if k in kept else getattr(rules, k)) for k in RANGED])


def draw_rules(games: Games, env_ids: EnvIds, kept: tuple[str, ...] = ()) -> None:
    """Draw each game's `RANGED` options from its seed, except the options in `kept`."""
    _draw_rules(games._states, env_ids, _ranges(games._rules, kept))


@kernel
def _draw_terrain(states: States, env_ids: EnvIds, share: float) -> None:
    for env_id in env_ids:
        header, cells = unpack(states, env_id)
        draw_terrain(header, cells, share)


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
    draw_rules(games, env_ids)
    if (chosen := games._rules.map) and chosen.layout:
        write_grids(games, env_ids, chosen.layout.grids())
    else:
        cells_of(games)["packed"][env_ids] = 0  # the last game's terrain
        if games._rules.terrain:
            _draw_terrain(games._states, env_ids, games._rules.terrain)
        if chosen:
            _generate(games._states, env_ids, *chosen.generator())
    _begin(games._states, env_ids, chosen is None)


def start_from(
    games: Games, env_ids: EnvIds, seeds: Seeds, levels: States, given: Collection[str]
) -> None:
    """Start each game at its level, with a new seed. It draws only the `given` ranges anew."""
    own = Games._holding(with_room(levels, games._rules), games._rules)  # it may change `levels`
    headers = headers_of(own)
    headers["seed"], headers["turn"], headers["moves"] = seeds, 0, 0
    if len(kept := tuple(name for name in RANGED if name not in given)) < len(RANGED):
        draw_rules(own, np.arange(len(seeds)), kept)
    if games._rules.fog:
        fit_memories(own._states, True)  # to the rule values
    advance(own._states)
    games._states[env_ids] = own._states


def next_seeds(games: Games, env_ids: EnvIds) -> Seeds:
    """The seed of each env's next game. Two envs that began on one seed part after that game."""
    return derive_seeds(headers_of(games)["seed"][env_ids], NEXT_GAME + (env_ids << 8))
