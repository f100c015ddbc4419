"""One activation: hold, merge or fight."""

from gridwar_env._jit import compiled, inlined
from gridwar_env.game.combat import Defence, Fight, defence_of, force_to_beat, resolve_combat
from gridwar_env.game.front import update_front
from gridwar_env.game.grid import neighbour
from gridwar_env.game.moves import DIRECTIONS, HOLD
from gridwar_env.game.state import Cells, Header, enemy_of
from gridwar_env.game.supply import change_hands


@inlined
def count_retreats(header: Header, cells: Cells, target: int) -> int:
    """The number of a cell's neighbours that have the same owner."""
    retreats = 0
    for direction in DIRECTIONS:
        retreats += int(cells[neighbour(header, target, direction)].owner == cells[target].owner)
    return retreats


@inlined
def defence_at(header: Header, cells: Cells, target: int) -> Defence:
    return defence_of(cells[target], count_retreats(header, cells, target) > 0)


@inlined
def force_to_take(header: Header, cells: Cells, target: int) -> float:
    return force_to_beat(header, cells[target].units, defence_at(header, cells, target))


@inlined
def foresee_fight(header: Header, cells: Cells, force: float, target: int) -> Fight:
    return resolve_combat(header, force, cells[target].units, defence_at(header, cells, target))


@inlined
def retreat(header: Header, cells: Cells, target: int, survivors: float) -> None:
    share = survivors / max(count_retreats(header, cells, target), 1)
    for direction in DIRECTIONS:
        refuge = cells[neighbour(header, target, direction)]
        refuge.units += share * (refuge.owner == cells[target].owner)


@inlined
def capture(header: Header, cells: Cells, target: int, survivors: float) -> None:
    change_hands(header, cells, target)
    cells[target].units = survivors
    if header.owned[enemy_of(header.player)] == 0:
        header.over = True
        header.winner = header.player
    else:
        update_front(header, cells, target)


@inlined
def settle(header: Header, cells: Cells, target: int, force: float, fight: Fight) -> None:
    """Put a fight's survivors on the board. `force` has already left the active cell."""
    header.units[header.player] -= force - fight.attackers
    header.units[enemy_of(header.player)] -= cells[target].units - fight.defenders
    if fight.captured:
        retreat(header, cells, target, fight.defenders)
        capture(header, cells, target, fight.attackers)
    else:
        cells[header.active].units += fight.attackers
        cells[target].units = fight.defenders


@compiled
def attack(header: Header, cells: Cells, target: int, force: float) -> None:
    settle(header, cells, target, force, foresee_fight(header, cells, force, target))


@inlined
def merged(header: Header, cells: Cells, target: int, force: float) -> float:
    """The stack of an own cell, once `force` has come from the active cell. A hold adds nothing."""
    return cells[target].units + force * (target != header.active)


@inlined
def carry_out(header: Header, cells: Cells, direction: int, fraction: float) -> None:
    """Carry out the active cell's move, which must be legal."""
    source = cells[header.active]
    target = neighbour(header, header.active, direction)
    force = fraction * source.units * (direction != HOLD)  # a hold merges 0 units
    source.units -= force
    if cells[target].owner == header.player:
        cells[target].units = merged(header, cells, target, force)
    else:
        attack(header, cells, target, force)
