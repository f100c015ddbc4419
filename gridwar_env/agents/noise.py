"""The option `epsilon`: a share of an agent's moves are random legal ones."""

import dataclasses
from functools import partial

from gridwar_env._jit import Records, kernel
from gridwar_env.agents.agent import FIRST, ActionValues, Agent
from gridwar_env.agents.python import PythonPlayer
from gridwar_env.agents.rng import draw
from gridwar_env.agents.spec import format_spec, parse_spec
from gridwar_env.checks import InputError, real_number
from gridwar_env.game.actions import Actions, Fractions, is_masked
from gridwar_env.game.game import Game
from gridwar_env.game.games import Games
from gridwar_env.game.state import BOTH, EnvIds, States, is_to_move, unpack
from gridwar_env.game.streams import below, uniform
from gridwar_env.parallel.stopwatch import Stopwatch

EPSILON = "epsilon"


def noisy(agent: Agent, epsilon: object) -> Agent:
    if not (share := real_number(EPSILON, epsilon, 0, 1)):
        return agent
    target, options = parse_spec(agent.version)
    version = format_spec(target, options | {EPSILON: share})
    return dataclasses.replace(
        agent, version=version, make_player=partial(NoisyPlayer, agent, share)
    )


def only_network(agent: Agent) -> Agent:
    """The agent, for a caller that takes its network and not its moves."""
    if EPSILON in parse_spec(agent.version).options:
        raise InputError(f"{EPSILON} does nothing in {agent.name}, as only its network is used")
    return agent


@kernel
def _disturb(
    states: States, env_ids: EnvIds, rngs: Records, share: float, fractions: Fractions, out: Actions
) -> None:
    for place, env_id in enumerate(env_ids):
        (header, cells), rng = unpack(states, place), rngs[env_id]
        is_due = is_to_move(header, BOTH) and uniform(draw(rng)) < share
        while is_due:
            out[place] = below(draw(rng), 1 + 4 * len(fractions))
            is_due = is_masked(header, cells, out[place], fractions)


class NoisyPlayer(PythonPlayer):
    """The plain agent decides every move, and draws from the same generators."""

    def __init__(
        self, plain: Agent, share: float, agent: Agent, games: Games, watch: Stopwatch | None
    ) -> None:
        self._plain, self._share = plain.player(games, watch), share
        super().__init__(agent, games, watch)

    def warm_up(self) -> None:
        self.actions(self.games, FIRST)  # `reset` undoes its draws

    def action_values(self, game: Game) -> ActionValues | None:
        rngs, self.rngs = self.rngs, self.rngs[:1].copy()
        try:
            self._plain.rngs = self.rngs
            values = self._plain.action_values(game)
            return values and values._replace(choice=self.move(game).direction)
        finally:
            self.rngs = rngs

    def sit(self, games: Games) -> None:
        super().sit(games)
        self._plain.sit(games)

    def _choose(self, games: Games, rows: EnvIds, env_ids: EnvIds) -> Actions:
        own, self._plain.rngs = games._holding(games._states[rows], games._rules), self.rngs
        actions = self._plain.actions(own, env_ids)
        _disturb(own._states, env_ids, self.rngs, self._share, self._shares, actions)
        return actions
