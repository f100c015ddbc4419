"""A checkpoint: all that a run needs to go on, as one safetensors file. Nothing is unpickled."""

import dataclasses
import json
from dataclasses import dataclass, field
from pathlib import Path

import safetensors
import safetensors.torch
import torch

from gridwar_env.checks import InputError
from gridwar_env.files import check_version, write_atomically

VERSION = 1
_METADATA_KEY = "gridwar_checkpoint"

Tensors = dict[str, torch.Tensor]


class DamagedCheckpointError(InputError):
    pass


@dataclass(frozen=True)
class Evaluation:
    """One point of the learning curve, with the 95% interval of its score."""

    steps: int
    seconds: float
    wins: int
    draws: int
    losses: int
    score: float
    low: float
    high: float


@dataclass
class Progress:
    steps: int = 0
    seconds: float = 0.0
    evaluations: list[Evaluation] = field(default_factory=list)


def save_checkpoint(path: Path, tensors: Tensors, progress: Progress) -> None:
    metadata = json.dumps({"version": VERSION} | dataclasses.asdict(progress))
    on_cpu = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    write_atomically(path, safetensors.torch.save(on_cpu, {_METADATA_KEY: metadata}))


def load_checkpoint(path: Path) -> tuple[Tensors, Progress]:
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = json.loads(file.metadata()[_METADATA_KEY])
            check_version(metadata["version"], VERSION, f"the checkpoint {path}")
            evaluations = [Evaluation(**entry) for entry in metadata["evaluations"]]
            progress = Progress(int(metadata["steps"]), float(metadata["seconds"]), evaluations)
            names = file.keys()
            return {name: file.get_tensor(name).clone() for name in names}, progress
    except InputError:
        raise
    except (safetensors.SafetensorError, ValueError, KeyError, TypeError) as error:
        raise DamagedCheckpointError(f"the checkpoint {path} is damaged ({error})") from error


def within(prefix: str, tensors: Tensors) -> Tensors:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def part_of(tensors: Tensors, prefix: str) -> Tensors:
    """Undoes `within`."""
    start = f"{prefix}/"
    return {key.removeprefix(start): each for key, each in tensors.items() if key.startswith(start)}


def training_state(network: torch.nn.Module, optimizer: torch.optim.Optimizer) -> Tensors:
    tensors = within("weights", network.state_dict())
    for number, moments in optimizer.state_dict()["state"].items():
        tensors |= within(f"optimizer/{number}", moments)
    return tensors


def restore_training(
    tensors: Tensors, network: torch.nn.Module, optimizer: torch.optim.Optimizer
) -> None:
    state = optimizer.state_dict()
    for key, tensor in part_of(tensors, "optimizer").items():
        number, name = key.split("/")
        state["state"].setdefault(int(number), {})[name] = tensor
    network.load_state_dict(part_of(tensors, "weights"))
    optimizer.load_state_dict(state)
