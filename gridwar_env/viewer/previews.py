"""What each move would do, for a human to see before making one."""

from typing import Any

from gridwar_env.game.activation import foresee_fight, merged
from gridwar_env.game.fog import is_visible
from gridwar_env.game.game import Game
from gridwar_env.game.games import cells_of, headers_of
from gridwar_env.game.grid import neighbour
from gridwar_env.game.moves import Direction
from gridwar_env.game.state import enemy_of


def preview(game: Game, direction: Direction, fraction: float) -> dict[str, Any]:
    header, cells, enemy = headers_of(game)[0], cells_of(game)[0], enemy_of(game.player)
    target = int(neighbour(header, header.active, direction))
    force, defenders = fraction * float(cells[header.active].units), float(cells[target].units)
    if cells[target].owner != enemy:
        stack = float(merged(header, cells, target, force))
        return {"kind": "merge" if direction else "hold", "stack": stack}
    if not is_visible(header, cells[target], game.player):
        return {"kind": "unseen", "stack": force}
    fight = foresee_fight(header, cells, force, target)
    (after := game.copy()).move(direction, fraction, advance=False)
    return {
        "kind": "capture" if fight.captured else "repulse",
        "before": [force, defenders],
        "after": [float(fight.attackers), float(fight.defenders)],
        "cuts_off": int((game.supplied & ~after.supplied & (after.owner == enemy)).sum()),
        "wins": not (after.owner == enemy).any(),
    }
