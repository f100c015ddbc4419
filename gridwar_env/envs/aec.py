"""The PettingZoo AEC environment: one activation is one step."""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import AECEnv

from gridwar_env.checks import one_of, whole_number
from gridwar_env.core.batch import Batch
from gridwar_env.core.game import Game
from gridwar_env.core.jit import kernel
from gridwar_env.core.pickling import OwnsArrays
from gridwar_env.core.state import Records
from gridwar_env.core.streams import consecutive_seeds
from gridwar_env.encoding.actions import Fractions, note_actions, play_action, refuse_masked
from gridwar_env.encoding.rewards import standing
from gridwar_env.envs.options import EnvOptions
from gridwar_env.envs.rendering import RENDER_FPS, RENDER_MODES

AGENTS = ("player_0", "player_1")


@kernel
def _step(
    games: Records, boards: Records, action: int, fractions: Fractions, shaping: float
) -> tuple[bool, float, int, bool]:
    """All that a step needs, in one call: was it masked, player 0's reward, who is next, over."""
    game = games[0]
    before = standing(game, shaping)
    masked = play_action(game, boards[0], action, fractions)
    return masked, standing(game, shaping) - before, game.player, game.over


class GridWarAEC(OwnsArrays, AECEnv):  # type: ignore[misc]
    """It checks the order of calls and the actions itself, and so needs no wrappers."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "gridwar_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(self, **options: Any) -> None:
        self._options = EnvOptions(options)
        self._fractions = np.array(self._options.fractions)
        self._game: Game | None = None
        self._batch = Batch(1, self._options.rules)
        self._recorder = self._options.recorder(self._batch)
        self.render_mode = self._options.renderer.mode
        self.possible_agents = list(AGENTS)
        self.agents: list[str] = []
        self.action_spaces = {agent: self._options.action_space() for agent in AGENTS}
        self.observation_spaces = {
            agent: gymnasium.spaces.Dict(
                observation=self._options.observation_space(),
                action_mask=gymnasium.spaces.Box(0, 1, (self._options.actions,), np.int8),
            )
            for agent in AGENTS
        }

    @property
    def game(self) -> Game:
        """The game being played, hidden order included."""
        if self._game is None:
            raise ResetNeeded("call reset() first")
        return self._game

    def observation_space(self, agent: str) -> gymnasium.spaces.Dict:
        return self.observation_spaces[one_of("agent", agent, AGENTS)]

    def action_space(self, agent: str) -> gymnasium.spaces.Discrete[np.int64]:
        return self.action_spaces[one_of("agent", agent, AGENTS)]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        batch, goes_on = self._batch, seed is None and self._game is not None
        seeds = batch.next_seeds(batch.slots) if goes_on else consecutive_seeds(seed, 1)
        if self._recorder:
            self._recorder.save(batch.slots)
            self._recorder.begin(0)
        if self._game is not None:
            self._game._batch = batch.extract(0)  # whoever kept the last game keeps it as it was
        batch.start(batch.slots, seeds)
        self._game = Game._of(batch)
        self.agents = list(AGENTS)
        self.agent_selection = AGENTS[self._game.player]
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos = {agent: {"illegal": False} for agent in AGENTS}
        self._options.renderer.show(batch)

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        if agent not in AGENTS:
            one_of("agent", agent, AGENTS)
        observation, mask = self._options.observer.one(self.game._batch, AGENTS.index(agent))
        return {"observation": observation, "action_mask": mask}

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        self._require_agents()
        return super().last(observe)

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._require_agents()
        return super().agent_iter(max_iter)

    def step(self, action: int | None) -> None:
        self._require_agents()
        mover = self.agent_selection
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        options, batch = self._options, self._batch
        action = whole_number("action", action, 0, options.actions - 1)
        if options.strict:
            refuse_masked(batch, batch.slots, np.array([action]), self._fractions)
        if self._recorder:
            note_actions(batch, batch.slots, np.array([action]), self._fractions)
        masked, reward, player, over = _step(
            batch.games, batch.boards, action, self._fractions, options.shaping
        )
        first, second = AGENTS
        self.rewards = {first: float(reward), second: 0.0 - float(reward)}
        self._cumulative_rewards[mover] = 0.0
        self._accumulate_rewards()
        self.infos[mover] = {"illegal": bool(masked)}
        self.agent_selection = AGENTS[player]
        if over:
            self.terminations = dict.fromkeys(AGENTS, True)
            if self._recorder:
                self._recorder.save_finished()
        if self.render_mode:
            options.renderer.show(batch)

    def render(self) -> Any:
        return self._options.renderer.frames(self.game._batch)[0]

    def close(self) -> None:
        self._options.renderer.close()
        if self._recorder:
            self._recorder.save(self._batch.slots)

    def _require_agents(self) -> None:
        if not self.agents:
            raise ResetNeeded("no game is in play: call reset()")


def env(**options: Any) -> GridWarAEC:
    """The PettingZoo AEC environment, with the agents "player_0" and "player_1"."""
    return GridWarAEC(**options)
