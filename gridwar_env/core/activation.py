"""One activation: hold, merge or fight."""

from gridwar_env.core.combat import Fight, resolve_combat
from gridwar_env.core.front import update_front
from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.state import DIRECTIONS, HOLD, Cells, Header, enemy_of, neighbour
from gridwar_env.core.supply import change_hands


@inlined
def count_retreats(game: Header, cells: Cells, target: int) -> int:
    """How many neighbours of a cell its owner holds."""
    retreats = 0
    for direction in DIRECTIONS:
        retreats += int(cells[neighbour(game, target, direction)].owner == cells[target].owner)
    return retreats


@inlined
def foresee_fight(game: Header, cells: Cells, force: float, target: int) -> Fight:
    return resolve_combat(force, cells[target].units, count_retreats(game, cells, target) > 0)


@inlined
def retreat(game: Header, cells: Cells, target: int, survivors: float) -> None:
    share = survivors / max(count_retreats(game, cells, target), 1)
    for direction in DIRECTIONS:
        refuge = cells[neighbour(game, target, direction)]
        refuge.units += share * (refuge.owner == cells[target].owner)


@inlined
def capture(game: Header, cells: Cells, target: int, survivors: float) -> None:
    change_hands(game, cells, target)
    cells[target].units = survivors
    if game.owned[enemy_of(game.player)] == 0:
        game.over = True
        game.winner = game.player
    elif game.keeps_front:
        update_front(game, cells, target)


@compiled
def attack(game: Header, cells: Cells, target: int, force: float) -> None:
    fight = foresee_fight(game, cells, force, target)
    game.units[game.player] -= force - fight.attackers
    game.units[enemy_of(game.player)] -= cells[target].units - fight.defenders
    if fight.captured:
        retreat(game, cells, target, fight.defenders)
        capture(game, cells, target, fight.attackers)
    else:
        cells[game.active].units += fight.attackers
        cells[target].units = fight.defenders


@inlined
def activate(game: Header, cells: Cells, direction: int, fraction: float) -> None:
    """Carry out the active cell's move, which must stay on the board."""
    source = cells[game.active]
    target = neighbour(game, game.active, direction)
    force = fraction * source.units * (direction != HOLD)  # to hold is to merge nothing
    source.units -= force
    if cells[target].owner == game.player:
        cells[target].units += force
    else:
        attack(game, cells, target, force)
