"""Plays actions out, and describes the positions where the playouts end."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env.bots.compiled import BotAgent, Choose
from gridwar_env.bots.dense import Array, pack
from gridwar_env.bots.policy import choose_by_network
from gridwar_env.bots.policy_file import PolicyData
from gridwar_env.bots.tactics.area import list_area, room_for_area
from gridwar_env.bots.tactics.playouts import PlayoutKit, play_out_by, playout_kit
from gridwar_env.bots.tactics.worlds import Budget
from gridwar_env.core.batch import Batch
from gridwar_env.core.front import nears_front
from gridwar_env.core.jit import compiled, specialised
from gridwar_env.core.state import Cells, Header, Records, copy_game, index_of, on_home_edge
from gridwar_env.core.streams import Seeds, derive
from gridwar_env.core.worth import lead
from gridwar_env.encoding.actions import Fractions, decode, mirrored_col
from gridwar_env.encoding.scales import scaled_units

PLANES = 8
OWN, ENEMY, OWN_UNITS, ENEMY_UNITS, CUT_OFF, PENDING, PENDING_UNITS, AT_HOME = range(PLANES)

Flags = NDArray[np.bool_]
PlayoutPolicy = BotAgent | PolicyData


class Leaves(NamedTuple):
    """A row for each playout, from the side of the player whose action began it."""

    planes: Array  # (playouts, size, size, PLANES)
    leads: Array
    over: Flags
    advanced: Flags  # whether that action was a step towards the front


play_out: Callable[..., float]  # each playout policy's kernel has its own


@compiled
def _write_planes(game: Header, cells: Cells, player: int, planes: Array) -> None:
    for row in range(game.width):
        for col in range(game.width):
            index = index_of(game, row, mirrored_col(game, player, col))
            cell, features = cells[index], planes[row, col]
            own, units = np.float32(cell.owner == player), scaled_units(cell.units)
            features[OWN], features[ENEMY] = own, 1 - own
            features[OWN_UNITS], features[ENEMY_UNITS] = own * units, (1 - own) * units
            features[CUT_OFF], features[PENDING] = not cell.supplied, cell.pending
            features[PENDING_UNITS] = (2 * own - 1) * units * cell.pending
            features[AT_HOME] = (2 * own - 1) * on_home_edge(game, cells, index, cell.owner)


def _play_out_each(
    games: Records,
    boards: Records,
    wanted: Flags,
    seeds: Seeds,
    fractions: Fractions,
    radius: int,
    kit: PlayoutKit,
    leaves: Leaves,
) -> None:
    leaf, end, end_cells = 0, kit.games[0], kit.boards[0]
    for slot in range(len(games)):
        game, cells = games[slot], boards[slot]
        area = kit.window[: list_area(game, radius, kit.window)]
        for action in range(wanted.shape[1]):
            direction, fraction = decode(game.player, action, fractions)
            for world in range(kit.budget.worlds if wanted[slot, action] else 0):
                copy_game(game, cells, kit.games, end_cells)
                play_out(kit, area, derive(seeds[slot], world), direction, fraction)  # noqa: F821
                _write_planes(end, end_cells, game.player, leaves.planes[leaf])
                leaves.leads[leaf], leaves.over[leaf] = lead(end, game.player), end.over
                leaves.advanced[leaf] = nears_front(game, cells, game.active, direction)
                leaf += 1


class Playouts:
    """Each thread needs its own. A playout ends when the cells within `radius` have acted."""

    def __init__(
        self,
        policy: PlayoutPolicy,
        size: int,
        fractions: tuple[float, ...],
        radius: int,
        worlds: int,
    ) -> None:
        choose: Choose = choose_by_network
        own_kit: Any
        if isinstance(policy, BotAgent):
            choose, own_kit = policy.options.variant(policy.bot.choose), policy.options.kit(size)
        else:
            own_kit = pack(policy.layers)
        self._kernel = specialised(_play_out_each, "the playouts", play_out=play_out_by(choose))
        kit = playout_kit(size, Budget(worlds, np.inf), 1, own_kit)
        self._kit = kit._replace(window=room_for_area(radius), turns=room_for_area(radius))
        self._fractions, self._radius = np.array(fractions, np.float64), radius

    def leaves(self, batch: Batch, wanted: Flags, seeds: Seeds) -> Leaves:
        """By game, then by `wanted` action, each of which must be legal, and then by world."""
        count, size = int(wanted.sum()) * self._kit.budget.worlds, batch.rules.size
        planes = np.empty((count, size, size, PLANES), np.float32)
        leaves = Leaves(planes, np.empty(count, np.float32), *np.empty((2, count), np.bool_))
        self._kernel(
            batch.games,
            batch.boards,
            np.array(wanted),  # Ray hands its arrays over read-only
            np.array(seeds),
            self._fractions,
            self._radius,
            self._kit,
            leaves,
        )
        return leaves
