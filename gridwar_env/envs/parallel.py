"""The PettingZoo Parallel environment: one round is one step."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pettingzoo import ParallelEnv

from gridwar_env.checks import InputError, known_keys, shown
from gridwar_env.encoding.observations import Observations
from gridwar_env.encoding.orders import OrderSpace, checked_orders, order_mask
from gridwar_env.envs.named_agents import AGENTS, TwoAgentEnv
from gridwar_env.options import takes
from gridwar_env.sim.options import EnvOptions
from gridwar_env.sim.rendering import METADATA
from gridwar_env.sim.simulator import Simulator

ByAgent = dict[str, Any]


class GridWarParallel(TwoAgentEnv, ParallelEnv):  # type: ignore[misc]
    """Both players give an order for every cell. At its turn, a cell follows its owner's order."""

    metadata = METADATA | {"name": "gridwar_v0"}

    def __init__(self, options: EnvOptions) -> None:
        simulator = Simulator(options)
        if not simulator.observer.kind.is_whole_board:
            raise InputError("the parallel env has no active cell to centre on: observe 'planes'")
        super().__init__(simulator, (simulator.rules.area, simulator.actions))
        choices = [simulator.actions] * simulator.rules.area
        self.action_spaces = {agent: OrderSpace(choices) for agent in AGENTS}
        self.np_random = np.random.default_rng()  # the games do not use it, but wrappers do

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        self._start(seed, options)
        is_open = self.game.owner >= 0
        self._masks = [order_mask(is_open[:, ::way], self._simulator.actions) for way in (1, -1)]
        if seed is not None:
            self.np_random = np.random.default_rng(int(seed))
        return self._observations(), {agent: self._fresh_info.copy() for agent in AGENTS}

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        self._require_agents()
        if not isinstance(actions, Mapping) or not all(agent in actions for agent in AGENTS):
            raise InputError(f"expected a dict with orders for both agents, not {shown(actions)}")
        known_keys("agent", actions, AGENTS)
        simulator = self._simulator
        orders = [
            checked_orders(agent, actions[agent], simulator.rules.shape, mask, simulator.strict)
            for agent, mask in zip(AGENTS, self._masks, strict=True)
        ]
        illegal = simulator.step_round(np.stack(orders)).tolist()
        if over := self.game.over:
            self.agents = []
        infos = [self._with_parts(self._fresh_info | {"illegal": illegal[p]}, p) for p in (0, 1)]
        return (
            self._observations(),
            dict(zip(AGENTS, simulator.last_rewards[0].tolist(), strict=True)),
            dict.fromkeys(AGENTS, over),
            dict.fromkeys(AGENTS, False),
            dict(zip(AGENTS, infos, strict=True)),
        )

    def state(self) -> Observations:
        """The whole board as player 0 sees it, without fog."""
        return self._simulator.states(self._simulator.before_any_turn(), 0)[0]

    def _observations(self) -> ByAgent:
        games, observe = self._simulator.before_any_turn(), self._simulator.observer.one
        return {
            agent: {
                "observation": observe(games, player)[0],
                "action_mask": self._masks[player].copy(),
            }
            for player, agent in enumerate(AGENTS)
        }


@takes(EnvOptions)
def parallel_env(options: EnvOptions) -> GridWarParallel:
    """Make the PettingZoo Parallel environment, in which one round is one step.

    Returns:
        An env with the agents "player_0" and "player_1". An action is an order for every cell, in
        shape `(rows * cols,)`, and the "action_mask" has the shape `(rows * cols, actions)`.

    Example:
        >>> seen, infos = gw.parallel_env(size=4).reset(seed=0)
        >>> seen["player_0"]["action_mask"].shape
        (16, 5)
    """
    return GridWarParallel(options)
