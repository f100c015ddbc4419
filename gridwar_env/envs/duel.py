"""What the two PettingZoo environments share: one game, of which the caller plays both seats."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded

from gridwar_env.checks import one_of
from gridwar_env.core.batch import Batch
from gridwar_env.core.game import Game
from gridwar_env.core.pickling import OwnsArrays
from gridwar_env.core.streams import consecutive_seeds
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.options import EnvOptions

AGENTS = ("player_0", "player_1")


class Duel(OwnsArrays):
    action_spaces: dict[str, Any]

    def __init__(self, options: EnvOptions, mask_shape: tuple[int, ...]) -> None:
        self._options = options
        self._fractions = np.array(options.fractions)
        self._batch = Batch(1, options.rules)
        self._ledger = options.ledger(self._batch)
        self._recorder = options.recorder(self._batch)
        self._game: Game | None = None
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
        if self._game is None:
            raise ResetNeeded("call reset() first")
        return self._game

    def observation_space(self, agent: str) -> gymnasium.spaces.Dict:
        return self.observation_spaces[one_of("agent", agent, AGENTS)]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[one_of("agent", agent, AGENTS)]

    def state(self) -> Observations:
        """The "board" observation of player 0, without fog."""
        return self._options.state_observer.one(self.game._batch, 0)[0]

    def render(self) -> Any:
        return self._options.renderer.frames(self.game._batch)[0]

    def close(self) -> None:
        self._options.renderer.close()
        if self._recorder:
            self._recorder.save(self._batch.slots)

    def _start(self, seed: int | None) -> None:
        batch, goes_on = self._batch, seed is None and self._game is not None
        seeds = batch.next_seeds(batch.slots) if goes_on else consecutive_seeds(seed, 1)
        if self._recorder:
            self._recorder.save(batch.slots)
            self._recorder.begin(0)
        if self._game is not None:
            self._game._batch = batch.extract(0)  # whoever kept the last game keeps it as it was
        batch.start(batch.slots, seeds)
        self._ledger.open(batch.slots)
        self._game = Game._of(batch)
        self.agents = list(AGENTS)
        self._options.renderer.show(batch)

    def _require_agents(self) -> None:
        if not self.agents:
            raise ResetNeeded("no game is in play: call reset()")
