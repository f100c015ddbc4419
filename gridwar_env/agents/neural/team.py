"""A network that gives orders to a team of cells, as an agent."""

import copy
import dataclasses
from contextlib import suppress
from functools import partial

import numpy as np

from gridwar_env.agents.agent import FIRST, ActionValues, Agent
from gridwar_env.agents.handle import Handle
from gridwar_env.agents.neural.function import LogitsFunction, policy_agent
from gridwar_env.agents.neural.logits import NetworkPlayer
from gridwar_env.agents.user_code import AgentError
from gridwar_env.checks import InputError
from gridwar_env.encoding.observations import observe_movers
from gridwar_env.encoding.planes import ACTIVE
from gridwar_env.encoding.team import (
    EXPIRED,
    MAX_RADIUS,
    Standing,
    Team,
    follow_orders,
    give_orders,
    has_choice,
)
from gridwar_env.game.actions import WHOLE_STACKS, Actions, to_move
from gridwar_env.game.game import Game
from gridwar_env.game.games import Games
from gridwar_env.game.state import EnvIds
from gridwar_env.options import with_help_of
from gridwar_env.parallel.stopwatch import Stopwatch

_CELLS_AT_ONCE = 2**16  # bounds the memory of the views


@with_help_of(Team)
def team_agent(
    network: LogitsFunction,
    activations: int = Team.activations,
    radius: int = Team.radius,
    fractions: tuple[float, ...] = WHOLE_STACKS,
    sample: bool = False,
) -> Handle:
    """Make an agent from a team's network. It gives its orders just as in `TeamEnv`.

    Args:
        network: Takes the views of `n` cells that have a choice, in the shape `(n, numbers)`, and
            returns their logits. It is called as in `policy_agent`.
        fractions: The shares of a stack that its actions send.
        sample: Draw each order from the softmax, instead of taking the best.

    Returns:
        An agent with `act` and `act_batch`, which uses the network's current weights. It remembers
        its orders, so `act` serves one game at a time, and `act_batch` one for each env id.

    Raises:
        ValueError: For a wrong argument.

    Example:
        >>> forward = gw.team_agent(lambda seen: np.tile([0, 0, 1, 0, 0], (len(seen), 1)))
        >>> gw.match(forward, "hold", games=2).wins
        2
    """
    player = partial(TeamPlayer, Team(activations, radius).checked())
    own = policy_agent(network, "planes", fractions, sample)._agent
    return Handle(dataclasses.replace(own, make_player=player))


class TeamPlayer(NetworkPlayer):
    """Giving orders counts as a draw. So whoever resets a generator also ends its orders."""

    has_memory = True

    def __init__(self, team: Team, agent: Agent, games: Games, watch: Stopwatch | None) -> None:
        self._team, self._standing = team, Standing.blank(0, 0)
        super().__init__(agent, games, watch)

    def action_values(self, game: Game) -> ActionValues:
        cells, orders = self._follow(game, FIRST, FIRST, copy.deepcopy(self._orders(FIRST)))
        if cells[0] != EXPIRED:
            return ActionValues(
                to_move(game, orders[0], self.agent.fractions).direction, "choice", {}
            )
        planes, _ = observe_movers(self._observer, game, FIRST)
        views, masks = self._team.views(game, FIRST, planes, self._observer.actions)
        chooses = has_choice(masks)
        place = int(chooses[0, : planes[0, ACTIVE].argmax()].sum())
        return self._values(game, views[chooses], masks[chooses], place)

    def _choose(self, games: Games, rows: EnvIds, env_ids: EnvIds) -> Actions:
        cells, actions = self._follow(games, rows, env_ids, standing := self._orders(env_ids))
        due = np.flatnonzero(cells == EXPIRED)
        for part in np.array_split(due, 1 + len(due) * games._rules.area // _CELLS_AT_ONCE):
            own = rows[part], env_ids[part]
            planes, _ = observe_movers(self._observer, games, own[0])
            views, masks = self._team.views(games, own[0], planes, self._observer.actions)
            orders, chooses = np.zeros(masks.shape[:2], np.int64), has_choice(masks)
            if len(ids := own[1][chooses.nonzero()[0]]):
                logits = self._logits(views[chooses])
                orders[chooses] = self._picked(logits, masks[chooses], self.rngs, ids)
                self.rngs["draws"][own[1]] += 1
                give_orders(games._states, *own, standing, orders, self._team.activations)
                actions[part] = self._follow(games, *own, standing)[1]
        return actions

    def _follow(
        self, games: Games, rows: EnvIds, env_ids: EnvIds, standing: Standing
    ) -> tuple[EnvIds, Actions]:
        cells, actions = np.empty((2, len(rows)), np.int64)
        follow_orders(games._states, rows, env_ids, standing, cells, actions)
        return cells, actions

    def _orders(self, env_ids: EnvIds) -> Standing:
        """With room for every env id, as a `Handle` adds some at any time."""
        kept, area = self._standing, self.games._rules.area
        if kept.orders.shape != (len(self.rngs), 2, area):
            self._standing = Standing.blank(len(self.rngs), area)
            if kept.orders.shape[2] == area:
                for new, old in zip(self._standing, kept, strict=True):
                    new[: len(old)] = old[: len(new)]
        self._standing.terms["left"][env_ids[self.rngs["draws"][env_ids] == 0]] = 0
        return self._standing

    def _input(self) -> str:
        return f"cells' views of radius {self._team.radius}"

    def _refuse_if_another_fits(self, error: AgentError) -> None:
        if self._has_played:
            return
        for team in (Team(radius=radius) for radius in range(MAX_RADIUS + 1)):
            with suppress(AgentError):
                self._called(np.ones((2, team.length), np.float32))
                if team.radius != self._team.radius:
                    raise InputError(
                        f"{self.agent.name} fits radius={team.radius}: {error}"
                    ) from error
                return
