"""What a position is worth to a side: the yardstick of the shaped reward and of the bots."""

from gridwar_env._jit import compiled, inlined
from gridwar_env.game.activation import foresee_fight
from gridwar_env.game.state import Cells, Header, enemy_of
from gridwar_env.game.supply import change_hands

SUPPLIED_CELL_WORTH = 4.0
CELL_WORTH = 0.5


@inlined
def _land_worth(header: Header, player: int) -> float:
    return SUPPLIED_CELL_WORTH * header.supplied[player] + CELL_WORTH * header.owned[player]


@inlined
def worth(header: Header, player: int) -> float:
    return header.units[player] + _land_worth(header, player)


@inlined
def lead(header: Header, player: int) -> float:
    """From −1 to 1."""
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


@compiled
def attack_gain(header: Header, cells: Cells, force: float, target: int) -> float:
    """How much an attack would add to the attacker's worth less the defender's."""
    fight = foresee_fight(header, cells, force, target)
    gain = (cells[target].units - fight.defenders) - (force - fight.attackers)
    return gain + capture_gain(header, cells, target) if fight.captured else gain
