"""The exported policy: a safetensors file of arrays, with JSON metadata. Nothing is unpickled."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from safetensors import safe_open

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.agents.neural.convolution import SIDE, board_features
from gridwar_env.agents.neural.dense import Array, Dense, Layer, pack, run
from gridwar_env.agents.value import stored
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.checks import InputError, one_of, prefixed, whole_number
from gridwar_env.encoding.kinds import KINDS
from gridwar_env.encoding.observations import Observations, observer
from gridwar_env.files import check_file, check_version, json_object, write_atomically
from gridwar_env.game.actions import checked_fractions, count_actions
from gridwar_env.game.rule_checks import Size, board_size
from gridwar_env.game.state import MAX_SIZE, MIN_SIZE

VERSION = 5
RUN_POLICY = "policy.safetensors"  # the policy that a run folder stands for
MAX_BYTES = 2**28
MAX_LAYERS = 64
MAX_WIDTH = 2**16
NETWORKS = ("mlp", "conv")
_TORCH_HINT = (
    ". To play torch weights, name a function that loads them and returns "
    "gw.policy_agent(network), as in my_network.py:load"
)
_METADATA_KEY = "gridwar_policy"
_FILTER = "conv."
_PAGE = 4096  # bytes. A power cut leaves whole pages of zeros.


@dataclass(frozen=True)
class PolicyData(OwnsArrays):
    """Dense layers with ReLU between them, from an observation to a logit per action."""

    layers: list[Layer]
    observation: str
    fractions: tuple[float, ...]
    size: Size  # of the board that it was trained on
    training: dict[str, Any] = field(default_factory=dict)  # provenance, for people to read
    filters: list[Layer] = field(default_factory=list)  # convolutions before the dense layers

    @property
    def network(self) -> str:
        return "conv" if self.filters else "mlp"

    def plays(self, size: Size) -> bool:
        return not KINDS[self.observation].is_whole_board or bool(self.filters) or size == self.size

    @cached_property
    def _packed(self) -> tuple[Dense, list[Dense]]:
        """The packed dense layers and filters. Not pickled, as a copy would lose its alignment."""
        return pack(self.layers), [pack([layer]) for layer in self.filters]

    def logits(self, observations: Observations) -> Array:
        network, filters = self._packed
        return run(network, board_features(filters, observations) if filters else observations)

    def with_arrays(self, arrays: dict[str, Array]) -> "PolicyData":
        """A policy of the same kind with these arrays: the inverse of `arrays()`."""
        return _checked(_metadata(self), dict(arrays))

    def arrays(self) -> dict[str, Array]:
        return {
            f"{prefix}{number}.{part}": np.ascontiguousarray(array)
            for prefix, layers in ((_FILTER, self.filters), ("", self.layers))
            for number, layer in enumerate(layers)
            for part, array in zip(("weight", "bias"), layer, strict=True)
        }


NetworkData = PolicyData | ValueData


def save_policy(path: Path, policy: NetworkData) -> None:
    metadata, arrays = _metadata(policy), policy.arrays()
    entry = json.dumps(metadata | {"sha256": digest_of(metadata, arrays)})
    write_atomically(path, safetensors.numpy.save(arrays, {_METADATA_KEY: entry}))


def digest_of(metadata: dict[str, Any], arrays: dict[str, Any]) -> str:
    """The SHA-256 of the other metadata, and then of each array's bytes, by name."""
    others = {key: value for key, value in metadata.items() if key != "sha256"}
    digest = hashlib.sha256(json.dumps(others, sort_keys=True).encode())
    for name in sorted(arrays):
        digest.update(arrays[name].tobytes())
    return digest.hexdigest()


def _metadata(policy: NetworkData) -> dict[str, Any]:
    if isinstance(policy, ValueData):
        own = {"network": stored.NETWORK, **policy.metadata()}
    else:
        own = {key: getattr(policy, key) for key in ("network", "observation", "fractions", "size")}
    return {"version": VERSION, **own, "training": policy.training}


