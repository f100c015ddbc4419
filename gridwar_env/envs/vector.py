"""The natively batched Gymnasium vector environment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from gridwar_env.checks import one_of, whole_number
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.base import ManyGamesEnv
from gridwar_env.envs.versus import Columns, VersusEnv, as_first_released
from gridwar_env.game.state import EnvIds, Flags
from gridwar_env.options import method_takes, option
from gridwar_env.sim.options import Batched, VersusOptions
from gridwar_env.sim.rendering import METADATA
from gridwar_env.sim.simulator import Restart, Simulator

Info = dict[str, Any]


@dataclass(frozen=True)
class VectorOptions(VersusOptions, Batched):
    autoreset_mode: AutoresetMode | str = option(
        AutoresetMode.NEXT_STEP, "'NextStep', 'SameStep' or 'Disabled', as in Gymnasium."
    )
    max_episode_steps: int | None = option(None, "Truncate an episode after this many steps.")


class GridWarGymVector(ManyGamesEnv, VersusEnv, VectorEnv[Observations, Any, Any]):
    """The Gymnasium vector env. It has the interface of `SyncVectorEnv`, in one batch.

    Args:
        num_envs: The number of games, `n`.

    Example:
        >>> import gymnasium
        >>> envs = gymnasium.make_vec("gridwar_env:GridWar-v1", num_envs=32)
        >>> envs.reset(seed=0)[0].shape
        (32, 17, 8, 8)
    """

    @method_takes(VectorOptions)
    def __init__(self, options: VectorOptions) -> None:
        if not isinstance(options.autoreset_mode, AutoresetMode):
            one_of("autoreset_mode", options.autoreset_mode, [each.value for each in AutoresetMode])
        self.autoreset_mode = mode = AutoresetMode(options.autoreset_mode)
        self._simulator = simulator = Simulator(options, options.num_envs, mode)
        simulator.reset_options += ("reset_mask",)
        if (limit := options.max_episode_steps) not in (None, -1):  # to Gymnasium, -1 is no limit
            simulator.max_steps = whole_number("max_episode_steps", limit, 1, 2**31 - 2)
        self.num_envs = len(simulator.env_ids)
        self.metadata = METADATA | {"autoreset_mode": mode}
        self.render_mode = simulator.renderer.mode
        self.single_observation_space = simulator.observer.space()
        self.single_action_space = Discrete(simulator.actions)
        self.single_state_space = simulator.state_observer.space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Env `i` begins with `Game(seed + i)`. The option "reset_mask" picks some envs."""
        simulator, env_ids = self._simulator, self._simulator.to_reset(options)
        self._reset_as_gymnasium(seed, options, env_ids)
        first = simulator.first_step(simulator.env_ids)
        info = self._first_info(first, simulator.env_ids)
        return first.observations, self._spread({key: info[key][env_ids] for key in info}, env_ids)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observations, NDArray[np.float64], Flags, Flags, Info]:
        step, restart = self._simulator.step(actions)
        rewards, columns = self._translated(step, self._simulator.env_ids)
        if restart:
            for key, column in self._first_info(restart.first, restart.env_ids).items():
                columns[key][restart.env_ids] = column
        info = self._spread(columns, self._simulator.env_ids)
        if restart and self.autoreset_mode == AutoresetMode.SAME_STEP:
            info = self._finals(restart) | info
        return step.observations, rewards, step.terminated, self._simulator.truncated.copy(), info

    def close(self, **kwargs: Any) -> None:
        super().close()
        VectorEnv.close(self, **kwargs)

    def __del__(self) -> None:
        """Do nothing. Gymnasium 1.2 would close a half-made env, or a copy sharing the window."""

    def _finals(self, restart: Restart) -> Info:
        boxed = np.fromiter(restart.last.observations, object, len(restart.env_ids))
        finals = self._spread({"final_obs": boxed}, restart.env_ids)
        began = {"opponent_index": restart.opponents, "start_index": restart.starts}
        last = self._translated(restart.last, restart.env_ids)[1] | began
        info = self._spread(last, restart.env_ids)
        return finals | {"final_info": info, "_final_info": finals["_final_obs"].copy()}

    def _spread(self, columns: Columns, env_ids: EnvIds) -> Info:
        """Lay out `info` as Gymnasium does: a value for every env, and a mask under `_key`."""
        present = np.zeros(self.num_envs, np.bool_)
        present[env_ids] = True
        info = {}
        for key, column in columns.items():
            if len(env_ids) == self.num_envs:
                info[key] = column
            else:
                blank = None if column.dtype == object else 0
                info[key] = np.full((self.num_envs, *column.shape[1:]), blank, column.dtype)
                info[key][env_ids] = column
            info[f"_{key}"] = present.copy()
        return info


GridWarVectorEnv = partial(as_first_released, GridWarGymVector)  # the name in stored datasets
