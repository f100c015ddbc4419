"""The kinds of observation. Each is one record, which holds all that others ask of it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from gridwar_env._jit import inlined
from gridwar_env.encoding import event_planes, local, local_v1, planes
from gridwar_env.game.state import Cells, Header


class Kind(NamedTuple):
    write: Callable[..., None]  # in a kernel: (header, cells, player, the flat observation)
    bounds: Callable[[tuple[int, int]], Any]  # the lowest and the highest values, on a board
    is_whole_board: bool
    on_terrain: str | None = None  # if it cannot show terrain: the kind that adds terrain to it
    needs_fog: bool = False

    @property
    def shows_terrain(self) -> bool:
        return self.on_terrain is None


DEFAULT = "planes"
KINDS = {
    "planes": Kind(planes.write, planes.bounds, True),
    "events": Kind(event_planes.write, event_planes.bounds, True, needs_fog=True),
    "board": Kind(
        planes.write_board, partial(planes.bounds, planes=planes.BOARD_PLANES), True, "planes"
    ),
    "local-v1": Kind(local_v1.write, local_v1.bounds, False),
    "local": Kind(local.write, local.bounds, False, "local-v1"),
}


@inlined
def _write_nothing(header: Header, cells: Cells, player: int, observation: Any) -> None:
    pass


# For masks alone, and for an `Encoder`, which makes its observations outside the kernels.
NOTHING = Kind(_write_nothing, lambda shape: np.zeros((2, 0), np.float32), True)


def kind_of(observation: Any) -> Kind:
    return KINDS.get(observation, NOTHING)


def shapes_on(board: tuple[int, int]) -> dict[str, tuple[int, ...]]:
    return {name: kind.bounds(board)[0].shape for name, kind in KINDS.items()}
