"""The cells round the active one. Bots look no further, however large the board."""

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import compiled
from gridwar_env.game.state import Header, col_of, index_of, row_of

Indices = NDArray[np.intp]


def room_for_area(radius: int) -> Indices:
    return np.zeros(2 * radius * (radius + 1) + 1, np.intp)


@compiled
def list_area(header: Header, radius: int, area: Indices) -> int:
    """Write the cells within `radius` steps of the active one into `area`, and count them."""
    centre_row, centre_col = row_of(header, header.active), col_of(header, header.active)
    count = 0
    for row in range(max(centre_row - radius, 0), min(centre_row + radius + 1, header.width)):
        span = radius - abs(row - centre_row)
        for col in range(max(centre_col - span, 0), min(centre_col + span + 1, header.width)):
            area[count] = index_of(header, row, col)
            count += 1
    return count
