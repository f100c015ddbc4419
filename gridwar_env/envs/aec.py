"""The PettingZoo AEC environment: one activation is one step."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from pettingzoo import AECEnv

from gridwar_env._jit import direct, kernel
from gridwar_env.checks import one_of, whole_number
from gridwar_env.encoding.actions import Fractions, admit_actions
from gridwar_env.encoding.rewards import Numbers
from gridwar_env.envs.duel import AGENTS, Duel
from gridwar_env.game.games import Batch
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import Records
from gridwar_env.sim.options import EnvOptions, part_key
from gridwar_env.sim.rendering import RENDER_FPS, RENDER_MODES
from gridwar_env.sim.step import play_for_reward

_PLAYERS = {agent: player for player, agent in enumerate(AGENTS)}
_NO_REWARDS = dict.fromkeys(AGENTS, 0.0)


@kernel
def _step(
    games: Records, boards: Records, action: int, fractions: Fractions, weights: Numbers
) -> tuple[bool, float, int, bool]:
    """All that a step needs, in one call: was it masked, player 0's reward, who is next, over."""
    game = games[0]
    masked, reward = play_for_reward(game, boards[0], action, fractions, weights)
    return masked, reward, game.player, game.over


@cache
def _direct_step() -> Callable[..., tuple[bool, float, int, bool]]:
    batch, numbers = Batch(1, Rules()), np.zeros(1)
    return direct(_step, batch.games, batch.boards, 0, numbers, numbers)


class GridWarAEC(Duel, AECEnv):  # type: ignore[misc]
    """It checks the order of calls and the actions itself, and so needs no wrappers."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "gridwar_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": RENDER_FPS,
        "is_parallelizable": False,
    }

    def __init__(self, **options: Any) -> None:
        checked = EnvOptions(options)
        super().__init__(checked, (checked.actions,))
        self._fresh_info = {"illegal": False} | dict.fromkeys(map(part_key, checked.parts), 0.0)
        self.action_spaces = {agent: checked.action_space() for agent in AGENTS}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._start(seed)
        self.agent_selection = AGENTS[self.game.player]
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos = {agent: dict(self._fresh_info) for agent in AGENTS}

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        arena = self._arena
        if agent not in _PLAYERS or not arena.is_ready:
            one_of("agent", agent, AGENTS)
            arena.require_ready()
        observation, mask = arena.options.observer.one(arena.batch, _PLAYERS[agent])
        return {"observation": observation, "action_mask": mask}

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
        mover, arena = self.agent_selection, self._arena
        if self.terminations[mover] or self.truncations[mover]:
            self._was_dead_step(action)
            return
        options, batch = arena.options, arena.batch
        if type(action) is not int or not 0 <= action < options.actions:
            action = whole_number("action", action, 0, options.actions - 1)
        if options.strict or arena.recorder:
            admit_actions(batch, batch.env_ids, np.array([action]), options.shares, options.strict)
        masked, reward, player, over = _direct_step()(
            batch.games, batch.boards, action, options.shares, options.weights
        )
        self._cumulative_rewards[mover] = 0.0
        self.rewards = _NO_REWARDS.copy()
        if reward:
            self.rewards = {AGENTS[0]: float(reward), AGENTS[1]: -float(reward)}
            self._accumulate_rewards()
        self.infos[mover] = info = self._fresh_info.copy()
        if masked:
            info["illegal"] = True
        if options.parts:
            self._accumulate_parts()
        self.agent_selection = AGENTS[player]
        if over:
            self.terminations = dict.fromkeys(AGENTS, True)
        if arena.is_watched:
            arena.settle()

    def _accumulate_parts(self) -> None:
        """Like the reward from `last()`, they count from an agent's previous step."""
        _, parts = self._arena.ledger.collect(self._arena.batch.env_ids)
        for player, agent in enumerate(AGENTS):
            info = self.infos[agent] = dict(self.infos[agent])
            for name, earned in parts.items():
                info[part_key(name)] += earned[0, player].item()


class _Turns:
    """As PettingZoo's own, but a generator is faster."""

    def __init__(self, env: GridWarAEC, most: int) -> None:
        self._env, self._most = env, most

    def __iter__(self) -> Iterator[str]:
        env, left = self._env, self._most
        while env.agents and left > 0:
            left -= 1
            yield env.agent_selection


def env(**options: Any) -> GridWarAEC:
    """The PettingZoo AEC environment, with the agents "player_0" and "player_1"."""
    return GridWarAEC(**options)
