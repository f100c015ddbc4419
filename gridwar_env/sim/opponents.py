"""Who plays against the learner in each game of a batch."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.agents.agent import Agent, Player, agent_seeds
from gridwar_env.agents.load import AgentLike, agent_name, load_opponent
from gridwar_env.agents.neural.logits import ActionFunction, check_fit
from gridwar_env.checks import InputError, real_number
from gridwar_env.encoding.observations import Observer
from gridwar_env.game.actions import Fractions
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.state import NOBODY, EnvIds, Seats
from gridwar_env.game.streams import MIX, Seeds, derive_seeds, uniform

MAX_MIX = 256
MAX_WEIGHT = 1e12

Single = AgentLike | ActionFunction
Opponent = Single | Mapping[Any, float] | list[Single]


class Opponents(OwnsArrays):
    """Each game's opponent. It plays to the game's end, so a change waits for the next game."""

    def __init__(self, games: GameBatch, seeing: Observer, shares: Fractions, strict: bool) -> None:
        """`seeing`, `shares` and `strict` are the env's, and apply to a function opponent too."""
        self._games, self._encoding = games, (seeing, shares, strict)
        self._players: dict[Agent, Player] = {}
        self._mix: list[Player] = []
        self._seats: dict[Player, Seats] = {}  # NOBODY in the games that it does not play
        self.names: NDArray[np.object_] = np.full(len(games), None)
        self.indices = np.zeros(len(games), np.int64)  # each opponent's index in its mix

    def __setstate__(self, state: dict[str, Any]) -> None:
        seats = {player: own.copy() for player, own in state["_seats"].items()}
        super().__setstate__(state | {"_seats": seats})

    def change(self, opponent: Opponent, levels: GameBatch | None = None) -> None:
        """Set the mix. An `Agent` that is playing keeps its player, so its games stay batched."""
        mix = _as_mix(opponent)
        agents = [load_opponent(single, *self._encoding) for single, _ in mix]
        for agent in agents if levels else ():
            check_fit(agent, levels)
        players = {agent: self._players.get(agent) or agent.player(self._games) for agent in agents}
        playing = {agent: own for agent, own in self._players.items() if own in self._seats}
        self._players, self._mix = playing | players, [players[agent] for agent in agents]
        totals = np.cumsum([weight for _, weight in mix])
        self._thresholds = totals / totals[-1]

    def refuse_unfit(self, levels: GameBatch) -> None:
        for player in self._mix:
            check_fit(player.agent, levels)

    def follow_rules(self) -> None:
        """Call it after the games' rules have changed."""
        for player in self._players.values():
            player.sit(self._games)

    def take_seats(self, env_ids: EnvIds, game_seeds: Seeds, seats: Seats) -> None:
        for own in self._seats.values():
            own[env_ids] = NOBODY
        self._seats = {player: own for player, own in self._seats.items() if own.max() != NOBODY}
        if len(self._mix) == 1:
            self._seat(0, env_ids, game_seeds, seats)
            return
        chances = uniform(derive_seeds(game_seeds, MIX))  # type: ignore[arg-type]
        drawn = np.searchsorted(self._thresholds, chances, side="right")
        for number in np.unique(drawn):
            own = drawn == number
            self._seat(number, env_ids[own], game_seeds[own], seats[own])

    def play_turns(self) -> None:
        for player, seats in self._seats.items():
            player.play_turns(seats)

    def _seat(self, index: int, env_ids: EnvIds, game_seeds: Seeds, seats: Seats) -> None:
        if (player := self._mix[index]) not in self._seats:
            self._seats[player] = np.full(len(self._games), NOBODY, np.int8)
        self._seats[player][env_ids] = seats
        player.reset(env_ids, agent_seeds(game_seeds, seats))
        self.names[env_ids], self.indices[env_ids] = player.agent.name, index


def _as_mix(opponent: Opponent) -> list[tuple[Single, float]]:
    if isinstance(opponent, Mapping):
        mix = [
            (single, real_number(f"the weight of {agent_name(single)}", weight, 0, MAX_WEIGHT))
            for single, weight in opponent.items()
        ]
    else:
        singles = opponent if isinstance(opponent, list) else [opponent]
        mix = [(single, 1.0) for single in singles]
    if len(mix) > MAX_MIX:
        raise InputError(f"a mix has at most {MAX_MIX} opponents, not {len(mix)}")
    if not any(weight for _, weight in mix):
        raise InputError("a mix needs an opponent with a weight above 0")
    return mix
