"""The natively batched environment for stable-baselines3. It needs the `train` extra."""

from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.checks import InputError, needs_extra
from gridwar_env.encoding.actions import Masks, checked_actions
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.single import GridWarEnv
from gridwar_env.envs.versus import Columns, Versus, info_rows
from gridwar_env.sim.opponents import Opponent

with needs_extra("train", "gridwar_env.sb3"):
    from stable_baselines3.common.vec_env.base_vec_env import (
        VecEnv,
        VecEnvIndices,
        VecEnvStepReturn,
    )

__all__ = ["GridWarVecEnv"]


class GridWarVecEnv(OwnsArrays, VecEnv):
    """`num_envs` games of `GridWar-v0` in one compiled batch, with masks for MaskablePPO."""

    def __init__(
        self,
        num_envs: int,
        opponent: Opponent = "greedy",
        seat: int | str = "random",
        **options: Any,
    ) -> None:
        self._versus = Versus(num_envs, opponent, seat, options)
        self._env_ids = self._versus.batch.env_ids
        checked = self._versus.options
        self.render_mode = checked.renderer.mode
        self.state_space = checked.state_space()
        super().__init__(len(self._env_ids), checked.observation_space(), checked.action_space())
        self.metadata = dict(GridWarEnv.metadata)

    def reset(self) -> Observations:
        self._versus.reset(self._env_ids, self._seeds)
        self._reset_seeds()
        self._reset_options()
        observations, info = self._versus.view(self._env_ids)
        self.reset_infos = info_rows(info)
        return observations

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = checked_actions(actions, self.num_envs, self._versus.options.actions)

    def step_wait(self) -> VecEnvStepReturn:
        """A finished game restarts at once. Its info has the new game's mask, to act on."""
        versus = self._versus
        rewards, dones = versus.step(self._env_ids, self._actions)
        observations, info = versus.view(self._env_ids)
        infos = self._infos(info | {"TimeLimit.truncated": np.zeros_like(dones)}, dones)
        if len(ended := np.flatnonzero(dones)):
            versus.restart(ended)
            firsts, first_info = versus.view(ended)
            for env_id, first, reset_info in zip(ended, firsts, info_rows(first_info), strict=True):
                infos[env_id]["terminal_observation"] = observations[env_id].copy()
                infos[env_id]["action_mask"] = reset_info["action_mask"].copy()
                observations[env_id], self.reset_infos[env_id] = first, reset_info
        return observations, rewards.astype(np.float32), dones, infos

    def action_masks(self) -> Masks:
        return self._versus.masks()

    def state(self) -> Observations:
        """Each game's "board" observation, without fog."""
        return self._versus.learner_states()

    def set_opponent(self, opponent: Opponent) -> None:
        """Play another opponent in each slot, from that slot's next game on."""
        self._versus.opponents.change(opponent)

    def render(self, mode: str | None = None) -> Any:
        """With "rgb_array", one picture of all the games, as `VecVideoRecorder` expects."""
        if self.render_mode == "rgb_array":
            return super().render(mode)
        return self._versus.frames()

    def get_images(self) -> tuple[Any, ...]:
        return self._versus.frames()

    def close(self) -> None:
        self._versus.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise InputError(
            f"cannot set {attr_name!r}: options are fixed when the env is made, "
            "and set_opponent() changes the opponent"
        )

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        chosen = list(self._get_indices(indices))
        if method_name in ("action_masks", "state", "render"):
            results = self.get_images() if method_name == "render" else getattr(self, method_name)()
            return list(results) if indices is None else [results[env_id] for env_id in chosen]
        if method_name != "set_opponent":
            raise AttributeError(f"the games have no method {method_name!r}")
        if sorted(chosen) != self._env_ids.tolist():
            raise InputError("set_opponent applies to every slot, so it takes no indices")
        self.set_opponent(*args, **kwargs)
        return [None] * self.num_envs

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _infos(self, columns: Columns, dones: NDArray[np.bool_]) -> list[dict[str, Any]]:
        return info_rows(columns)
