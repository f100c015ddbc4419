"""What the environments offer beyond their libraries' interfaces."""

from typing import Any

from numpy.typing import ArrayLike

from gridwar_env.encoding.observations import Observations
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.game import Game
from gridwar_env.sim.options import Start
from gridwar_env.sim.simulator import Simulator


class SimulatorEnv:
    _simulator: Simulator

    def set_start(self, start: Start) -> None:
        """Change the option `start`, from each env's next game on.

        Args:
            start: A `Game`, a `GameBatch` to draw from, or `None` for the usual start.

        Raises:
            ValueError: For a start of another size, or with no move left.
        """
        self._simulator.starts.pool = self._simulator.checked_starts(start)

    def close(self) -> None:
        """Close any window, and save the replays of any unfinished games."""
        self._simulator.close()

    def _frames(self) -> tuple[Any, ...]:
        return self._simulator.renderer.frames(self._simulator.ready().games)


class OneGameEnv(SimulatorEnv):
    @property
    def game(self) -> Game:
        """The `Game` in play, with all that is hidden. Read or copy it, but make no move on it."""
        return self._simulator.ready().live_game

    def render(self) -> Any:
        return self._frames()[0]


class ManyGamesEnv(SimulatorEnv):
    @property
    def games(self) -> GameBatch:
        """The games in play as a `GameBatch`, with all that is hidden. Read it or copy from it."""
        return self._simulator.live_games()

    def set_next_start(self, env_ids: ArrayLike, levels: Game | GameBatch | ArrayLike) -> None:
        """Choose the level at which each of these envs begins its next game, and only that one.

        Args:
            env_ids: The envs, as a list or a boolean mask.
            levels: A `GameBatch` with a level for each of them, or one `Game` for all. Or an index
                into the option `start` for each, which then comes back as its `start_index`.

        Raises:
            ValueError: For an unknown env id, or a level that does not fit. Nothing then changes.
        """
        self._simulator.set_next_start(env_ids, levels)

    def state(self) -> Observations:
        """Each game's whole board without fog, in shape `(n, planes, rows, cols)`."""
        return self._simulator.states()

    def render(self) -> Any:
        """A tuple with each game's text or picture, as `render_mode` says."""
        return self._frames()


def part_key(part: str) -> str:
    """The key of `info` for a part of the reward."""
    return f"reward_{part}"
