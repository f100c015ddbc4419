"""What the PettingZoo environments share: one game, and agents with names."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded

from gridwar_env.checks import one_of
from gridwar_env.envs.base import OneGameEnv, part_key
from gridwar_env.game.streams import checked_seed
from gridwar_env.sim.simulator import Simulator

AGENTS = ("player_0", "player_1")


class NamedAgentsEnv(OneGameEnv):
    action_spaces: dict[str, Any]

    def __init__(
        self, simulator: Simulator, names: Sequence[str], seen: Any, mask_shape: tuple[int, ...]
    ) -> None:
        self._simulator, self.render_mode = simulator, simulator.renderer.mode
        own = spaces.Dict(observation=seen, action_mask=spaces.Box(0, 1, mask_shape, np.int8))
        self.observation_spaces = {agent: copy.deepcopy(own) for agent in names}
        self.state_space = simulator.state_observer.space()
        self.possible_agents = list(names)
        self.agents: list[str] = []

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[self._known(agent)]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[self._known(agent)]

    def _known(self, agent: str) -> str:
        return one_of("agent", agent, self.observation_spaces)

    def _require_agents(self) -> None:
        if not self.agents:
            raise ResetNeeded("no game is in play: call reset()")


class TwoAgentEnv(NamedAgentsEnv):
    """The caller plays both seats."""

    def __init__(self, simulator: Simulator, mask_shape: tuple[int, ...]) -> None:
        super().__init__(simulator, AGENTS, simulator.observer.space(), mask_shape)
        self._fresh_info: dict[str, Any] = dict.fromkeys(map(part_key, simulator.parts), 0.0)
        self._fresh_info["illegal"] = False

    def _start(self, seed: int | None, options: dict[str, Any] | None) -> None:
        self._simulator.reset(None if seed is None else checked_seed(seed), options)
        self._fresh_info["start_index"] = self._simulator.starts.indices.item()
        self.agents = list(AGENTS)

    def _with_parts(self, info: dict[str, Any], player: int) -> dict[str, Any]:
        """A copy of `info`, with the last step's reward parts added to the parts that it holds."""
        earned = self._simulator.last_rewards[1:, player].tolist()
        keys = map(part_key, self._simulator.parts)
        return info | {key: info[key] + part for key, part in zip(keys, earned, strict=True)}
