"""The PettingZoo Parallel environment: one round is one step."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pettingzoo import ParallelEnv

from gridwar_env.checks import InputError, known_keys, shown
from gridwar_env.encoding import board
from gridwar_env.encoding.observations import Observations
from gridwar_env.encoding.orders import OrderSpace, checked_orders, order_mask, play_round
from gridwar_env.envs.duel import AGENTS, Duel
from gridwar_env.sim.options import EnvOptions, part_key
from gridwar_env.sim.rendering import RENDER_FPS, RENDER_MODES

ByAgent = dict[str, Any]


class GridWarParallel(Duel, ParallelEnv):  # type: ignore[misc]
    """Both players give an order for every cell. A cell carries out its owner's, at its turn."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "gridwar_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
    }

    def __init__(self, **options: Any) -> None:
        checked = EnvOptions(options)
        if checked.observer.kind != "board":
            raise InputError(
                "the parallel env has no active cell to centre on, so its observation is 'board'"
            )
        self._mask = order_mask(checked.rules.size, checked.actions)
        super().__init__(checked, self._mask.shape)
        self.action_spaces = {
            agent: OrderSpace([checked.actions] * len(self._mask)) for agent in AGENTS
        }
        self.np_random = np.random.default_rng()  # the games do not use it, but wrappers do

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        self._start(seed)
        if seed is not None:
            self.np_random = np.random.default_rng(int(seed))
        _, parts = self._arena.ledger.collect(self._arena.batch.env_ids)
        return self._observations(), self._infos(np.zeros(2, np.bool_), parts)

    def step(
        self, actions: Mapping[str, ArrayLike]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        self._require_agents()
        if not isinstance(actions, Mapping) or not all(agent in actions for agent in AGENTS):
            raise InputError(f"expected a dict with orders for both agents, not {shown(actions)}")
        known_keys("agent", actions, AGENTS)
        batch, strict = self._arena.batch, self._arena.options.strict
        orders = np.stack([checked_orders(a, actions[a], self._mask, strict) for a in AGENTS])
        illegal = play_round(batch, orders, self._arena.options.shares)
        rewards, parts = self._arena.ledger.collect(batch.env_ids)
        if over := batch.games["over"].item():
            self.agents = []
        self._arena.settle()
        return (
            self._observations(),
            dict(zip(AGENTS, rewards[0].tolist(), strict=True)),
            dict.fromkeys(AGENTS, over),
            dict.fromkeys(AGENTS, False),
            self._infos(illegal, parts),
        )

    def state(self) -> Observations:
        """The observation of player 0, without fog."""
        return self._before_any_turn(super().state())

    def _observations(self) -> ByAgent:
        return {
            agent: {
                "observation": self._before_any_turn(
                    self._arena.options.observer.one(self._arena.batch, player)[0]
                ),
                "action_mask": self._mask.copy(),
            }
            for player, agent in enumerate(AGENTS)
        }

    def _before_any_turn(self, planes: Observations) -> Observations:
        """The engine has run on to the round's first decision, which the players must not know."""
        planes[board.ACTIVE], planes[board.PENDING] = 0, bool(self.agents)
        return planes

    def _infos(self, illegal: NDArray[np.bool_], parts: dict[str, NDArray[np.float64]]) -> ByAgent:
        return {
            agent: {"illegal": illegal[player].item()}
            | {part_key(name): earned[0, player].item() for name, earned in parts.items()}
            for player, agent in enumerate(AGENTS)
        }


def parallel_env(**options: Any) -> GridWarParallel:
    """The PettingZoo Parallel environment, with the agents "player_0" and "player_1"."""
    return GridWarParallel(**options)
