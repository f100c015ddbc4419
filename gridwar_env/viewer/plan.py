"""Who is to play, as the page has it set. Every request says so, and a change counts at once."""

from typing import Any, NamedTuple

from gridwar_env.checks import InputError, flag, one_of, real_number, shown, whole_number
from gridwar_env.game.games import Batch
from gridwar_env.game.rules import MAX_ROUNDS
from gridwar_env.viewer.lineup import Lineup

SIGHTS = {"human": None, "all": None, "left": 0, "right": 1}
FRONT_DEPTH = 2  # a stack that is more steps than this from the enemy is in the rear


class Plan(NamedTuple):
    agents: tuple[str | None, ...]  # by player, with `None` for a human
    helper: str  # the bot that moves for a human
    helps_in_rear: bool
    helps_in_round: int
    fraction: float  # of a stack, that a human sends
    sight: str  # whose view the page shows under fog

    def seer(self, batch: Batch) -> int | None:
        """The player whose view is shown, or `None` for the whole board."""
        if not batch.rules.fog or batch.games["over"].item():
            return None
        if self.sight != "human":
            return SIGHTS[self.sight]
        mover = batch.games["player"].item()
        return next((seat for seat in (mover, 1 - mover) if self.agents[seat] is None), None)

    def mover(self, batch: Batch) -> str | None:
        """The agent whose move it is in the batch's one game."""
        games = batch.games
        if agent := self.agents[games["player"].item()]:
            return agent
        in_rear = batch.boards["front_distance"][0, games["active"].item()] > FRONT_DEPTH
        helped = self.helps_in_round == games["round_number"].item()
        return self.helper if helped or (in_rear and self.helps_in_rear) else None


def checked_plan(given: Any, lineup: Lineup) -> Plan:
    match given:
        case {"agents": [left, right]}:
            return Plan(
                tuple(None if name is None else lineup.offered(name) for name in (left, right)),
                lineup.offered(given.get("helper", "champion")),
                flag("helps_in_rear", given.get("helps_in_rear", False)),
                whole_number("helps_in_round", given.get("helps_in_round", 0), 0, MAX_ROUNDS),
                real_number("fraction", given.get("fraction", 1), 0, 1, above=True),
                one_of("sight", given.get("sight", "human"), SIGHTS),
            )
    raise InputError(f"a plan names two agents, and {shown(given)} does not")
