"""Make and unmake a move on the board itself, which is cheaper than a copy."""

from collections.abc import MutableSequence
from typing import Annotated, Protocol

import numpy as np

from gridwar_env._jit import compiled, record_dtype
from gridwar_env.game.activation import carry_out
from gridwar_env.game.front import update_front
from gridwar_env.game.grid import neighbour
from gridwar_env.game.moves import LEFT
from gridwar_env.game.state import NOBODY, Cells, Header
from gridwar_env.game.supply import change_hands


class Trial(Protocol):
    """The undo record: everything that one move can change, as it was before the move."""

    stacks: Annotated[MutableSequence[float], (np.float64, 5)]  # the target's, and its neighbours'
    totals: Annotated[MutableSequence[float], (np.float64, 2)]
    target: Annotated[int, np.int16]
    active: Annotated[int, np.int16]
    owner: Annotated[int, np.int8]
    player: Annotated[int, np.int8]


TRIAL = record_dtype(Trial)


@compiled
def try_move(
    header: Header, cells: Cells, trial: Trial, source: int, direction: int, fraction: float
) -> None:
    """Move from `source`, whoever's turn it is. No turn is used up."""
    trial.target = neighbour(header, source, direction)
    trial.owner = cells[trial.target].owner
    trial.active, trial.player = header.active, header.player
    for way in range(LEFT + 1):
        trial.stacks[way] = cells[neighbour(header, trial.target, way)].units
    for player in range(2):
        trial.totals[player] = header.units[player]
    header.active, header.player = source, cells[source].owner
    carry_out(header, cells, direction, fraction)


@compiled
def take_back(header: Header, cells: Cells, trial: Trial) -> None:
    if cells[trial.target].owner != trial.owner:
        change_hands(header, cells, trial.target)
        update_front(header, cells, trial.target)
    for way in range(LEFT + 1):
        cells[neighbour(header, trial.target, way)].units = trial.stacks[way]
    for player in range(2):
        header.units[player] = trial.totals[player]
    header.active, header.player = trial.active, trial.player
    header.over, header.winner = False, NOBODY
