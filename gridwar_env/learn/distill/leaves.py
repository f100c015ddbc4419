"""Plays candidate actions out, and encodes the final positions (leaves) for the value network."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridwar_env._jit import compiled, specialised
from gridwar_env.agents.agent import Agent
from gridwar_env.agents.neural.dense import Array
from gridwar_env.agents.neural.policy import compiled_choice
from gridwar_env.agents.search.area import list_area, room_for_area
from gridwar_env.agents.search.budget import Budget
from gridwar_env.agents.search.playouts import PlayoutWorkspace, play_out_by, playout_workspace
from gridwar_env.encoding.scales import scaled_units, units_scale
from gridwar_env.game.actions import Fractions, decode
from gridwar_env.game.front import nears_front
from gridwar_env.game.games import Games
from gridwar_env.game.grid import index_of, on_home_edge
from gridwar_env.game.moves import mirrored_col
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.state import Cells, Flags, Header, States, copy_game, enemy_of, unpack
from gridwar_env.game.streams import Seeds, derive
from gridwar_env.game.worth import lead

PLANES = 8
OWN, ENEMY, OWN_UNITS, ENEMY_UNITS, CUT_OFF, PENDING, PENDING_UNITS, AT_HOME = range(PLANES)


class Leaves(NamedTuple):
    """The final position of each playout, from the side of the player whose action began it."""

    planes: Array  # (playouts, rows, cols, PLANES)
    leads: Array
    over: Flags
    advanced: Flags  # whether that action was a step towards the front


play_out: Callable[..., float]  # `specialised` binds it, once for each playout policy


@compiled
def _write_planes(header: Header, cells: Cells, player: int, planes: Array) -> None:
    scale = units_scale(header)
    for row in range(header.rows):
        for col in range(header.cols):
            index = index_of(header, row, mirrored_col(header, player, col))
            cell, features = cells[index], planes[row, col]
            own, units = np.float32(cell.owner == player), scaled_units(cell.units, scale)
            enemy = np.float32(cell.owner == enemy_of(player))
            features[OWN], features[ENEMY] = own, enemy
            features[OWN_UNITS], features[ENEMY_UNITS] = own * units, enemy * units
            features[CUT_OFF], features[PENDING] = not cell.supplied, cell.pending
            features[PENDING_UNITS] = (own - enemy) * units * cell.pending
            features[AT_HOME] = (own - enemy) * on_home_edge(
                header, cells, index, max(cell.owner, 0)
            )


def _play_out_each(
    states: States,
    wanted: Flags,
    seeds: Seeds,
    fractions: Fractions,
    radius: int,
    workspace: PlayoutWorkspace,
    leaves: Leaves,
) -> None:
    end, end_cells = unpack(workspace.states, 0)
    leaf = 0
    for env_id in range(len(states)):
        header, cells = unpack(states, env_id)
        area = workspace.window[: list_area(header, radius, workspace.window)]
        for action in range(wanted.shape[1]):
            direction, fraction = decode(header.player, action, fractions)
            for world in range(workspace.budget.worlds if wanted[env_id, action] else 0):
                copy_game(header, cells, workspace.states)
                play_out(workspace, area, derive(seeds[env_id], world), direction, fraction)  # noqa: F821
                _write_planes(end, end_cells, header.player, leaves.planes[leaf])
                leaves.leads[leaf], leaves.over[leaf] = lead(end, header.player), end.over
                leaves.advanced[leaf] = nears_front(header, cells, header.active, direction)
                leaf += 1


class Playouts:
    """Runs playouts, which end when the cells within `radius` have acted. Not thread-safe."""

    def __init__(
        self,
        policy: Agent,
        size: Size,
        fractions: tuple[float, ...],
        radius: int,
        worlds: int,
    ) -> None:
        choice = compiled_choice(policy, size)
        assert choice
        choose, own_workspace = choice
        self._kernel = specialised(_play_out_each, "the playouts", play_out=play_out_by(choose))
        workspace = playout_workspace(size, Budget(worlds, np.inf), 1, own_workspace)
        self._workspace = workspace._replace(
            window=room_for_area(radius), turns=room_for_area(radius)
        )
        self._settings = np.array(fractions, np.float64), radius

    def leaves(self, games: Games, wanted: Flags, seeds: Seeds) -> Leaves:
        """Play out each `wanted` action, which must be legal. Rows go by game, action and world."""
        count = int(wanted.sum()) * self._workspace.budget.worlds
        planes = np.empty((count, *games.shape, PLANES), np.float32)
        leaves = Leaves(planes, np.empty(count, np.float32), *np.empty((2, count), np.bool_))
        wanted, seeds = np.array(wanted), np.array(seeds)  # Ray hands its arrays over read-only
        self._kernel(games._states, wanted, seeds, *self._settings, self._workspace, leaves)
        return leaves
