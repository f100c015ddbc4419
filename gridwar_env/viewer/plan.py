"""Who is to play, as the page has it set. Every request says so, and a change counts at once."""

from typing import Any, NamedTuple

from gridwar_env.checks import InputError, flag, real_number, shown, whole_number
from gridwar_env.core.batch import MAX_ROUNDS, Batch
from gridwar_env.viewer.lineup import Lineup

FRONT_DEPTH = 2  # a stack that is more steps than this from the enemy is in the rear


class Plan(NamedTuple):
    agents: tuple[str | None, ...]  # by player, with `None` for a human
    helper: str  # the bot that moves for a human
    helps_in_rear: bool
    helps_in_round: int
    fraction: float  # of a stack, that a human sends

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
            )
    raise InputError(f"a plan names two agents, and {shown(given)} does not")
