"""The PettingZoo AEC environment: one activation is one step."""

import math
import sys
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from gymnasium.spaces import Discrete
from numpy.typing import NDArray
from pettingzoo import AECEnv

from gridwar_env.checks import one_of
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.named_agents import AGENTS, TwoAgentEnv
from gridwar_env.options import takes
from gridwar_env.sim.options import EnvOptions
from gridwar_env.sim.rendering import METADATA
from gridwar_env.sim.simulator import Simulator

_PLAYERS = {agent: player for player, agent in enumerate(AGENTS)}
_NO_REWARDS = dict.fromkeys(AGENTS, 0.0)


class GridWarAEC(TwoAgentEnv, AECEnv):  # type: ignore[misc]
    """The AEC env. It checks the order of calls and the actions itself, so it needs no wrappers."""

    metadata = METADATA | {"name": "gridwar_v0", "is_parallelizable": False}

    def __init__(self, options: EnvOptions) -> None:
        simulator = Simulator(options)
        super().__init__(simulator, (simulator.actions,))
        self.action_spaces = {agent: Discrete(simulator.actions) for agent in AGENTS}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._start(seed, options)
        self._has_stepped = True
        self.agent_selection = AGENTS[self.game.player]
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos = {agent: dict(self._fresh_info) for agent in AGENTS}

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        simulator = self._simulator
        if agent not in _PLAYERS or not simulator.is_ready:
            one_of("agent", agent, AGENTS)
            simulator.ready()
        observation, mask = simulator.observer.one(simulator.games, _PLAYERS[agent])
        return {"observation": observation, "action_mask": mask}

    def state(self) -> Observations:
        """The whole board as player 0 sees it, without fog."""
        return self._simulator.states(player=0)[0]

    def last(self, observe: bool = True) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            self._require_agents()
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        earned = self._cumulative_rewards[agent]
        return seen, earned, self.terminations[agent], self.truncations[agent], self.infos[agent]

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._require_agents()
        return _Turns(self, max_iter)

    def step(self, action: int | None) -> None:
        if not self.agents:
            self._require_agents()
        mover, self._has_stepped = self.agent_selection, True
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        illegal, reward, player, over, _, _ = self._simulator.step_one(action)
        self._cumulative_rewards[mover] = 0.0
        self.rewards = _NO_REWARDS.copy()
        if reward:
            self.rewards = {AGENTS[0]: float(reward), AGENTS[1]: -float(reward)}
            self._accumulate_rewards()
        self.infos[mover] = info = self._fresh_info.copy()
        if illegal:
            info["illegal"] = True
        if self._simulator.parts:  # as in `last()`, parts add up from the agent's own last step
            self.infos = {a: self._with_parts(self.infos[a], p) for a, p in _PLAYERS.items()}
        self.agent_selection = AGENTS[player]
        if over:
            self.terminations = dict.fromkeys(AGENTS, True)


class _Turns:
    """Like PettingZoo's `agent_iter` iterable, but with a generator, which is faster."""

    def __init__(self, env: GridWarAEC, most: int) -> None:
        self._env, self._most = env, most

    def __iter__(self) -> Iterator[str]:
        env = self._env
        env._has_stepped = True
        for _ in repeat(None, math.ceil(min(self._most, sys.maxsize))):
            if not env.agents:
                return
            if not env._has_stepped:
                raise AssertionError("need to call step() or reset() in a loop over `agent_iter`")
            env._has_stepped = False
            yield env.agent_selection


@takes(EnvOptions)
def env(options: EnvOptions) -> GridWarAEC:
    """Make the PettingZoo AEC environment, in which one activation is one step.

    Returns:
        An env with the agents "player_0" and "player_1". An observation is a dict with the keys
        "observation" and "action_mask".

    Example:
        >>> env = gw.env(size=4)
        >>> env.reset(seed=0)
        >>> env.last()[0]["observation"].shape
        (17, 4, 4)
    """
    return GridWarAEC(options)
