"""Many games in one call, with the caller playing both seats."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from gridwar_env.checks import whole_number
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.base import ManyGamesEnv
from gridwar_env.game.actions import Masks
from gridwar_env.game.state import Seats
from gridwar_env.options import method_takes, option
from gridwar_env.sim.options import Batched, EnvOptions
from gridwar_env.sim.simulator import Restart, Simulator
from gridwar_env.sim.step import MAX_THREADS, Step


@dataclass(frozen=True, eq=False)
class BatchStep:
    """What `BatchEnv` returns for its `n` games. The arrays are yours to keep or change.

    A finished game restarts in the same step. The first three fields then belong to the new game,
    and the others to the finished game.

    Attributes:
        observation: What the player to move sees. Shape `(n, ...)`.
        action_mask: That player's int8 mask. Shape `(n, actions)`.
        player: The player to move. Shape `(n,)`.
        rewards: The reward of each player. Shape `(n, 2)`.
        terminated: Whether the game has ended. Shape `(n,)`.
        illegal: Whether the action was masked, so that the stack held. Shape `(n,)`.
        winner: 0 or 1, or -1 for a draw or an unfinished game. Shape `(n,)`.
        start_index: The game of `start` at which the episode began, or -1. Shape `(n,)`.
        final_observation: Each player's last view of each finished game, in the order of the
            envs. Shape `(terminated.sum(), 2, ...)`.
        reward_parts: With `reward_parts=True`, an array like `rewards` for each part.

    Example:
        >>> step = gw.BatchEnv(4).reset(seed=0)
        >>> step.observation.shape, step.rewards.shape
        ((4, 17, 8, 8), (4, 2))
    """

    observation: Observations
    action_mask: Masks
    player: Seats
    rewards: NDArray[np.float64]
    terminated: NDArray[np.bool_]
    illegal: NDArray[np.bool_]
    winner: Seats
    start_index: NDArray[np.int64]
    final_observation: Observations
    reward_parts: dict[str, NDArray[np.float64]]


@dataclass(frozen=True, kw_only=True)
class BatchOptions(EnvOptions, Batched):
    threads: int = option(
        1, "The threads that share each step. They change no game, and pay off in a large batch."
    )


class BatchEnv(ManyGamesEnv):
    """The fastest env: many games that step together, in which you play both seats.

    It also has the attributes `num_envs`, `render_mode`, `single_observation_space`,
    `single_action_space` and `single_state_space`.

    Args:
        num_envs: The number of games, `n`.

    Example:
        >>> env = gw.BatchEnv(256)
        >>> step = env.reset(seed=0)
        >>> env.step(step.action_mask.argmax(axis=1)).observation.shape
        (256, 17, 8, 8)
    """

    @method_takes(BatchOptions)
    def __init__(self, options: BatchOptions) -> None:
        threads = whole_number("threads", options.threads, 1, MAX_THREADS)
        self._simulator = Simulator(options, options.num_envs, AutoresetMode.SAME_STEP, threads)
        self.render_mode = self._simulator.renderer.mode
        self.num_envs = len(self._simulator.env_ids)
        self._simulator.reset_options += ("reset_mask",)
        self.single_observation_space = self._simulator.observer.space()
        space = self.single_observation_space
        self._no_finals: Observations = np.empty((0, 2, *(space.shape or ())), space.dtype)
        self.single_state_space = self._simulator.state_observer.space()
        self.single_action_space = Discrete(self._simulator.actions)

    @property
    def unwrapped(self) -> Self:
        """The env itself, as in Gymnasium."""
        return self

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> BatchStep:
        """Start a new game in every env.

        Args:
            seed: Env `i` plays `Game(seed=seed + i)`, and then games that no other seed shares.
                With `None`, each env goes on to the next game of its own sequence.
            options: `{"start": start}` gives the start positions of this reset alone.
                `{"reset_mask": mask}` resets only the envs in which the mask is true.

        Returns:
            A `BatchStep` with the first observations.
        """
        self._simulator.reset(seed, options, self._simulator.to_reset(options))
        return self._translated(self._simulator.first_step(self._simulator.env_ids), None)

    def step(self, actions: ArrayLike) -> BatchStep:
        """Play one action in every game.

        Args:
            actions: An action for each game, in its mover's frame. Shape `(n,)`.

        Returns:
            A `BatchStep`.

        Raises:
            ValueError: For an action outside the action space. No game has then moved.
            ResetNeeded: Before the first reset.
        """
        return self._translated(*self._simulator.step(actions))

    def _translated(self, step: Step, restart: Restart | None) -> BatchStep:
        observations, rewards = step.observations, step.rewards
        starts = self._simulator.starts.indices.copy()
        if restart:
            starts[restart.env_ids] = restart.starts
            step.players[restart.env_ids] = restart.first.players
            ids, seats = np.divmod(np.arange(2 * len(restart.env_ids)), 2)
            finals, _ = self._simulator.observer.many(restart.finished, ids, seats.astype(np.int8))
            finals = finals.reshape(-1, 2, *observations.shape[1:])
        else:
            finals = self._no_finals.view()
        names = self._simulator.parts
        parts = {name: rewards[:, kind] for kind, name in enumerate(names, 1)} if names else {}
        # A frozen dataclass's own `__init__` would take as long as stepping 15 games.
        result = object.__new__(BatchStep)
        vars(result).update(
            observation=observations,
            action_mask=step.masks,
            player=step.players,
            rewards=rewards[:, 0],
            terminated=step.terminated,
            illegal=step.illegal,
            winner=step.winners,
            start_index=starts,
            final_observation=finals,
            reward_parts=parts,
        )
        return result
