"""What the players remember at a replay's start, as JSON values."""

from typing import Any

import numpy as np

from gridwar_env.checks import InputError, flag, listed, real_number, shown, whole_number
from gridwar_env.game.events import Event, events_of, listed_events, rings_of
from gridwar_env.game.game import Game
from gridwar_env.game.games import belief_held_by, believed_units, headers_of, minds_of, visible_to
from gridwar_env.game.grid import index_of
from gridwar_env.game.position import check_stacks, checked_cell, numbers_in
from gridwar_env.game.state import NOWHERE

_LARGEST = float(np.finfo(np.float32).max)


def memories_in(game: Game) -> list[dict[str, Any]] | None:
    if not game.fog:
        return None
    return [
        {
            "belief": belief_held_by(game, player)[0].tolist(),
            "enemy_units": minds_of(game)["units"][0, player, 1 - player].item(),
            "events": listed_events(events_of(game, player)),
        }
        for player in (0, 1)
    ]


def restore_memories(game: Game, memories: Any) -> None:
    """The inverse of `memories_in`. It checks them."""
    if not (game.fog and isinstance(memories, list) and len(memories) == 2):
        raise InputError(
            f"only a game under fog has memories, one for each player: {shown(memories)}"
        )
    for player, memory in enumerate(memories):
        match memory:
            case {"belief": belief, "enemy_units": total, "events": list(events)}:
                _restore(game, player, numbers_in("belief", belief), total, events)
            case _:
                raise InputError(
                    f"a memory has belief, enemy_units and events, not {shown(memory)}"
                )


def _restore(game: Game, player: int, belief: Any, total: Any, events: list[Any]) -> None:
    if belief.shape != game.shape:
        raise InputError(f"a belief must have the shape {game.shape}, not {belief.shape}")
    check_stacks(belief, game.owner >= 0)
    believed_units(game)[0, player] = np.where(visible_to(game, player)[0], game.units, belief)
    minds, ring = minds_of(game), rings_of(game)[0, player]
    minds["units"][0, player, 1 - player] = real_number("enemy_units", total, -_LARGEST, _LARGEST)
    minds["event_count"][0, player] = whole_number(
        "the number of events", len(events), 0, len(ring)
    )

    def index(cell: object) -> int:
        return index_of(headers_of(game)[0], *checked_cell("an event's cell", cell, game.shape))

    for turn, given in zip(ring, events, strict=False):
        count = len(Event._fields)
        event = Event(*listed("an event", given, count, count, lambda _, each: each))
        turn.cell, turn.player = index(event.cell), whole_number("player", event.player, 0, 1)
        turn.target = NOWHERE if event.target is None else index(event.target)
        turn.skipped = flag("skipped", event.skipped)
        turn.captured = flag("captured", event.captured)
        turn.before, turn.after = (real_number("a force", each, 0, _LARGEST) for each in event[-2:])
