"""A value network as an agent. It needs no torch."""

from dataclasses import dataclass
from types import ModuleType
from typing import Annotated, Any

import numpy as np

from gridwar_env._jit import kernel, signed
from gridwar_env.agents.compiled import Choose, Options, Values
from gridwar_env.agents.search.budget import MAX_WORLDS
from gridwar_env.agents.value import search
from gridwar_env.agents.value.afterstates import (
    WHOLE_BOARD,
    find_gains,
    scale_units,
    score,
    score_weight,
    stretched_lead,
    value_of,
)
from gridwar_env.agents.value.network import TOPIC
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.checks import whole_number
from gridwar_env.game.actions import decode
from gridwar_env.game.games import Games
from gridwar_env.game.moves import DIRECTIONS, HOLD
from gridwar_env.game.rounds import play
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import BOTH, NOBODY, States, is_to_move, unpack


@dataclass(frozen=True)
class ValueOptions(Options):
    topic = TOPIC
    data: ValueData
    worlds: Annotated[int, whole_number, 0, MAX_WORLDS] = 0

    @property
    def searches(self) -> bool:
        return self.worlds > 0

    def workspace(self, size: Size) -> search.Workspace:
        return search.workspace(self.data, Rules(size=size), self.worlds)

    def choose(self, module: ModuleType) -> Choose:
        return search.choose_by_search if self.searches else search.choose

    def values(self, workspace: Any) -> list[float]:
        """Each direction has the gain of its best fraction."""
        gains = workspace.gains - workspace.gains[HOLD]
        return [0.0, *gains[1:].reshape(-1, len(DIRECTIONS)).max(axis=0).tolist()]


def _find_values(states: States, workspace: search.Workspace, values: Values) -> None:
    for env_id in range(len(states)):
        header, cells = unpack(states, env_id)
        scale_units(header, workspace.tools.scale)
        if is_to_move(header, BOTH):
            best = find_gains(header, cells, workspace.tools, workspace.gains)
            direction, fraction = decode(0, best, workspace.tools.fractions)
            play(header, cells, direction, fraction, False)
        if header.over:
            values[env_id] = 0 if header.winner == NOBODY else 1 - 2 * header.winner
        else:
            total = score(header, cells, workspace.tools, signed(header.active), WHOLE_BOARD)
            values[env_id] = value_of(stretched_lead(header), score_weight(header), total)


_find_values = kernel(_find_values, TOPIC)


def values_of(data: ValueData, games: Games) -> Values:
    states, values = games._states.copy(), np.empty(len(games._states))
    _find_values(states, search.workspace(data, games._rules, 0), values)
    return values
