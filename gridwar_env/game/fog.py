"""What a player can see under fog, and plausible stacks for the cells that it cannot."""

import numpy as np

from gridwar_env._jit import compiled, inlined
from gridwar_env.game.grid import neighbour
from gridwar_env.game.moves import DIRECTIONS
from gridwar_env.game.reinforcement import gain_of, income
from gridwar_env.game.state import NOBODY, Cell, Cells, Header, enemy_of, is_open
from gridwar_env.game.streams import UNSEEN, derive, uniform

MAX_FOG = 200  # beyond any distance on the largest open board
BLIND = -1  # as `Header.fog`: every enemy cell is further away than this

# The chance that a cell holds more than this round's new units.
# It is lower for a cell that has acted, which has usually moved its stack on.
_CHANCE_IF_PENDING, _CHANCE_IF_ACTED, _CUT_OFF_FACTOR = 0.5, 0.4, 0.3
_DOUBT = 0.4  # the largest relative deviation of the unseen total from its expected value


@inlined
def observer_of(header: Header) -> int:
    """The player whose view applies: a censored copy's observer, or else `header.player`."""
    return header.player if header.observer == NOBODY else header.observer


@inlined
def is_visible(header: Header, cell: Cell, player: int) -> bool:
    if header.fog == 0 or cell.owner != enemy_of(player):
        return True
    return cell.front_distance <= header.fog and header.owned[player] > 0


@inlined
def known_units(header: Header, cell: Cell, player: int) -> float:
    return cell.units if is_visible(header, cell, player) else 0.0


@inlined
def guess_enemy_units(header: Header, player: int) -> float:
    """Estimate the enemy's units: the player's own total × √(ratio of the incomes)."""
    ratio = (income(header, enemy_of(player)) + 1) / (income(header, player) + 1)
    return max(header.units[player], 0.0) * np.sqrt(ratio)


@inlined
def assumed_units(header: Header, cell: Cell, player: int) -> float:
    """The units that the player sees in a cell. A blind player assumes an even enemy spread."""
    if header.fog != BLIND:
        return known_units(header, cell, player)
    return guess_enemy_units(header, player) / header.owned[enemy_of(player)]


@inlined
def new_units(header: Header, cell: Cell) -> float:
    """This round's reinforcement, which a supplied cell still holds if it has yet to act."""
    return header.reinforcement * gain_of(cell) if cell.pending else 0.0


@inlined
def _weight(cell: Cell, bits: np.uint64) -> float:
    """A cell's random weight in the unseen units: often 0, uneven, and larger near the front."""
    chance = _CHANCE_IF_PENDING if cell.pending else _CHANCE_IF_ACTED
    luck = uniform(bits) / (chance if cell.supplied else chance * _CUT_OFF_FACTOR)
    return -np.log(luck) / cell.front_distance if 0 < luck < 1 else 0.0


@compiled
def _unseen_totals(header: Header, cells: Cells, stream: np.uint64) -> tuple[float, float, float]:
    """Return the enemy's visible and new units, the spare units to share, and the total weight.

    Beyond their new units, unseen cells hold about as much as the observer's own rear does.
    """
    player = observer_of(header)
    own_spare, own_rear = header.reinforcement, 2.0  # a prior of half a reinforcement a cell
    placed = unseen = weights = 0.0
    for index in range(len(cells)):
        cell = cells[index]
        if cell.owner == player:
            if cell.front_distance > header.fog:
                own_spare = own_spare + cell.units - new_units(header, cell)
                own_rear += 1
        elif is_open(cell) and is_visible(header, cell, player):
            placed += cell.units
        elif is_open(cell):
            placed += new_units(header, cell)
            unseen += 1.0 if cell.supplied else _CUT_OFF_FACTOR
            weights += _weight(cell, derive(stream, index))
    expected = unseen * max(own_spare, 0.0) / own_rear if weights else 0.0
    return placed, expected * (1 + _DOUBT * (2 * uniform(stream) - 1)), weights


@inlined
def _guess(header: Header, cell: Cell, weight: float, spare: float, weights: float) -> float:
    return new_units(header, cell) + (spare * weight / weights if spare else 0.0)


@compiled
def draw_unseen(header: Header, cells: Cells, seed: np.uint64) -> None:
    """Replace the stacks that the observer cannot see, without reading them."""
    player, stream = observer_of(header), derive(seed, UNSEEN)
    placed, spare, weights = _unseen_totals(header, cells, stream)
    for index in range(len(cells)):
        if not is_visible(header, cells[index], player):
            weight = _weight(cells[index], derive(stream, index))
            cells[index].units = _guess(header, cells[index], weight, spare, weights)
    header.units[enemy_of(player)] = placed + spare


@compiled
def draw_unseen_neighbours(header: Header, cells: Cells, seed: np.uint64) -> None:
    """Like `draw_unseen`, for the active cell's neighbours only. It seldom scans the board."""
    stream, spare, weights = derive(seed, UNSEEN), 0.0, 0.0
    for direction in DIRECTIONS:
        index = neighbour(header, header.active, direction)
        if not is_visible(header, cells[index], observer_of(header)):
            weight = _weight(cells[index], derive(stream, index))
            if weight and not weights:
                _, spare, weights = _unseen_totals(header, cells, stream)
            cells[index].units = _guess(header, cells[index], weight, spare, weights)
