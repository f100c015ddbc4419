"""Many games in one call, in which every cell of one side is an agent."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from gridwar_env.encoding.observations import Observations
from gridwar_env.encoding.team import has_choice
from gridwar_env.envs.base import ManyGamesEnv, part_key
from gridwar_env.envs.versus import VersusEnv
from gridwar_env.game.actions import Masks
from gridwar_env.game.state import Flags
from gridwar_env.options import method_takes
from gridwar_env.sim.options import Batched
from gridwar_env.sim.simulator import Restart
from gridwar_env.sim.step import Step
from gridwar_env.sim.team import TeamOptions, TeamSimulator


@dataclass(frozen=True, eq=False)
class TeamStep:
    """What `TeamEnv` returns for its `n` games. The arrays are yours to keep or change.

    A finished game restarts in the same step. The first three fields then belong to the new game,
    and the others to the finished game. Cells are counted row by row, in the team's frame.

    Attributes:
        observation: Each cell's view, which is all 0 for a cell that is not the team's. Shape
            `(n, cells, numbers)`.
        action_mask: Each cell's int8 mask. An idle cell may only hold. Shape `(n, cells, actions)`.
        has_choice: The cells that are not idle. Shape `(n, cells)`.
        reward: The team's reward. Shape `(n,)`.
        terminated: Whether the game has ended. Shape `(n,)`.
        outcome: 1 if the team has won, -1 if it has lost, and otherwise 0. Shape `(n,)`.
        acted: The cells whose choice was carried out. No other action had any effect. Shape
            `(n, cells)`.
        illegal: Whether any action was masked, so that its cell held. Shape `(n,)`.
        seat: The team's player. Shape `(n,)`.
        opponent_index: The opponent's place in the mix. Shape `(n,)`.
        start_index: The game of `start` at which the episode began, or -1. Shape `(n,)`.
        reward_parts: With `reward_parts=True`, an array like `reward` for each part.

    Example:
        >>> step = gw.TeamEnv(4).reset(seed=0)
        >>> step.observation.shape, step.action_mask.shape
        ((4, 64, 145), (4, 64, 5))
    """

    observation: Observations
    action_mask: Masks
    has_choice: Flags
    reward: NDArray[np.float64]
    terminated: Flags
    outcome: NDArray[np.int64]
    acted: Flags
    illegal: Flags
    seat: NDArray[np.int64]
    opponent_index: NDArray[np.int64]
    start_index: NDArray[np.int64]
    reward_parts: dict[str, NDArray[np.float64]]


@dataclass(frozen=True)
class BatchedTeamOptions(TeamOptions, Batched):
    pass


class TeamEnv(ManyGamesEnv, VersusEnv):
    """Many games against an opponent, in which every cell of your side is an agent.

    It also has the attributes `num_envs`, `num_agents` and `render_mode`, the spaces of one cell,
    `single_observation_space` and `single_action_space`, and `single_state_space`.

    Args:
        num_envs: The number of games, `n`.

    Example:
        >>> env = gw.TeamEnv(16, activations=4, opponent="rush")
        >>> step = env.reset(seed=0)
        >>> env.step(2 * step.action_mask[:, :, 2]).acted.sum(axis=1).max().item()
        4
    """

    _simulator: TeamSimulator

    @method_takes(BatchedTeamOptions)
    def __init__(self, options: BatchedTeamOptions) -> None:
        self._wrap(TeamSimulator(options, options.num_envs, AutoresetMode.SAME_STEP))

    def _wrap(self, simulator: TeamSimulator) -> None:
        self._simulator = simulator
        simulator.reset_options += ("reset_mask",)
        self.num_envs, self.num_agents = simulator.acted.shape
        self.render_mode = simulator.renderer.mode
        self.single_observation_space = simulator.team.space()
        self.single_action_space = Discrete(simulator.actions)
        self.single_state_space = simulator.state_observer.space()

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> TeamStep:
        """Start a new game in every env.

        Args:
            seed: As in `BatchEnv.reset`.
            options: As in `BatchEnv.reset`.

        Returns:
            A `TeamStep` with the first views.
        """
        simulator = self._simulator
        simulator.reset(seed, options, simulator.to_reset(options))
        simulator.acted = np.zeros_like(simulator.acted)
        return self._team_step(simulator.first_step(simulator.env_ids), None)

    def step(self, actions: ArrayLike) -> TeamStep:
        """Give every cell an order, and play until the orders have expired.

        Args:
            actions: An action for each cell, in the team's frame. Shape `(n, cells)`.

        Returns:
            A `TeamStep`.

        Raises:
            ValueError: For a wrong shape, or an action outside the space. No game has then moved.
            ResetNeeded: Before the first reset.
        """
        return self._team_step(*self._simulator.step(actions))

    def action_masks(self) -> Masks:
        """Each cell's int8 mask, in shape `(n, cells, actions)`."""
        return self._simulator.ready().masks.copy()

    def _team_step(self, step: Step, restart: Restart | None) -> TeamStep:
        simulator, (reward, info) = self._simulator, self._of_finished(step, restart)
        views, info["action_mask"] = simulator.views(step.observations)
        parts = {name: info.pop(part_key(name)) for name in simulator.parts}
        own = {"reward": reward, "terminated": step.terminated, "acted": simulator.acted}
        return TeamStep(
            views, has_choice=has_choice(simulator.masks), reward_parts=parts, **own, **info
        )
