"""Unpickling for objects whose arrays go into kernels."""

from typing import Any

import numpy as np


class OwnsArrays:
    """Copies its arrays when it is unpickled.

    Ray, for one, hands them back shared and read-only, and a kernel would write to them anyway.
    """

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update({name: _owned(value) for name, value in state.items()})


def _owned(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return value.copy()
    if isinstance(value, tuple):
        return tuple.__new__(type(value), map(_owned, value))
    return value
