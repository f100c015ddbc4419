"""The natively batched environment for stable-baselines3."""

from typing import Any, Unpack

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from gridwar_env.checks import InputError
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.base import ManyGamesEnv
from gridwar_env.envs.versus import Columns, VersusEnv, info_rows
from gridwar_env.options import documents
from gridwar_env.sim.game_batch import GameBatch
from gridwar_env.sim.opponents import Opponent
from gridwar_env.sim.options import EnvKeywords, EnvOptions
from gridwar_env.sim.rendering import METADATA
from gridwar_env.sim.simulator import Simulator


@documents(EnvOptions)
class GridWarVecEnv(ManyGamesEnv, VersusEnv, VecEnv):
    """`num_envs` games of `GridWar-v0` in one compiled batch, with masks for MaskablePPO."""

    def __init__(
        self,
        num_envs: int,
        opponent: Opponent = "greedy",
        seat: int | str = "random",
        **options: Unpack[EnvKeywords],
    ) -> None:
        simulator = Simulator(num_envs, options, (opponent, seat), AutoresetMode.SAME_STEP)
        self._simulator, self.render_mode = simulator, simulator.renderer.mode
        self.state_space = simulator.state_observer.space()
        actions = gymnasium.spaces.Discrete(simulator.actions)
        super().__init__(len(simulator.env_ids), simulator.observer.space(), actions)
        self.metadata = dict(METADATA)

    def reset(self) -> Observations:
        """`set_options` may give a "start" for all the envs, or a list with a `Game` for each."""
        simulator, starts = self._simulator, [each.get("start") for each in self._options]
        start = starts[0] if all(each is starts[0] for each in starts) else GameBatch.of(starts)  # type: ignore[arg-type]
        simulator.reset(self._seeds, {"start": start})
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
        rewards, columns = self._translated(step, self._simulator.opponents.labels())
        if restart:
            columns["opponent"][restart.env_ids] = restart.opponents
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
        return VecEnv.render(self, mode) if self.render_mode == "rgb_array" else super().render()

    def get_images(self) -> tuple[Any, ...]:
        return self._frames()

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
        if method_name not in ("set_opponent", "set_start"):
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

    def _infos(self, columns: Columns, dones: NDArray[np.bool_]) -> list[dict[str, Any]]:
        return info_rows(columns)
