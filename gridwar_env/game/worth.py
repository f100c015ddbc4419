"""What a position is worth to a side: the yardstick of the shaped reward and of the bots.

Units count in multiples of the reinforcement, and a supplied cell by what it gains each round.
"""

from gridwar_env._jit import compiled, inlined
from gridwar_env.game.activation import foresee_fight
from gridwar_env.game.combat import Fight
from gridwar_env.game.reinforcement import income
from gridwar_env.game.state import Cells, Header, enemy_of, relative_units
from gridwar_env.game.supply import change_hands

SUPPLIED_CELL_WORTH = 4.0
CELL_WORTH = 0.5


@inlined
def _land_worth(header: Header, player: int) -> float:
    return SUPPLIED_CELL_WORTH * income(header, player) + CELL_WORTH * header.owned[player]


@inlined
def worth(header: Header, player: int) -> float:
    return relative_units(header, header.units[player]) + _land_worth(header, player)


@inlined
def lead(header: Header, player: int) -> float:
    """The player's worth less the enemy's, divided by their sum. From −1 to 1."""
    own, enemy = worth(header, player), worth(header, enemy_of(player))
    return (own - enemy) / (own + enemy)


@inlined
def known_lead(header: Header, player: int) -> float:
    """The lead that observations and rewards use. Under fog it leaves out the units."""
    if not header.fog:
        return lead(header, player)
    own, enemy = _land_worth(header, player), _land_worth(header, enemy_of(player))
    return (own - enemy) / (own + enemy)


@compiled
def capture_gain(header: Header, cells: Cells, target: int) -> float:
    """The land worth that changes sides with a cell, cut and restored supply included.

    It tries the capture on the board itself, and leaves the board as it was.
    """
    defender = cells[target].owner
    attacker = enemy_of(defender)
    before = _land_worth(header, attacker) - _land_worth(header, defender)
    change_hands(header, cells, target)
    after = _land_worth(header, attacker) - _land_worth(header, defender)
    change_hands(header, cells, target)
    return after - before


@inlined
def exchange_gain(header: Header, attackers: float, defenders: float, fight: Fight) -> float:
    """The defender's losses less the attacker's."""
    return relative_units(header, (defenders - fight.defenders) - (attackers - fight.attackers))


@inlined
def fight_gain(
    header: Header, cells: Cells, target: int, force: float, defenders: float, fight: Fight
) -> float:
    """How much a fight would add to the attacker's worth less the defender's."""
    gain = exchange_gain(header, force, defenders, fight)
    return gain + capture_gain(header, cells, target) if fight.captured else gain


@compiled
def attack_gain(header: Header, cells: Cells, force: float, target: int) -> float:
    fight = foresee_fight(header, cells, force, target)
    return fight_gain(header, cells, target, force, cells[target].units, fight)
