"""The exported policy: a safetensors file of arrays, with JSON metadata. Nothing is unpickled."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from gridwar_env.checks import InputError, one_of, whole_number
from gridwar_env.core.batch import MAX_SIZE, MIN_SIZE
from gridwar_env.encoding.actions import checked_fractions, count_actions
from gridwar_env.encoding.observations import KINDS, observer
from gridwar_env.files import check_file, check_version, write_atomically

VERSION = 1
RUN_POLICY = "policy.safetensors"  # the policy that a run folder stands for
MAX_BYTES = 2**28
_METADATA_KEY = "gridwar_policy"

Array = NDArray[np.float32]


@dataclass(frozen=True)
class PolicyData:
    """Dense layers with ReLU between them, from a flattened observation to a logit per action."""

    layers: list[tuple[Array, Array]]  # each a weight of shape (inputs, outputs), and a bias
    observation: str
    fractions: tuple[float, ...]
    size: int  # of the board that it was trained on
    training: dict[str, Any] = field(default_factory=dict)  # where it comes from, for people


def save_policy(path: Path, policy: PolicyData) -> None:
    arrays = {}
    for number, (weight, bias) in enumerate(policy.layers):
        arrays[f"{number}.weight"], arrays[f"{number}.bias"] = np.ascontiguousarray(weight), bias
    metadata = {
        "version": VERSION,
        "network": "mlp",
        "observation": policy.observation,
        "fractions": policy.fractions,
        "size": policy.size,
        "training": policy.training,
    }
    write_atomically(path, safetensors.numpy.save(arrays, {_METADATA_KEY: json.dumps(metadata)}))


def load_policy(path: Path) -> PolicyData:
    """Read a policy file, or a run folder's best policy."""
    if path.is_dir():
        path /= RUN_POLICY
    check_file(path, "the policy file", MAX_BYTES)
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = _parse_metadata(file.metadata() or {})
            names = file.keys()
            if any(file.get_slice(name).get_dtype() != "F32" for name in names):
                raise InputError("its arrays must be float32")
            return _checked(metadata, {name: file.get_tensor(name) for name in names})
    except safetensors.SafetensorError as error:
        raise InputError(f"{path} is damaged, or is not a safetensors file ({error})") from error
    except InputError as error:
        raise InputError(f"cannot use the policy file {path}: {error}") from None


def _parse_metadata(entries: dict[str, str]) -> dict[str, Any]:
    if _METADATA_KEY not in entries:
        raise InputError("it is not an exported GridWar policy, for it has no such metadata")
    try:
        metadata = json.loads(entries[_METADATA_KEY])
    except (ValueError, RecursionError):
        metadata = None
    if not isinstance(metadata, dict):
        raise InputError("its metadata is not a JSON object")
    check_version(metadata.get("version"), VERSION, "it")
    return metadata


def _checked(metadata: dict[str, Any], arrays: dict[str, Array]) -> PolicyData:
    one_of("network", metadata.get("network"), ("mlp",))
    observation = one_of("observation", metadata.get("observation", ""), KINDS)
    fractions = checked_fractions(metadata.get("fractions"))
    size = whole_number("size", metadata.get("size"), MIN_SIZE, MAX_SIZE)
    actions = count_actions(fractions)

    layers = []
    width = observer(observation, size, actions).length
    for number in range(max(1, (len(arrays) + 1) // 2)):
        weight, bias = arrays.get(f"{number}.weight"), arrays.get(f"{number}.bias")
        if weight is None or bias is None:
            raise InputError(f"layer {number} lacks its weight or its bias")
        if bias.ndim != 1 or weight.shape != (width, len(bias)):
            raise InputError(
                f"layer {number} has a weight of shape {weight.shape} and a bias of shape "
                f"{bias.shape}, which do not fit its {width} inputs"
            )
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise InputError(f"layer {number} holds NaN or infinity")
        layers.append((weight, bias))
        width = len(bias)
    if width != actions:
        raise InputError(f"it has {width} outputs, but its fractions make {actions} actions")
    return PolicyData(layers, observation, fractions, size, metadata.get("training", {}))
