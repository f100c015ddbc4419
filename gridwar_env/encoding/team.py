"""A team of cells: what each cell sees, and the orders that stand between the team's steps.

Cells are counted row by row, in the team's frame.
"""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple, Protocol

import gymnasium
import numpy as np

from gridwar_env._jit import Records, inlined, kernel, record_dtype, signed, unsigned
from gridwar_env._jit.buffers import pooled
from gridwar_env._jit.vectors import load, store, zeros
from gridwar_env.checks import InputError, whole_number
from gridwar_env.encoding import planes as p
from gridwar_env.encoding.observations import FLOAT, Observations
from gridwar_env.encoding.scales import RULE_VALUES
from gridwar_env.game.actions import Actions, Masks
from gridwar_env.game.activation import force_to_take
from gridwar_env.game.fog import BLIND
from gridwar_env.game.games import Games
from gridwar_env.game.grid import col_of, index_of, neighbour, row_of
from gridwar_env.game.moves import DIRECTIONS, DOWN, LEFT, RIGHT, UP, mirrored, mirrored_col
from gridwar_env.game.state import (
    BOTH,
    MAX_SIZE,
    Cells,
    EnvIds,
    Flags,
    Header,
    States,
    enemy_of,
    is_to_move,
    unpack,
)
from gridwar_env.options import checked_fields, option

MAX_RADIUS = 8
MAX_BYTES = 2**31  # of a batch's views
EXPIRED = -1  # in place of a cell, if the team's next move needs new orders

# The planes that a view cuts out. The others are global, or reach further than their cell.
_MARKS = (p.OWN, p.OWN_UNITS, p.ENEMY_UNITS, p.SUPPLIED, p.PENDING, p.ACTIVE, p.VISIBLE)
_SEEN = np.array([*_MARKS, p.MOUNTAIN, p.FORT, p.CITY])
_FEATURES, _WALL = len(_SEEN), len(_MARKS)
_OWN, _PENDING, _ACTIVE = map(_MARKS.index, (p.OWN, p.PENDING, p.ACTIVE))
_LANES = 8  # floats that are copied at once. A view's `GLOBALS` leave room for the excess.
_FIGHT_RADIUS = 2  # a fight depends on the defender's neighbours, where it may retreat
FIGHTS = 2 * len(DIRECTIONS)
GLOBALS = 3 + RULE_VALUES  # the cell's row and column, the round, and the rules


@dataclass(frozen=True)
class Team:
    activations: Annotated[int, whole_number, 1, MAX_SIZE**2] = option(
        8, "Orders stand for this many moves of the team, and at most to the end of the round."
    )
    radius: Annotated[int, whole_number, 0, MAX_RADIUS] = option(
        2, "A cell sees the cells within this many steps."
    )

    def checked(self) -> "Team":
        return Team(**checked_fields(Team, vars(self)))

    @property
    def length(self) -> int:
        """Of one cell's view."""
        return _FEATURES * (2 * self.radius * (self.radius + 1) + 1) + FIGHTS + GLOBALS

    def space(self) -> gymnasium.spaces.Box:
        high = np.ones(self.length, FLOAT)
        high[: -FIGHTS - GLOBALS].reshape(-1, _FEATURES)[:] = p.bounds((1, 1))[1][_SEEN, 0, 0]
        return gymnasium.spaces.Box(np.zeros_like(high), high)

    def require_room(self, count: int, area: int) -> None:
        if count * area * self.length * FLOAT.itemsize > MAX_BYTES:
            raise InputError(
                f"the views of {count:,} teams of {area:,} cells, with radius {self.radius}, pass "
                f"the limit of {MAX_BYTES:,} bytes"
            )

    def views(
        self, games: Games, ids: EnvIds, planes: Observations, actions: int
    ) -> tuple[Observations, Masks]:
        """Each cell's view and mask. `planes[i]` is the team's "planes" of `games[ids[i]]`."""
        (count, _, rows, cols), edge = planes.shape, self.radius + 1
        self.require_room(count, rows * cols)
        views = pooled((count, rows * cols, self.length), FLOAT)
        masks = np.empty((count, rows * cols, actions), np.int8)
        grid = np.zeros((rows + 2 * edge, cols + 2 * edge, _FEATURES), FLOAT)
        grid[:, :, _WALL] = 1  # beyond the board
        _cut_views(
            games._states, ids, planes, self.radius, self.activations > 1, grid, views, masks
        )
        return views, masks


def has_choice(masks: Masks) -> Flags:
    """Which cells are not idle. This is several times as fast as `any` over so short an axis."""
    return (masks[..., UP] | masks[..., RIGHT] | masks[..., DOWN] | masks[..., LEFT]).view(np.bool_)


@inlined
def _fill_grid(planes: Observations, edge: int, grid: Any) -> None:
    """Put the marks of each cell side by side."""
    for row in range(planes.shape[1]):
        for col in range(planes.shape[2]):
            marks = grid[unsigned(row + edge), unsigned(col + edge)]
            for feature in range(_FEATURES):
                marks[feature] = planes[unsigned(_SEEN[feature]), row, col]


@inlined
def _write_view(grid: Any, row: int, col: int, radius: int, view: Observations) -> None:
    """Each line of the window is copied in whole vectors. The next one overwrites the excess."""
    at = 0
    for down in range(-radius, radius + 1):
        reach = radius - abs(down)
        first = ((row + down) * grid.shape[1] + col - reach) * _FEATURES
        for place in range(0, (2 * reach + 1) * _FEATURES, _LANES):
            store(view, at + place, load(grid, first + place, _LANES))
        at += (2 * reach + 1) * _FEATURES


