"""Torch's devices, and its weights and optimizer states as a checkpoint's arrays."""

import torch

from gridwar_env.checks import InputError
from gridwar_env.learn.checkpoint import Arrays, part_of, within
from gridwar_env.learn.policy_settings import PolicySettings

Tensors = dict[str, torch.Tensor]


def as_arrays(tensors: Tensors) -> Arrays:
    return {name: tensor.numpy(force=True).copy() for name, tensor in tensors.items()}


def as_tensors(arrays: Arrays) -> Tensors:
    return {name: torch.tensor(array) for name, array in arrays.items()}


def set_up_torch(config: PolicySettings) -> torch.device:
    """Check that torch can use the device, as Stable-Baselines3 would silently use the CPU."""
    torch.set_num_threads(config.threads)
    try:
        device = torch.device(config.device)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0].split(". ")[0]
        raise InputError(f"torch cannot use the device {config.device!r}: {cause}") from error
    return device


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
    for weight, moments in optimizer.state.items():  # torch would notice only in the next step
        shapes = {name: tuple(each.shape) for name, each in moments.items()}
        shape = tuple(weight.shape) if isinstance(weight, torch.Tensor) else None
        if shapes != {"step": (), "exp_avg": shape, "exp_avg_sq": shape}:
            raise ValueError(f"the optimizer has {shapes} for a weight of shape {shape}")
        if any(moments[name].min() < 0 for name in ("step", "exp_avg_sq")):
            raise ValueError("the optimizer has a negative count or square")
