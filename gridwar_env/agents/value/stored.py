"""A value agent as the policy file holds it: a network for each kind of board that it learned."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.agents.neural.dense import Array
from gridwar_env.agents.value.network import Network, Weights, checked_width, expand, shapes_of
from gridwar_env.checks import InputError, flag, listed, real_number, whole_number
from gridwar_env.game.actions import WHOLE_STACKS, checked_fractions
from gridwar_env.game.rule_checks import board_size, shape_of
from gridwar_env.game.rules import DEFAULT_SIZE
from gridwar_env.game.state import MAX_SIZE, MIN_SIZE

NETWORK = "value"  # its kind, in the file's metadata
MAX_WEIGHT = 1e4  # so that no score overflows
MAX_EXPERTS = 32
TALL_ROWS, TALL_RATIO = 15, 1.5  # a tall board has at least this many rows, and rows per column
MISMATCH = 1.3
WIDE = 16  # a wide board has more columns
_BEFORE_5: dict[str, Any] = {
    "boards": [DEFAULT_SIZE],
    "fractions": WHOLE_STACKS,
    "scale_above": MAX_SIZE,
    "memory": False,
}

Shape = tuple[int, int]


@dataclass(frozen=True)
class ValueData(OwnsArrays):
    experts: tuple[Weights, ...]
    boards: tuple[Shape, ...]  # for each expert, a board that it was trained on
    fractions: tuple[float, ...]
    scale_above: int = MAX_SIZE  # see `scale_of`
    memory: bool = False  # the default of its agent's option
    training: dict[str, Any] = field(default_factory=dict)  # provenance, for people to read

    def weights_for(self, shape: Shape) -> Weights:
        return self.experts[expert_for(self.boards, shape)]

    def network_for(self, shape: Shape) -> Network:
        if (expert := expert_for(self.boards, shape)) not in self._networks:
            self._networks[expert] = expand(self.experts[expert])
        return self._networks[expert]

    def metadata(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _BEFORE_5}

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


def kind_of(shape: Shape) -> tuple[bool, int]:
    """Boards of one kind share an expert. On a tall board, the front turns to run across it."""
    return shape[0] >= max(TALL_ROWS, TALL_RATIO * shape[1]), shape[1]


def expert_for(boards: tuple[Shape, ...], shape: Shape) -> int:
    """The expert whose board is nearest in width, as a ratio. A tie goes to the wider.

    The ratio counts for more if only one of the two boards is tall. An expert for a wide
    board is the last choice for a narrower one, as what it learns carries only upward.
    """
    is_tall, cols = kind_of(shape)
    ranks = [
        (
            own > max(cols, WIDE),
            max(own, cols) / min(own, cols) * MISMATCH ** (tall != is_tall),
            -own,
        )
        for tall, own in map(kind_of, boards)
    ]
    return ranks.index(min(ranks))


def scale_of(shape: Shape, scale_above: int) -> float:
    """How many units, and how many rounds, the network counts as one.

    Stacks grow with the length of the march and of the game, and so with the square of the width.
    """
    return max(shape[1] / scale_above, 1.0) ** 2


def prefix_of(expert: int) -> str:
    """What the names of an expert's arrays begin with, in a policy file and in a checkpoint."""
    return f"{expert}/" if expert else ""


def checked_value(metadata: dict[str, Any], arrays: dict[str, Array]) -> ValueData:
    own = metadata | _BEFORE_5 if metadata["version"] < 5 else metadata
    sizes = listed("boards", own.get("boards"), 1, MAX_EXPERTS, board_size, MIN_SIZE, MAX_SIZE)
    return ValueData(
        _experts(arrays, len(sizes)),
        tuple(map(shape_of, sizes)),
        checked_fractions(own.get("fractions")),
        whole_number("scale_above", own.get("scale_above"), MIN_SIZE, MAX_SIZE),
        flag("memory", own.get("memory", False)),
        own.get("training", {}),
    )


def _experts(arrays: dict[str, Array], count: int) -> tuple[Weights, ...]:
    names = [[prefix_of(k) + name for name in Weights._fields] for k in range(count)]
    if set(arrays) != {name for own in names for name in own}:
        raise InputError(
            f"a value network has the arrays {', '.join(Weights._fields)} for each of its "
            "boards, and no others"
        )
    return tuple(checked_weights(Weights(*map(arrays.__getitem__, own))) for own in names)


def checked_weights(weights: Weights) -> Weights:
    width = checked_width("its width", weights.first.shape[-1] if weights.first.ndim else 0)
    for array, (name, shape) in zip(weights, shapes_of(width).items(), strict=True):
        if array.shape != shape:
            raise InputError(f"its array {name} has the shape {array.shape}, not {shape}")
        real_number(f"the largest weight in {name}", np.abs(array).max(), 0, MAX_WEIGHT)
    return Weights(*(np.array(array, np.float32) for array in weights))
