"""What each move would do, for a human to see before making one."""

from typing import Any

from gridwar_env._jit import kernel
from gridwar_env.game.activation import activate, foresee_fight
from gridwar_env.game.game import Direction, Game
from gridwar_env.game.state import Records, enemy_of, neighbour


@kernel
def _activate(games: Records, boards: Records, direction: int, fraction: float) -> None:
    activate(games[0], boards[0], direction, fraction)


def preview(game: Game, direction: Direction, fraction: float) -> dict[str, Any]:
    after, enemy = game._batch.extract(0), enemy_of(game.player)
    header, cells = after.games[0], after.boards[0]
    target = int(neighbour(header, header.active, direction))
    force, defenders = fraction * float(cells[header.active].units), float(cells[target].units)
    if cells[target].owner != enemy:
        _activate(after.games, after.boards, int(direction), fraction)
        return {"kind": "merge" if direction else "hold", "stack": float(cells[target].units)}
    fight = foresee_fight(header, cells, force, target)
    supplied = int(header.supplied[enemy]) - int(cells[target].supplied and fight.captured)
    _activate(after.games, after.boards, int(direction), fraction)
    return {
        "kind": "capture" if fight.captured else "repulse",
        "before": [force, defenders],
        "after": [float(fight.attackers), float(fight.defenders)],
        "cuts_off": supplied - int(header.supplied[enemy]),
        "wins": bool(header.over),
    }
