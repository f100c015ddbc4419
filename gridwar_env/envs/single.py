"""The Gymnasium environment: one learner against an opponent."""

from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.base import OneGameEnv, part_key
from gridwar_env.envs.versus import OUTCOMES, VersusEnv, as_first_released, info_rows
from gridwar_env.game.actions import Masks
from gridwar_env.options import method_takes
from gridwar_env.sim.options import VersusOptions
from gridwar_env.sim.rendering import METADATA
from gridwar_env.sim.simulator import Simulator


class GridWarGym(OneGameEnv, VersusEnv, gymnasium.Env[Observations, np.int64]):
    """The Gymnasium env: a step is the learner's move, and the opponent's moves that follow it.

    Example:
        >>> import gymnasium
        >>> env = gymnasium.make("gridwar_env:GridWar-v1", opponent="rush")
        >>> observation, info = env.reset(seed=0)
        >>> observation.shape, info["action_mask"].shape
        ((17, 8, 8), (5,))
    """

    metadata = METADATA

    @method_takes(VersusOptions)
    def __init__(self, options: VersusOptions) -> None:
        self._simulator = simulator = Simulator(options)
        self._terminated = False
        self.observation_space = simulator.observer.space()
        self.action_space = gymnasium.spaces.Discrete(simulator.actions)
        self.state_space = simulator.state_observer.space()
        self.render_mode = simulator.renderer.mode
        self.metadata = dict(self.metadata)  # Gymnasium 1.2's vector envs write their mode into it

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        simulator = self._simulator
        self._reset_as_gymnasium([seed], options, simulator.env_ids)
        first = simulator.first_step(simulator.env_ids)
        (self._info,) = info_rows(self._first_info(first, simulator.env_ids))
        self._terminated = False
        return first.observations[0], self._info.copy()

    def step(
        self, action: np.int64 | int
    ) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if self._terminated:
            raise ResetNeeded("the game is over: call reset()")
        simulator = self._simulator
        illegal, reward, _, self._terminated, winner, _ = simulator.step_one(action)
        info = self._info.copy()
        seat, info["illegal"] = info["seat"], illegal
        observation, info["action_mask"] = simulator.observer.one(simulator.games, seat)
        if self._terminated:
            info["outcome"] = OUTCOMES.item(winner, seat)
        for kind, name in enumerate(simulator.parts, 1):
            info[part_key(name)] = simulator.last_rewards.item(kind, seat)
        return observation, 0.0 - reward if seat else reward, self._terminated, False, info

    def action_masks(self) -> Masks:
        """The learner's int8 action mask, in shape `(actions,)`."""
        return super().action_masks()[0]

    def state(self) -> Observations:
        """The whole board without fog, in shape `(planes, rows, cols)`."""
        return self._simulator.states()[0]


GridWarEnv = partial(as_first_released, GridWarGym)  # the name in stored datasets
