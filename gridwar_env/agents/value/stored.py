"""A value agent as the policy file holds it: a network for each width of board that it learned."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.agents.neural.dense import Array
from gridwar_env.agents.value.network import Network, Weights, checked_width, expand, shapes_of
from gridwar_env.checks import InputError, listed, real_number, whole_number
from gridwar_env.game.actions import WHOLE_STACKS, checked_fractions
from gridwar_env.game.rules import DEFAULT_SIZE
from gridwar_env.game.state import MAX_SIZE, MIN_SIZE

NETWORK = "value"  # its kind, in the file's metadata
MAX_WEIGHT = 1e4  # so that no score overflows
MAX_EXPERTS = 32


@dataclass(frozen=True)
class ValueData(OwnsArrays):
    experts: tuple[Weights, ...]
    columns: tuple[int, ...]  # of the boards that each expert was trained on
    fractions: tuple[float, ...]
    training: dict[str, Any] = field(default_factory=dict)  # provenance, for people to read

    def weights_for(self, cols: int) -> Weights:
        return self.experts[expert_for(self.columns, cols)]

    def network_for(self, cols: int) -> Network:
        if (expert := expert_for(self.columns, cols)) not in self._networks:
            self._networks[expert] = expand(self.experts[expert])
        return self._networks[expert]

    @cached_property
    def _networks(self) -> dict[int, Network]:
        return {}

    def with_arrays(self, arrays: dict[str, Array]) -> "ValueData":
        """An agent of the same kind with these arrays: the inverse of `arrays()`."""
        return replace(self, experts=_experts(arrays, len(self.experts)))

    def arrays(self) -> dict[str, Array]:
        return {
            prefix_of(expert) + name: array
            for expert, weights in enumerate(self.experts)
            for name, array in weights._asdict().items()
        }


def expert_for(columns: tuple[int, ...], cols: int) -> int:
    """The expert whose boards are nearest in width, as a ratio. A tie goes to the wider."""
    ranks = [(max(own, cols) / min(own, cols), -own) for own in columns]
    return ranks.index(min(ranks))


def prefix_of(expert: int) -> str:
    """What the names of an expert's arrays begin with, in a policy file and in a checkpoint."""
    return f"{expert}/" if expert else ""


def checked_value(metadata: dict[str, Any], arrays: dict[str, Array]) -> ValueData:
    if metadata["version"] < 5:
        metadata = metadata | {"columns": [DEFAULT_SIZE], "fractions": WHOLE_STACKS}
    given = metadata.get("columns")
    columns = listed("columns", given, 1, MAX_EXPERTS, whole_number, MIN_SIZE, MAX_SIZE)
    fractions = checked_fractions(metadata.get("fractions"))
    return ValueData(
        _experts(arrays, len(columns)), columns, fractions, metadata.get("training", {})
    )


def _experts(arrays: dict[str, Array], count: int) -> tuple[Weights, ...]:
    names = [[prefix_of(k) + name for name in Weights._fields] for k in range(count)]
    if set(arrays) != {name for own in names for name in own}:
        raise InputError(
            f"a value network has the arrays {', '.join(Weights._fields)} for each of its "
            "columns, and no others"
        )
    return tuple(checked_weights(Weights(*map(arrays.__getitem__, own))) for own in names)


def checked_weights(weights: Weights) -> Weights:
    width = checked_width("its width", weights.first.shape[-1] if weights.first.ndim else 0)
    for array, (name, shape) in zip(weights, shapes_of(width).items(), strict=True):
        if array.shape != shape:
            raise InputError(f"its array {name} has the shape {array.shape}, not {shape}")
        real_number(f"the largest weight in {name}", np.abs(array).max(), 0, MAX_WEIGHT)
    return Weights(*(np.array(array, np.float32) for array in weights))
