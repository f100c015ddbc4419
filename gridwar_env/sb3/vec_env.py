"""The natively batched environment for stable-baselines3."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from gridwar_env.checks import InputError
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.base import ManyGamesEnv
from gridwar_env.envs.versus import Columns, VersusEnv, info_rows
from gridwar_env.game.batch import GameBatch
from gridwar_env.options import field_names, method_takes
from gridwar_env.sim.options import Batched, VersusOptions
from gridwar_env.sim.rendering import METADATA
from gridwar_env.sim.simulator import Simulator

_FOR_EACH_ENV = ("action_masks", "state", "render")


@dataclass(frozen=True)
class VecOptions(VersusOptions, Batched):
    pass


class GridWarVecEnv(ManyGamesEnv, VersusEnv, VecEnv):
    """A stable-baselines3 `VecEnv` that plays its games in one batch, with masks for MaskablePPO.

    It has the defaults and the `info` of `GridWar-v1`.

    Args:
        num_envs: The number of games, `n`.

    Example:
        >>> from gridwar_env.sb3 import GridWarVecEnv
        >>> GridWarVecEnv(8).reset().shape
        (8, 17, 8, 8)
    """

    spec = None  # as in any env that `gymnasium.make` did not make

    @method_takes(VecOptions)
    def __init__(self, options: VecOptions) -> None:
        simulator = Simulator(options, options.num_envs, AutoresetMode.SAME_STEP)
        self._simulator, self.render_mode = simulator, simulator.renderer.mode
        self.state_space = simulator.state_observer.space()
        self._notes: list[dict[str, Any]] = [{} for _ in simulator.env_ids]  # from `set_attr`
        actions = gymnasium.spaces.Discrete(simulator.actions)
        super().__init__(len(simulator.env_ids), simulator.observer.space(), actions)
        self.metadata = dict(METADATA)

    def reset(self) -> Observations:
        """`set_options` may give a "start" for all the envs, or a list with a `Game` for any."""
        simulator, starts = self._simulator, [each.get("start") for each in self._options]
        if all(each is starts[0] for each in starts):
            simulator.reset(self._seeds, {"start": starts[0]})
        elif all(each is not None for each in starts):
            simulator.reset(self._seeds, {"start": GameBatch.of(starts)})  # type: ignore[arg-type]
        else:
            if not simulator.is_ready:  # only then can some envs be reset alone
                simulator.reset(None)
            for env_id, start in zip(simulator.env_ids, starts, strict=True):
                simulator.reset(self._seeds, {"start": start}, np.array([env_id]))
        self._reset_seeds()
        self._reset_options()
        first = simulator.first_step(simulator.env_ids)
        self.reset_infos = info_rows(self._first_info(first, simulator.env_ids))
        return first.observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        """A finished game restarts at once. Its info has the new game's mask, to act on."""
        step, restart = self._simulator.step(self._actions)
        rewards, columns = self._of_finished(step, restart)
        columns["TimeLimit.truncated"] = np.zeros_like(step.terminated)
        infos = self._infos(columns, step.terminated)
        if restart:
            firsts = info_rows(self._first_info(restart.first, restart.env_ids))
            for place, env_id in enumerate(restart.env_ids):
                infos[env_id]["terminal_observation"] = restart.last.observations[place]
                self.reset_infos[env_id] = firsts[place]
        return step.observations, rewards.astype(np.float32), step.terminated, infos

    def render(self, mode: str | None = None) -> Any:
        """With "rgb_array", one picture of all the games, as `VecVideoRecorder` expects."""
        return super().render() if self.render_mode == "ansi" else VecEnv.render(self, mode)

    def get_images(self) -> tuple[Any, ...]:
        return self._frames()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name in _FOR_EACH_ENV:
            return [partial(self._call_one, attr_name, each) for each in self._get_indices(indices)]
        notes = [self._notes[env_id] for env_id in self._get_indices(indices)]
        return [own[attr_name] if attr_name in own else getattr(self, attr_name) for own in notes]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Keep a value for `get_attr`. No game would read it, so options are refused."""
        if attr_name in (*field_names(VecOptions), *dir(self)) or hasattr(gymnasium.Env, attr_name):
            raise InputError(
                f"cannot set {attr_name!r}: options are fixed when the env is made, "
                "but for what set_opponent() and set_start() change"
            )
        for env_id in self._get_indices(indices):
            self._notes[env_id][attr_name] = value

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        chosen = self._get_indices(indices)
        if method_name in ("get_wrapper_attr", "has_wrapper_attr", "set_wrapper_attr", "reset"):
            method = getattr(_OneEnv, method_name)
            return [method(_OneEnv(self, env_id), *args, **kwargs) for env_id in chosen]
        if method_name in _FOR_EACH_ENV:
            results = self.get_images() if method_name == "render" else getattr(self, method_name)()
            return list(results) if indices is None else [results[env_id] for env_id in chosen]
        if method_name not in ("set_opponent", "set_start", "set_next_start"):
            raise AttributeError(f"the games have no method {method_name!r}")
        if sorted(chosen) != list(range(self.num_envs)):
            raise InputError(f"{method_name} applies to every env, so it takes no indices")
        getattr(self, method_name)(*args, **kwargs)
        return [None] * self.num_envs

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _call_one(self, method_name: str, env_id: int) -> Any:
        return self.env_method(method_name, indices=env_id)[0]

    def _get_indices(self, indices: VecEnvIndices) -> list[int]:
        """Index the envs like a list: negatives count from the end, and out of range raises."""
        env_ids = range(self.num_envs)
        return [env_ids[index] for index in super()._get_indices(indices)]

    def _infos(self, columns: Columns, dones: NDArray[np.bool_]) -> list[dict[str, Any]]:
        return info_rows(columns)


class _OneEnv:
    """The methods of `gymnasium.Env` that `env_method` can call for one game of the batch."""

    def __init__(self, batch: GridWarVecEnv, env_id: int) -> None:
        self._batch, self._env_id = batch, env_id

    def get_wrapper_attr(self, name: str) -> Any:
        return self._batch.get_attr(name, self._env_id)[0]

    def has_wrapper_attr(self, name: str) -> bool:
        return name in self._batch._notes[self._env_id] or hasattr(self._batch, name)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        if is_set := force or self.has_wrapper_attr(name):
            self._batch.set_attr(name, value, self._env_id)
        return is_set

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        simulator, env_ids = self._batch._simulator, np.array([self._env_id])
        simulator.reset([seed] * self._batch.num_envs, options, env_ids)
        first = simulator.first_step(env_ids)
        return first.observations[0], info_rows(self._batch._first_info(first, env_ids))[0]