def read_policy(path: Path) -> NetworkData:
    """Read a policy file, or a run folder's best policy."""
    if os.path.isdir(path):  # noqa: PTH112 (Path raises for a name that is too long)
        path /= RUN_POLICY
    check_file(path, "the policy file", MAX_BYTES)
    try:
        with prefixed(f"cannot use the policy file {path}: "), safe_open(path, "numpy") as file:
            metadata = _parse_metadata(file.metadata() or {})
            names = file.keys()
            if any(file.get_slice(name).get_dtype() != "F32" for name in names):
                raise InputError("its arrays must be float32")
            arrays = {name: file.get_tensor(name) for name in names}
            _check_whole(path, metadata, arrays)
            if metadata.get("network") == stored.NETWORK:
                return stored.checked_value(metadata, arrays)
            return _checked(metadata, arrays)
    except safetensors.SafetensorError as error:
        hint = _TORCH_HINT if path.suffix.lower() in (".pt", ".pth") else ""
        raise InputError(
            f"{path} is damaged, or is not a safetensors file ({error}){hint}"
        ) from error


def _parse_metadata(entries: dict[str, str]) -> dict[str, Any]:
    if _METADATA_KEY not in entries:
        raise InputError("it is not an exported GridWar policy, for it has no such metadata")
    metadata = json_object(entries[_METADATA_KEY], "its metadata")
    check_version(metadata.get("version"), VERSION, "it")
    return metadata


def _check_whole(path: Path, metadata: dict[str, Any], arrays: dict[str, Array]) -> None:
    if metadata["version"] >= 4 or "sha256" in metadata:
        if metadata["sha256"] != digest_of(metadata, arrays):
            raise InputError("it is damaged, for its content does not match its digest")
    elif metadata.get("training") and path.read_bytes().endswith(bytes(_PAGE)):
        raise InputError("it is damaged, for it ends in zeros, which training never leaves")


def _checked(metadata: dict[str, Any], arrays: dict[str, Array]) -> PolicyData:
    network = one_of("network", metadata.get("network"), NETWORKS)
    kinds = [name for name, kind in KINDS.items() if kind.is_whole_board or network == "mlp"]
    observation = one_of("observation", metadata.get("observation", ""), kinds)
    fractions = checked_fractions(metadata.get("fractions"))
    size = board_size("size", metadata.get("size"), MIN_SIZE, MAX_SIZE)
    actions = count_actions(fractions)

    seeing = observer(observation, size, actions)
    filters, width = [], seeing.length
    if network == "conv":
        own = {name: arrays.pop(name) for name in list(arrays) if name.startswith(_FILTER)}
        filters = _layers(own, _FILTER, seeing.shape[0], SIDE**2)
        width = 2 * len(filters[-1][1])
    layers = _layers(arrays, "", width, 1)
    if (outputs := len(layers[-1][1])) != actions:
        raise InputError(f"it has {outputs} outputs, but its fractions make {actions} actions")
    return PolicyData(layers, observation, fractions, size, metadata.get("training", {}), filters)


def _layers(arrays: dict[str, Array], prefix: str, width: int, cells: int) -> list[Layer]:
    """Read and check the layers named `prefix`. Each reads the layer before it at `cells` cells."""
    layers = []
    for number in range(whole_number("its layers", max(1, (len(arrays) + 1) // 2), 1, MAX_LAYERS)):
        name = f"{prefix}{number}"
        weight, bias = arrays.get(f"{name}.weight"), arrays.get(f"{name}.bias")
        if weight is None or bias is None:
            raise InputError(f"layer {name} lacks its weight or its bias")
        if bias.ndim != 1 or weight.shape != (cells * width, len(bias)):
            raise InputError(
                f"layer {name} has a weight of shape {weight.shape} and a bias of shape "
                f"{bias.shape}, which do not fit its {cells * width} inputs"
            )
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise InputError(f"layer {name} holds NaN or infinity")
        width = whole_number(f"the width of layer {name}", len(bias), 1, MAX_WIDTH)
        layers.append((weight, bias))
    return layers
