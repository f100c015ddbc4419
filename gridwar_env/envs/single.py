"""The Gymnasium environment: one learner against a built-in opponent."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from gridwar_env.checks import whole_number
from gridwar_env.encoding.actions import Masks
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.versus import Versus, info_rows
from gridwar_env.game.game import Game
from gridwar_env.game.streams import checked_seed
from gridwar_env.sim.opponents import Opponent
from gridwar_env.sim.rendering import RENDER_FPS, RENDER_MODES


class GridWarEnv(gymnasium.Env[Observations, np.int64]):
    """A step is one of the learner's activations, and all of the opponent's that follow it."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": RENDER_FPS}  # noqa: RUF012

    def __init__(
        self, opponent: Opponent = "greedy", seat: int | str = "random", **options: Any
    ) -> None:
        self._versus = Versus(1, opponent, seat, options)
        self._terminated = False
        self.observation_space = self._versus.options.observation_space()
        self.action_space = self._versus.options.action_space()
        self.state_space = self._versus.options.state_space()
        self.render_mode = self._versus.options.renderer.mode
        self.metadata = dict(self.metadata)  # Gymnasium 1.2's vector envs write their mode into it

    @property
    def game(self) -> Game:
        """The game being played, hidden order included."""
        return self._versus.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        seed = None if seed is None else checked_seed(seed)
        super().reset(seed=seed)
        self._versus.reset(self._versus.batch.env_ids, [seed])
        self._terminated = False
        return self._view()

    def step(
        self, action: np.int64 | int
    ) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if self._terminated:
            raise ResetNeeded("the game is over: call reset()")
        versus = self._versus
        actions = np.array([whole_number("action", action, 0, versus.options.actions - 1)])
        rewards, over = versus.step(versus.batch.env_ids, actions)
        self._terminated = over.item()
        observation, info = self._view()
        return observation, rewards.item(), self._terminated, False, info

    def action_masks(self) -> Masks:
        return self._versus.masks()[0]

    def state(self) -> Observations:
        """The "board" observation, without fog."""
        return self._versus.learner_states()[0]

    def set_opponent(self, opponent: Opponent) -> None:
        """Play another opponent from the next game on."""
        self._versus.opponents.change(opponent)

    def render(self) -> Any:
        return self._versus.frames()[0]

    def close(self) -> None:
        self._versus.close()

    def _view(self) -> tuple[Observations, dict[str, Any]]:
        observations, info = self._versus.view(self._versus.batch.env_ids)
        return observations[0], info_rows(info)[0]
