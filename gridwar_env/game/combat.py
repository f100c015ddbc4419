"""Lanchester's square law with equal effectiveness, stopped at the fight's first event."""

import math
from typing import NamedTuple

from gridwar_env._jit import inlined

ATTACKER_BREAKS_AT = 0.8
DEFENDER_BREAKS_AT = 0.6
ODDS_TO_FORCE_RETREAT = 4 / 3
ODDS_TO_ELIMINATE = 5 / 3
TIE_MARGIN = 1e-9  # exact ties are common, and rounding must not decide them


class Fight(NamedTuple):
    captured: bool
    attackers: float  # the survivors of each side
    defenders: float


@inlined
def force_to_beat(defenders: float, can_retreat: bool) -> float:
    """An attack captures the cell if it sends more than this."""
    odds = ODDS_TO_FORCE_RETREAT if can_retreat else ODDS_TO_ELIMINATE
    return odds * defenders * (1 + TIE_MARGIN)


@inlined
def _survivors(force: float, enemy_before: float, enemy_after: float) -> float:
    """A² − D² is constant through a fight."""
    if enemy_before == enemy_after:
        return force
    return math.sqrt(force * force - (enemy_before * enemy_before - enemy_after * enemy_after))


@inlined
def resolve_combat(attackers: float, defenders: float, can_retreat: bool) -> Fight:
    if attackers > force_to_beat(defenders, can_retreat):
        retreating = DEFENDER_BREAKS_AT * defenders if can_retreat else 0.0
        return Fight(True, _survivors(attackers, defenders, retreating), retreating)
    returning = ATTACKER_BREAKS_AT * attackers
    if attackers >= ODDS_TO_ELIMINATE * defenders * (1 - TIE_MARGIN):
        return Fight(False, returning, 0.0)  # a tie with no retreat
    return Fight(False, returning, _survivors(defenders, attackers, returning))
