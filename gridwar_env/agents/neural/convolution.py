"""The convolutional part of an exported policy, without torch."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gridwar_env.agents.neural.dense import Array, Dense, run
from gridwar_env.encoding.planes import ACTIVE

SIDE = 3  # of a filter
_CELLS_AT_ONCE = 2**12  # bounds the memory of the patches


def board_features(filters: Sequence[Dense], boards: Array) -> Array:
    """The last layer's channels at the active cell, and then their mean over the board."""
    games_at_once = max(1, _CELLS_AT_ONCE // (boards.shape[-2] * boards.shape[-1]))
    parts = np.split(boards, range(games_at_once, len(boards), games_at_once))
    return np.concatenate([_features(filters, part) for part in parts])


def _features(filters: Sequence[Dense], boards: Array) -> Array:
    values = boards.transpose(0, 2, 3, 1)
    for number, layer in enumerate(filters):
        padded = np.pad(values, ((0, 0), (1, 1), (1, 1), (0, 0)))
        patches = sliding_window_view(padded, (SIDE, SIDE), axis=(1, 2)).transpose(0, 1, 2, 4, 5, 3)
        sums = run(layer, patches.reshape(-1, layer.widths[0]))
        outputs = np.maximum(sums, 0).reshape(*values.shape[:3], -1)
        values = values + outputs if number and outputs.shape == values.shape else outputs
    values = values.reshape(len(boards), -1, values.shape[-1])
    active = boards[:, ACTIVE].reshape(len(boards), -1).argmax(axis=1)
    return np.hstack([values[np.arange(len(boards)), active], values.mean(axis=1)])
