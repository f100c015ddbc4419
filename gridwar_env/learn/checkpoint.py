"""A checkpoint: all that a run needs to go on, as one safetensors file. Nothing is unpickled."""

import dataclasses
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from gridwar_env.agents.neural.policy_file import digest_of
from gridwar_env.agents.neural.run_policies import MAX_STEPS
from gridwar_env.checks import InputError, real_number, whole_number
from gridwar_env.files import check_version, write_atomically
from gridwar_env.options import Share, checked_fields

VERSION = 1
_TYPES = (np.float32, np.float64, np.int64)
_METADATA_KEY = "gridwar_checkpoint"

Arrays = dict[str, NDArray[Any]]
Part = TypeVar("Part")
Count = Annotated[int, whole_number, 0, MAX_STEPS]
Seconds = Annotated[float, real_number, 0, 1e12]


class DamagedCheckpointError(InputError):
    pass


@dataclass(frozen=True)
class Evaluation:
    """One point of the learning curve, with the 95% interval of its score."""

    steps: Count
    seconds: Seconds
    wins: Count
    draws: Count
    losses: Count
    score: Share
    low: Share
    high: Share


@dataclass
class Progress:
    steps: Count = 0
    seconds: Seconds = 0.0
    evaluations: list[Evaluation] = field(default_factory=list)

    interrupted = False  # by Ctrl-C, in this process

    @property
    def is_evaluated(self) -> bool:
        return bool(self.evaluations) and self.evaluations[-1].steps == self.steps


def save_checkpoint(path: Path, tensors: Arrays, progress: Progress) -> None:
    metadata = {"version": VERSION} | dataclasses.asdict(progress)
    entry = json.dumps(metadata | {"sha256": digest_of(metadata, tensors)})
    write_atomically(path, safetensors.numpy.save(tensors, {_METADATA_KEY: entry}))


def load_checkpoint(path: Path) -> tuple[Arrays, Progress]:
    with _as_damage(path), safetensors.safe_open(path, "numpy") as file:
        metadata = json.loads(file.metadata()[_METADATA_KEY])
        version = whole_number("version", metadata["version"], 1, MAX_STEPS)
        names = file.keys()
        tensors = {name: file.get_tensor(name) for name in names}
    # Outside `_as_damage`, so that a checkpoint of a newer format is refused and not skipped.
    check_version(version, VERSION, f"the checkpoint {path}")
    with _as_damage(path):
        if metadata.get("sha256") not in (None, digest_of(metadata, tensors)):
            raise InputError("its content does not match its digest")
        for name, tensor in tensors.items():
            if tensor.dtype not in _TYPES or not np.isfinite(tensor).all():
                raise InputError(f"{name} holds other things than finite numbers")
        evaluations = [Evaluation(**checked_fields(Evaluation, e)) for e in metadata["evaluations"]]
        return tensors, Progress(**checked_fields(Progress, metadata), evaluations=evaluations)


@contextmanager
def _as_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (
        safetensors.SafetensorError,
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        RuntimeError,
    ) as error:
        raise DamagedCheckpointError(f"the checkpoint {path} is damaged ({error})") from error


def within(prefix: str, tensors: dict[str, Part]) -> dict[str, Part]:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def part_of(tensors: dict[str, Part], prefix: str) -> dict[str, Part]:
    """The tensors under `prefix`, with the prefix removed. It undoes `within`."""
    start = f"{prefix}/"
    return {key.removeprefix(start): each for key, each in tensors.items() if key.startswith(start)}
