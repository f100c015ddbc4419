"""A value network as the policy file holds it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.agents.neural.dense import Array
from gridwar_env.agents.value.network import Network, Weights, checked_width, expand, shapes_of
from gridwar_env.checks import InputError, real_number

NETWORK = "value"  # its kind, in the file's metadata
MAX_WEIGHT = 1e4  # so that no score overflows


@dataclass(frozen=True)
class ValueData(OwnsArrays):
    weights: Weights
    training: dict[str, Any] = field(default_factory=dict)  # provenance, for people to read

    @cached_property
    def expanded(self) -> Network:
        return expand(self.weights)

    def arrays(self) -> dict[str, Array]:
        return self.weights._asdict()


def checked_weights(arrays: dict[str, Array]) -> Weights:
    if set(arrays) != set(Weights._fields):
        raise InputError(
            f"a value network has the arrays {', '.join(Weights._fields)}, and no others"
        )
    width = checked_width("its width", arrays["first"].shape[-1] if arrays["first"].ndim else 0)
    for name, shape in shapes_of(width).items():
        if arrays[name].shape != shape:
            raise InputError(f"its array {name} has the shape {arrays[name].shape}, not {shape}")
        real_number(f"the largest weight in {name}", np.abs(arrays[name]).max(), 0, MAX_WEIGHT)
    return Weights(**{name: np.array(array, np.float32) for name, array in arrays.items()})
