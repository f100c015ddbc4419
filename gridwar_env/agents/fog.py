"""Under fog a bot decides on a game whose unseen stacks are a guess, or its belief."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gridwar_env._jit import variant
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.game.fog import draw_unseen, draw_unseen_neighbours
from gridwar_env.game.grid import neighbour
from gridwar_env.game.memory import belief_of, copy_memory
from gridwar_env.game.moves import DIRECTIONS
from gridwar_env.game.state import Cells, Header, States, copy_game, unpack
from gridwar_env.game.tracker import draw_believed


class FogWorkspace(NamedTuple):
    own: Any  # the bot's own workspace
    states: States  # room for one game
    is_short_sighted: bool  # the bot reads no enemy stack beyond the active cell's neighbours
    remembers: bool
    draws_worlds: bool  # around its belief, so it needs a copy


choose: Any = None  # `variant` replaces it with each bot's `choose`


def _choose_in_fog(header: Header, cells: Cells, rng: Rng, workspace: FogWorkspace) -> int:
    real, (copy, copied_cells) = cells, unpack(workspace.states, 0)
    remembers = header.has_memory and workspace.remembers
    in_place = header.fog != 0 and workspace.is_short_sighted and not remembers
    if remembers and workspace.draws_worlds:
        copy_game(header, real, workspace.states)
        copy_memory(header, real, header.player, copy, copied_cells)
        header, cells = copy, copied_cells
        draw_believed(header, cells, np.uint64(0), 0.0)
    elif remembers:
        header, cells = belief_of(header, real, header.player)
    elif in_place:
        for direction in DIRECTIONS:  # save the true stacks in the copy, to restore them
            copied_cells[direction].units = real[neighbour(header, header.active, direction)].units
        draw_unseen_neighbours(header, real, draw(rng))
    elif header.fog:
        copy_game(header, real, workspace.states)
        header, cells = copy, copied_cells
        draw_unseen(header, cells, draw(rng))
    chosen = choose(header, cells, rng, workspace.own)
    if in_place:
        for direction in DIRECTIONS:
            real[neighbour(header, header.active, direction)].units = copied_cells[direction].units
    return chosen


@cache
def in_fog(choose: Any) -> Any:
    return variant(_choose_in_fog, choose=choose)
