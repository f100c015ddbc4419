"""What the two PettingZoo environments share: one game, of which the caller plays both seats."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from gridwar_env.checks import one_of
from gridwar_env.encoding.observations import Observations
from gridwar_env.game.game import Game
from gridwar_env.game.streams import checked_seed
from gridwar_env.sim.options import EnvOptions
from gridwar_env.sim.simulator import Arena

AGENTS = ("player_0", "player_1")


class Duel:
    action_spaces: dict[str, Any]

    def __init__(self, options: EnvOptions, mask_shape: tuple[int, ...]) -> None:
        self._arena = Arena(1, options)
        self.render_mode = options.renderer.mode
        self.observation_spaces = {
            agent: gymnasium.spaces.Dict(
                observation=options.observation_space(),
                action_mask=gymnasium.spaces.Box(0, 1, mask_shape, np.int8),
            )
            for agent in AGENTS
        }
        self.state_space = options.state_space()
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []

    @property
    def game(self) -> Game:
        """The game being played, with all that is hidden."""
        return self._arena.game

    def observation_space(self, agent: str) -> gymnasium.spaces.Dict:
        return self.observation_spaces[one_of("agent", agent, AGENTS)]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[one_of("agent", agent, AGENTS)]

    def state(self) -> Observations:
        """The "board" observation of player 0, without fog."""
        return self._arena.states(np.zeros(1, np.int8))[0]

    def render(self) -> Any:
        return self._arena.frames()[0]

    def close(self) -> None:
        self._arena.close()

    def _start(self, seed: int | None) -> None:
        seed = None if seed is None else checked_seed(seed)
        self.agents = []  # should the start fail
        self._arena.start_all(seed)
        self.agents = list(AGENTS)

    def _require_agents(self) -> None:
        if not self.agents:
            raise ResetNeeded("no game is in play: call reset()")
