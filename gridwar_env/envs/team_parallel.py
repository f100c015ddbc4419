"""One game of `TeamEnv` as a PettingZoo Parallel environment."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from pettingzoo import ParallelEnv

from gridwar_env.checks import InputError, known_keys, shown, whole_number
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.base import part_key
from gridwar_env.envs.named_agents import NamedAgentsEnv
from gridwar_env.envs.parallel import ByAgent
from gridwar_env.envs.team import TeamEnv, TeamStep
from gridwar_env.game.streams import checked_seed
from gridwar_env.options import takes
from gridwar_env.sim.rendering import METADATA
from gridwar_env.sim.team import TeamOptions, TeamSimulator

_INFO = ("illegal", "seat", "opponent_index", "outcome", "start_index")


class _OneTeam(TeamEnv):
    def __init__(self, options: TeamOptions) -> None:
        self._wrap(TeamSimulator(options, 1, AutoresetMode.DISABLED))


class GridWarTeam(NamedAgentsEnv, ParallelEnv):  # type: ignore[misc]
    """Every cell of the board is an agent all game long, and is idle unless it is the team's."""

    metadata = METADATA | {"name": "gridwar_team_v0"}

    def __init__(self, options: TeamOptions) -> None:
        self._team = team = _OneTeam(options)
        names = [f"cell_{row}_{col}" for row, col in np.ndindex(team._simulator.rules.shape)]
        mask = (team._simulator.actions,)
        super().__init__(team._simulator, names, team.single_observation_space, mask)
        self.action_spaces = {name: spaces.Discrete(*mask) for name in names}
        self.set_opponent = team.set_opponent

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[ByAgent, ByAgent]:
        step = self._team.reset(None if seed is None else checked_seed(seed), options)
        self.agents = self.possible_agents.copy()
        return self._by_agent(step)

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        """An idle agent's action may be left out."""
        self._require_agents()
        if not isinstance(actions, Mapping):
            raise InputError(f"expected a dict with each agent's action, not {shown(actions)}")
        known_keys("agent", actions, self.action_spaces)
        names, masks = self.possible_agents, self._team.action_masks()[0]
        if lacking := [
            n for n, m in zip(names, masks, strict=True) if n not in actions and m[1:].any()
        ]:
            raise InputError(f"{lacking[0]} has a choice, and so needs an action")
        last = masks.shape[1] - 1
        orders = [whole_number(f"the action of {n}", actions.get(n, 0), 0, last) for n in names]
        seen, infos = self._by_agent(step := self._team.step([orders]))
        if step.terminated.item():
            self.agents = []
        shared = step.reward.item(), step.terminated.item(), False
        rewards, ends, cuts = (dict.fromkeys(names, each) for each in shared)
        return seen, rewards, ends, cuts, infos

    def state(self) -> Observations:
        """The whole board without fog, in the team's frame."""
        return self._team.state()[0]

    def _by_agent(self, step: TeamStep) -> tuple[ByAgent, ByAgent]:
        info = {key: getattr(step, key).item() for key in _INFO}
        info |= {part_key(name): part.item() for name, part in step.reward_parts.items()}
        seen, infos = {}, {}
        for cell, name in enumerate(self.possible_agents):
            seen[name] = {
                "observation": step.observation[0, cell],
                "action_mask": step.action_mask[0, cell],
            }
            infos[name] = info | {"acted": step.acted.item(cell)}
        return seen, infos


@takes(TeamOptions)
def team_env(options: TeamOptions) -> GridWarTeam:
    """Make one game of `TeamEnv` as a PettingZoo Parallel environment.

    Returns:
        An env with an agent "cell_ROW_COL" for each cell, in the team's frame. An observation is a
        dict with the keys "observation" and "action_mask", and all agents get the same reward.

    Example:
        >>> seen, infos = gw.team_env(size=4).reset(seed=0)
        >>> len(seen), seen["cell_0_0"]["observation"].shape
        (16, (145,))
    """
    return GridWarTeam(options)
