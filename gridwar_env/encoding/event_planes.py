"""The "events" observation: "planes", and then what the player witnessed since its last step."""

from gridwar_env._jit import inlined, signed, unsigned
from gridwar_env.encoding import planes
from gridwar_env.encoding.planes import Planes, place_of
from gridwar_env.encoding.scales import BOUND, scaled_units, squashed, units_scale
from gridwar_env.game.memory import count_events, event_at, memory_of
from gridwar_env.game.state import NOWHERE, Cells, Header

TURN, SKIPPED, ATTACKER, TARGET, FELL, BEFORE, AFTER, PLANES = range(
    planes.PLANES, planes.PLANES + 8
)


def bounds(shape: tuple[int, int]) -> tuple[Planes, Planes]:
    low, high = planes.bounds(shape, PLANES)
    high[[BEFORE, AFTER]] = BOUND
    return low, high


@inlined
def write(header: Header, cells: Cells, player: int, out: Planes) -> None:
    """If a cell has several events, the later ones overwrite its numbers."""
    planes.write(header, cells, player, out)
    for place in range(TURN * signed(header.rows) * header.cols, len(out)):
        out[unsigned(place)] = 0.0
    if not header.has_memory:
        return
    (mind, board), scale = memory_of(header, cells, player), units_scale(header)
    count = count_events(mind)
    for number in range(count):
        event = event_at(mind, board, number)
        out[place_of(header, player, TURN, event.cell)] = (number + 1) / count
        out[place_of(header, player, SKIPPED, event.cell)] = event.skipped
        if event.target != NOWHERE:
            out[place_of(header, player, ATTACKER, event.cell)] = 1.0
            out[place_of(header, player, TARGET, event.target)] = 1.0
            out[place_of(header, player, FELL, event.target)] = event.captured
            theirs = event.target if event.player == player else event.cell
            for plane, force in ((BEFORE, event.before), (AFTER, event.after)):
                out[place_of(header, player, plane, theirs)] = squashed(scaled_units(force, scale))
