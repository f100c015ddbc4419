"""The natively batched Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.checks import InputError, one_of
from gridwar_env.encoding.actions import Masks, checked_actions
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.single import GridWarEnv
from gridwar_env.envs.versus import Columns, Versus
from gridwar_env.game.state import EnvIds
from gridwar_env.game.streams import consecutive_seeds
from gridwar_env.sim.opponents import Opponent

Info = dict[str, Any]


class GridWarVectorEnv(OwnsArrays, VectorEnv[Observations, Any, Any]):
    """Plays the same games as `SyncVectorEnv` over `GridWar-v0`, in each autoreset mode."""

    def __init__(
        self,
        num_envs: int = 1,
        opponent: Opponent = "greedy",
        seat: int | str = "random",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            one_of("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self._versus = Versus(num_envs, opponent, seat, options)
        self._env_ids = self._versus.batch.env_ids
        self.num_envs = len(self._env_ids)
        self._finished = np.zeros(self.num_envs, np.bool_)  # and not yet reset
        self.metadata = GridWarEnv.metadata | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = self._versus.options.renderer.mode
        self.single_observation_space = self._versus.options.observation_space()
        self.single_action_space = self._versus.options.action_space()
        self.single_state_space = self._versus.options.state_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Slot `i` gets `seed + i`. `options={"reset_mask": mask}` resets only some slots."""
        seeds = self._seed_list(seed)
        env_ids = self._env_ids_to_reset((options or {}).get("reset_mask"))
        self._versus.reset(env_ids, [seeds[env_id] for env_id in env_ids])
        if len(env_ids) and (first := seeds[env_ids[0]]) is not None:
            super().reset(seed=int(first))  # the games do not use `np_random`, but wrappers may
        self._finished[env_ids] = False
        observations, info = self._versus.view(self._env_ids)
        return observations, self._spread({key: info[key][env_ids] for key in info}, env_ids)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observations, NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_], Info]:
        versus = self._versus
        checked = checked_actions(actions, self.num_envs, versus.options.actions)
        waiting, playing = np.flatnonzero(self._finished), np.flatnonzero(~self._finished)
        if len(waiting) and self.autoreset_mode == AutoresetMode.DISABLED:
            raise ResetNeeded(f"the game in slot {waiting[0]} is over: reset it with reset_mask")
        rewards, terminated = np.zeros(self.num_envs), np.zeros(self.num_envs, np.bool_)
        rewards[playing], terminated[playing] = versus.step(playing, checked[playing])

        finals = {}
        if self.autoreset_mode != AutoresetMode.SAME_STEP:
            versus.restart(waiting)
            self._finished = terminated.copy()
        elif len(ended := np.flatnonzero(terminated)):
            finals = self._finals(ended)
            versus.restart(ended)
        observations, columns = versus.view(self._env_ids)
        info = finals | self._spread(columns, self._env_ids)
        return observations, rewards, terminated, np.zeros_like(terminated), info

    def action_masks(self) -> Masks:
        return self._versus.masks()

    def state(self) -> Observations:
        """Each game's "board" observation, without fog."""
        return self._versus.learner_states()

    def set_opponent(self, opponent: Opponent) -> None:
        """Play another opponent in each slot, from that slot's next game on."""
        self._versus.opponents.change(opponent)

    def render(self) -> Any:
        return self._versus.frames()

    def close_extras(self, **_: Any) -> None:
        self._versus.close()

    def __del__(self) -> None:
        """Gymnasium 1.2 would close even a half-made env, or a copy that shares the window."""

    def _seed_list(self, seed: int | Sequence[int | None] | None) -> Sequence[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if isinstance(seed, np.ndarray):
            seed = seed.tolist()
        if not isinstance(seed, list | tuple | range):
            return consecutive_seeds(seed, self.num_envs).tolist()
        if len(seed) != self.num_envs:
            raise InputError(f"expected one seed or {self.num_envs} seeds, not {len(seed)}")
        return seed

    def _env_ids_to_reset(self, reset_mask: ArrayLike | None) -> EnvIds:
        if reset_mask is None:
            return self._env_ids
        mask = np.asarray(reset_mask)
        if mask.shape != (self.num_envs,) or mask.dtype != np.bool_:
            raise InputError(f"reset_mask must be a boolean array of shape ({self.num_envs},)")
        return np.flatnonzero(mask)

    def _finals(self, ended: EnvIds) -> Info:
        observations, info = self._versus.view(ended)
        boxed = np.fromiter(observations, object, len(ended))
        finals = self._spread({"final_obs": boxed}, ended)
        return finals | {
            "final_info": self._spread(info, ended),
            "_final_info": finals["_final_obs"].copy(),
        }

    def _spread(self, columns: Columns, env_ids: EnvIds) -> Info:
        """Gymnasium's layout: a value for every slot, and under `_key` which of them count."""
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
