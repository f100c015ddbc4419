"""Lanchester's square law, stopped at the fight's first event. A² − k·D² stays constant."""

import math
from typing import NamedTuple

from gridwar_env._jit import inlined, unsigned
from gridwar_env.game.state import Cell, Header
from gridwar_env.game.terrain import FORT_STRENGTH, Terrain, has_kind

TIE_MARGIN = 1e-9  # exact ties are common, and rounding must not decide them


class Defence(NamedTuple):
    """The defenders' advantages, apart from their number."""

    can_retreat: bool
    in_fort: bool


class Fight(NamedTuple):
    captured: bool
    attackers: float  # the survivors of each side
    defenders: float


@inlined
def defence_of(cell: Cell, can_retreat: bool) -> Defence:
    return Defence(can_retreat, has_kind(cell, Terrain.FORT))


@inlined
def _endurance(breaks_at: float) -> float:
    """√(1 − breaks_at²), in per cent, where 0.8 and 0.6 give exactly 60 and 80."""
    return math.sqrt((100 - 100 * breaks_at) * (100 + 100 * breaks_at))


@inlined
def set_odds(header: Header) -> None:
    """Store the attacker-to-defender ratio that ties on a plain, without a retreat and with one."""
    for can_retreat in range(2):
        ratio = _endurance(header.defender_break * can_retreat) / _endurance(header.attacker_break)
        header.odds[can_retreat] = math.sqrt(header.defender_strength) * ratio


@inlined
def force_to_tie(header: Header, defenders: float, defence: Defence) -> float:
    force = header.odds[unsigned(defence.can_retreat)] * defenders
    return math.sqrt(FORT_STRENGTH) * force if defence.in_fort else force


@inlined
def force_to_beat(header: Header, defenders: float, defence: Defence) -> float:
    """An attack captures the cell if it sends more than this."""
    return force_to_tie(header, defenders, defence) * (1 + TIE_MARGIN)


@inlined
def _survivors(force: float, enemy_before: float, enemy_after: float, strength: float) -> float:
    """What is left of `force`. `strength` is an enemy unit's firepower, relative to its own."""
    if enemy_before == enemy_after:
        return force
    spent = strength * (enemy_before * enemy_before - enemy_after * enemy_after)
    return math.sqrt(max(force * force - spent, 0.0))


@inlined
def resolve_combat(header: Header, attackers: float, defenders: float, defence: Defence) -> Fight:
    strength = header.defender_strength * (FORT_STRENGTH if defence.in_fort else 1.0)
    if attackers > force_to_beat(header, defenders, defence):
        retreating = header.defender_break * defenders if defence.can_retreat else 0.0
        return Fight(True, _survivors(attackers, defenders, retreating, strength), retreating)
    returning = header.attacker_break * attackers
    to_the_last = force_to_tie(header, defenders, Defence(False, defence.in_fort))
    if attackers >= to_the_last * (1 - TIE_MARGIN):
        return Fight(False, returning, 0.0)  # a tie with no retreat
    return Fight(False, returning, _survivors(defenders, attackers, returning, 1 / strength))


@inlined
def defenders_met(header: Header, before: float, after: float, defence: Defence) -> float:
    """The defenders of a captured cell, from the attackers' numbers before and after."""
    tie = math.sqrt(max(before * before - after * after, 0.0)) * 100
    return tie / _endurance(header.attacker_break) / force_to_tie(header, 1.0, defence)


@inlined
def attackers_met(header: Header, before: float, after: float, defence: Defence) -> float:
    """The attackers who broke off, from the defenders' numbers before and after."""
    spent = math.sqrt(max(before * before - after * after, 0.0))
    return force_to_tie(header, spent, Defence(False, defence.in_fort))
