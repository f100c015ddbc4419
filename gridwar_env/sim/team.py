"""The one step, for a team whose cells give orders that stand for several moves."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from gymnasium.vector import AutoresetMode

from gridwar_env.checks import InputError
from gridwar_env.encoding.observations import Observations
from gridwar_env.encoding.team import (
    EXPIRED,
    Standing,
    Team,
    follow_orders,
    give_orders,
    has_choice,
)
from gridwar_env.game.actions import Actions, Masks, play_actions
from gridwar_env.game.state import Flags
from gridwar_env.sim.options import VersusOptions
from gridwar_env.sim.simulator import Simulator


@dataclass(frozen=True)
class TeamOptions(VersusOptions, Team):
    observation: ClassVar[str] = "planes"  # type: ignore[misc]  # the views are cut from it


class TeamSimulator(Simulator):
    """A step takes an order for every cell. Call `views` on its result before the next."""

    def __init__(self, options: TeamOptions, count: int, autoreset: AutoresetMode) -> None:
        self.team = options.checked()
        super().__init__(options, count, autoreset)
        self._action_shape = len(self.env_ids), self.rules.area
        self.team.require_room(*self._action_shape)
        self._standing = Standing.blank(*self._action_shape)
        self.acted = np.zeros(self._action_shape, np.bool_)  # by order, in the last step

    def views(self, planes: Observations) -> tuple[Observations, Masks]:
        views, self.masks = self.team.views(self.games, self.env_ids, planes, self.actions)
        return views, self.masks.copy()

    def _allowed(self, orders: Actions) -> Flags:
        firsts = np.arange(0, self.masks.size, self.actions).reshape(orders.shape)
        return self.masks.take(firsts + orders).view(np.bool_)

    def _refuse_masked(self, actions: Actions) -> None:
        for env_id, cell in np.argwhere(~self._allowed(actions))[:1].tolist():
            is_idle = not self.masks[env_id, cell, 1:].any()
            why = "the cell is idle" if is_idle else "it leaves the board or meets a mountain"
            raise InputError(
                f"action {actions[env_id, cell]} of the cell {divmod(cell, self.rules.shape[1])} "
                f"in env {env_id} is masked ({why}), and strict=True"
            )

    def _play(self, actions: Actions) -> Flags:
        states, ids, allowed = self.games._states, self.env_ids, self._allowed(actions)
        give_orders(states, ids, ids, self._standing, actions * allowed, self.team.activations)
        self.acted = np.zeros_like(allowed)
        cells, orders = np.empty((2, len(ids)), np.int64)
        while len(ids):
            follow_orders(states, ids, ids, self._standing, cells, orders)
            stands = np.flatnonzero(cells[: len(ids)] != EXPIRED)
            ids = ids[stands]
            self.acted[ids, cells[stands]] = True
            play_actions(self.games, ids, orders[stands], self.fractions)
            self.opponents.play_turns()
        self.acted &= has_choice(self.masks)
        return np.logical_not(allowed.all(axis=1))
