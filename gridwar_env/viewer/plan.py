"""The page's choice of players. Every request carries it, so that a change applies at once."""

from typing import Annotated, Any, NamedTuple

from gridwar_env.checks import InputError, listed, one_of, positive_number, shown, whole_number
from gridwar_env.game.game import Game
from gridwar_env.game.games import grids_of
from gridwar_env.game.rules import MAX_ROUNDS
from gridwar_env.options import Flag, checked_fields
from gridwar_env.viewer.lineup import Lineup

SIGHTS = {"human": None, "all": None, "left": 0, "right": 1}
NOT_ON_OFFER = ""  # in a replay, the side stays with whoever played it
_DEFAULTS = {"helps_in_rear": False, "helps_in_round": [0, 0], "fraction": 1, "sight": "human"}
FRONT_DEPTH = 2  # a stack that is more steps than this from the enemy is in the rear


class Plan(NamedTuple):
    agents: tuple[str | None, ...]  # by player, with `None` for a human
    helper: str  # the bot that moves for a human
    helps_in_rear: Flag
    helps_in_round: Annotated[
        tuple[int, int], listed, 2, 2, whole_number, 0, MAX_ROUNDS
    ]  # by player
    fraction: Annotated[float, positive_number, 1]  # the share of a stack that a human sends
    sight: Annotated[str, one_of, tuple(SIGHTS)]  # whose view the page shows under fog

    def seer(self, game: Game) -> int | None:
        """The player whose view is shown, or `None` for the whole board."""
        if not game.fog or game.over:
            return None
        if self.sight != "human":
            return SIGHTS[self.sight]
        return next((s for s in (game.player, 1 - game.player) if self.agents[s] is None), None)

    def mover(self, game: Game) -> str | None:
        """The agent that makes the next move, or `None` if a human does."""
        if agent := self.agents[game.player]:
            return agent
        in_rear = grids_of(game, "front_distance")[0][game.active] > FRONT_DEPTH
        is_finished = self.helps_in_round[game.player] == game.round
        return self.helper if is_finished or (in_rear and self.helps_in_rear) else None


def checked_plan(given: Any, lineup: Lineup) -> Plan:
    match given:
        case {"agents": [left, right]}:
            agents = tuple(
                name if name in (None, NOT_ON_OFFER) else lineup.offered(name)
                for name in (left, right)
            )
            helper = lineup.offered(given.get("helper", "champion-v2"))
            return Plan(agents, helper, **checked_fields(Plan, _DEFAULTS | given))
    raise InputError(f"a plan names two agents, and {shown(given)} does not")