@inlined
def _write_fights(header: Header, cells: Cells, row: int, col: int, marks: Observations) -> None:
    """By direction, whether the cell's stack would take an enemy's cell, and then the reverse."""
    player = header.player
    index = index_of(header, row, mirrored_col(header, player, col))
    for direction in range(UP, LEFT + 1 if cells[index].front_distance == 1 else UP):
        other = neighbour(header, index, mirrored(player, direction))
        if cells[other].owner == enemy_of(player):
            marks[direction - UP] = cells[index].units > force_to_take(header, cells, other)
            marks[direction - UP + 4] = cells[other].units > force_to_take(header, cells, index)


@inlined
def _write_mask(grid: Any, row: int, col: int, chooses: bool, mask: Masks) -> None:
    y, x = unsigned(row), unsigned(col)
    mask[0] = 1
    mask[UP] = chooses & (grid[unsigned(row - 1), x, _WALL] == 0)
    mask[RIGHT] = chooses & (grid[y, unsigned(col + 1), _WALL] == 0)
    mask[DOWN] = chooses & (grid[unsigned(row + 1), x, _WALL] == 0)
    mask[LEFT] = chooses & (grid[y, unsigned(col - 1), _WALL] == 0)
    for action in range(LEFT + 1, len(mask)):
        mask[action] = mask[action - 4]


@kernel
def _cut_views(
    states: States,
    ids: EnvIds,
    batch: Observations,
    radius: int,
    plans: bool,
    grid: Any,
    views: Observations,
    masks: Masks,
) -> None:
    """With `plans`, the pending cells get orders too, and not only the active cell."""
    (rows, cols), edge, length = batch.shape[2:], radius + 1, views.shape[2]
    for env_id, planes in enumerate(batch):
        header, cells = unpack(states, ids[env_id])
        goes_on = not header.over
        sees_fights = goes_on and radius >= _FIGHT_RADIUS and header.fog != BLIND
        _fill_grid(planes, edge, grid)
        for row in range(rows):
            for col in range(cols):
                cell = unsigned(row * cols + col)
                marks, view = grid[unsigned(row + edge), unsigned(col + edge)], views[env_id, cell]
                is_due = (plans & goes_on & (marks[_PENDING] > 0)) | (marks[_ACTIVE] > 0)
                chooses = is_due & (marks[_OWN] > 0)
                _write_mask(grid, row + edge, col + edge, chooses, masks[env_id, cell])
                if marks[_OWN] > 0:
                    _write_view(grid, row + edge, col + edge, radius, view)
                    store(view, length - GLOBALS - FIGHTS, zeros(FIGHTS))
                    if sees_fights:
                        _write_fights(header, cells, row, col, view[length - GLOBALS - FIGHTS :])
                    rest = view[length - GLOBALS :]
                    rest[0], rest[1] = row / (rows - 1), col / (cols - 1)
                    rest[2] = planes[p.ROUND, 0, 0]
                    for number in range(RULE_VALUES):
                        rest[3 + number] = planes[p.FIRST_RULE + number, 0, 0]
                else:
                    for place in range(0, length, _LANES):
                        store(view, min(place, length - _LANES), zeros(_LANES))


class _Term(Protocol):
    """How long one side's orders stand."""

    left: Annotated[int, np.int64]  # moves
    round_number: Annotated[int, np.int64]
    moves: Annotated[int, np.int64]  # the side's count, at the move that they expect next


class Standing(NamedTuple):
    """The orders that stand, for each env id and each side."""

    orders: Actions  # (envs, players, cells)
    terms: Records  # (envs, players)

    @classmethod
    def blank(cls, count: int, area: int) -> "Standing":
        return cls(np.zeros((count, 2, area), np.int64), np.zeros((count, 2), record_dtype(_Term)))


@kernel
def give_orders(
    states: States, rows: EnvIds, env_ids: EnvIds, standing: Standing, orders: Actions, moves: int
) -> None:
    """Let `orders[i]` stand for the mover of game `rows[i]`."""
    for place, env_id in enumerate(env_ids):
        header, _ = unpack(states, rows[place])
        term, own = standing.terms[env_id, header.player], standing.orders[env_id, header.player]
        term.left, term.round_number = moves, header.round_number
        term.moves = header.moves[header.player]
        for cell, order in enumerate(orders[place]):
            own[cell] = order


@kernel
def follow_orders(
    states: States, rows: EnvIds, env_ids: EnvIds, standing: Standing, cells: EnvIds, out: Actions
) -> None:
    """Use up a move of each mover's orders, and write its active cell and that cell's order."""
    for place, env_id in enumerate(env_ids):
        header, _ = unpack(states, rows[place])
        player = signed(header.player)
        term = standing.terms[env_id, player]
        is_next = term.round_number == header.round_number and term.moves == header.moves[player]
        cells[place], out[place] = EXPIRED, 0
        if is_next and term.left > 0 and is_to_move(header, BOTH):
            col = mirrored_col(header, player, col_of(header, header.active))
            cells[place] = cell = row_of(header, header.active) * header.cols + col
            out[place] = standing.orders[env_id, player, cell]
            term.left -= 1
            term.moves += 1
