"""What a position is worth to a side: the yardstick of the shaped reward and of the bots."""

from gridwar_env.core.activation import foresee_fight
from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.state import Cells, Header, enemy_of
from gridwar_env.core.supply import change_hands

SUPPLIED_CELL_WORTH = 4.0
CELL_WORTH = 0.5


@inlined
def _land_worth(game: Header, player: int) -> float:
    return SUPPLIED_CELL_WORTH * game.supplied[player] + CELL_WORTH * game.owned[player]


@inlined
def worth(game: Header, player: int) -> float:
    return game.units[player] + _land_worth(game, player)


@inlined
def lead(game: Header, player: int) -> float:
    """From −1 to 1."""
    own, enemy = worth(game, player), worth(game, enemy_of(player))
    return (own - enemy) / (own + enemy)


@inlined
def known_lead(game: Header, player: int) -> float:
    """The lead that observations and rewards use. Under fog it leaves out the units."""
    if not game.fog:
        return lead(game, player)
    own, enemy = _land_worth(game, player), _land_worth(game, enemy_of(player))
    return (own - enemy) / (own + enemy)


@compiled
def capture_gain(game: Header, cells: Cells, target: int) -> float:
    """The land worth that changes sides with a cell, cut and restored supply included.

    It tries the capture on the board itself, and leaves the board as it was.
    """
    defender = cells[target].owner
    attacker = enemy_of(defender)
    before = _land_worth(game, attacker) - _land_worth(game, defender)
    change_hands(game, cells, target)
    after = _land_worth(game, attacker) - _land_worth(game, defender)
    change_hands(game, cells, target)
    return after - before


@compiled
def attack_gain(game: Header, cells: Cells, force: float, target: int) -> float:
    """How much an attack would add to the attacker's worth less the defender's."""
    fight = foresee_fight(game, cells, force, target)
    gain = (cells[target].units - fight.defenders) - (force - fight.attackers)
    return gain + capture_gain(game, cells, target) if fight.captured else gain
