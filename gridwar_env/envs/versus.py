"""What the single-agent environments share: an opponent, and the keys of `info`."""

from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gridwar_env.encoding.observations import observer
from gridwar_env.envs.base import SimulatorEnv, part_key
from gridwar_env.game.actions import Masks
from gridwar_env.game.state import EnvIds
from gridwar_env.game.streams import MAX_SEED
from gridwar_env.sim.opponents import Opponent
from gridwar_env.sim.simulator import Restart
from gridwar_env.sim.starts import seed_list
from gridwar_env.sim.step import Step

Columns = dict[str, NDArray[Any]]

_MAX_GENERATOR_SEED = 2**256 - 1  # Gymnasium's own have 128 bits
OUTCOMES = np.array([[1, -1], [-1, 1], [0, 0]])  # [winner, seat]; NOBODY is the last row


class VersusEnv(SimulatorEnv):
    def set_opponent(self, opponent: Opponent) -> None:
        """Change the opponent, from each env's next game on.

        Args:
            opponent: Anything that the option `opponent` takes.

        Raises:
            ValueError: If the opponent cannot be loaded.
        """
        self._simulator.opponents.change(opponent, self._simulator.starts.to_come())

    def action_masks(self) -> Masks:
        """The learner's int8 action masks, in shape `(n, actions)`."""
        simulator = self._simulator.ready()
        masking = observer(None, simulator.rules.size, simulator.actions)
        return masking.many(simulator.games, simulator.env_ids, simulator.seats)[1]

    def _translated(self, step: Step, env_ids: EnvIds) -> tuple[NDArray[Any], Columns]:
        """The learner's rewards in these envs, and an array for each key of `info`."""
        opponents, starts = self._simulator.opponents.indices, self._simulator.starts.indices
        seats = step.players.astype(np.int64)
        rewards, *parts = np.where(seats, step.rewards[:, :, 1].T, step.rewards[:, :, 0].T)
        info = {"action_mask": step.masks, "illegal": step.illegal, "seat": seats}
        info |= {"opponent_index": opponents[env_ids], "outcome": OUTCOMES[step.winners, seats]}
        info["start_index"] = starts[env_ids]
        return rewards, info | dict(zip(map(part_key, self._simulator.parts), parts, strict=True))

    def _of_finished(self, step: Step, restart: Restart | None) -> tuple[NDArray[Any], Columns]:
        """`_translated` for all envs, where one that has restarted tells of its finished game."""
        rewards, info = self._translated(step, self._simulator.env_ids)
        if restart:
            info["opponent_index"][restart.env_ids] = restart.opponents
            info["start_index"][restart.env_ids] = restart.starts
        return rewards, info

    def _first_info(self, first: Step, env_ids: EnvIds) -> Columns:
        return self._translated(first, env_ids)[1]

    def _reset_as_gymnasium(self: Any, seed: Any, options: Any, env_ids: EnvIds) -> None:
        """A seed also seeds `np_random`, which draws the seed of a game that has none."""
        seeds = seed_list(seed, len(self._simulator.env_ids), _MAX_GENERATOR_SEED)
        self._simulator.starts_of_reset(options)  # before the generator changes
        if given := [seeds[env_id] for env_id in env_ids if seeds[env_id] is not None]:
            gymnasium.Env.reset(self, seed=given[0])
        seeds = [None if each is None or each > MAX_SEED else each for each in seeds]
        for env_id in (each for each in env_ids if seeds[each] is None):
            seeds[env_id] = self.np_random.integers(MAX_SEED, dtype=np.uint64, endpoint=True)
        self._simulator.reset(seeds, options, env_ids)


def as_first_released(env: Callable[..., Any], **options: Any) -> Any:
    """A stored dataset names a class, and leaves out what were then that class's defaults."""
    if options.setdefault("reward", "outcome") != "shaped":
        options.pop("shaping", None)  # it did nothing
    return env(**{"observation": "board"} | options)


def info_rows(info: Columns) -> list[dict[str, Any]]:
    """One dict for each game, with plain Python scalars."""
    columns = [column if column.ndim > 1 else column.tolist() for column in info.values()]
    return [dict(zip(info, row, strict=True)) for row in zip(*columns, strict=True)]
