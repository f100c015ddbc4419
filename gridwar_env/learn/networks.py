"""The torch networks, and the conversion of their weights to and from an exported policy."""

import itertools
from collections.abc import Iterable, Sequence

import torch
from torch import nn

from gridwar_env.agents.neural.convolution import SIDE
from gridwar_env.agents.neural.dense import Layer
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.checks import InputError
from gridwar_env.encoding.kinds import KINDS
from gridwar_env.encoding.observations import observer
from gridwar_env.encoding.planes import ACTIVE
from gridwar_env.game.actions import count_actions
from gridwar_env.learn.policy_settings import PolicySettings


class Tower(nn.Module):
    """3x3 convolutions. A layer as wide as the layer before it has a residual connection."""

    def __init__(self, planes: int, channels: Sequence[int]) -> None:
        super().__init__()
        pairs = itertools.pairwise([planes, *channels])
        self.layers = nn.ModuleList(nn.Conv2d(a, b, SIDE, padding=SIDE // 2) for a, b in pairs)

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        """From (boards, planes, rows, cols) to (boards, cells, channels)."""
        values = planes.contiguous(memory_format=torch.channels_last)
        for number, layer in enumerate(self.layers):
            outputs = layer(values).relu_()
            values = values + outputs if number and outputs.shape == values.shape else outputs
        return values.permute(0, 2, 3, 1).flatten(1, 2)


class BoardFeatures(nn.Module):
    """A conv tower's features at the active cell, concatenated with their mean over the board."""

    def __init__(self, planes: int, channels: Sequence[int]) -> None:
        super().__init__()
        self.tower = Tower(planes, channels)
        self.features_dim = 2 * channels[-1]  # the name that stable-baselines3 asks for

    def forward(self, boards: torch.Tensor) -> torch.Tensor:
        values = self.tower(boards)
        active = boards[:, ACTIVE].flatten(1).argmax(1)
        return torch.cat([values[torch.arange(len(values)), active], values.mean(1)], 1)


def dense_layers(widths: Sequence[int]) -> list[nn.Module]:
    layers: list[nn.Module] = []
    for inputs, outputs in itertools.pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(inplace=True)]
    return layers[:-1]


def policy_network(config: PolicySettings) -> nn.Module:
    first: nn.Module = nn.Flatten()
    seeing = observer(config.observation, config.size, 1)
    inputs = seeing.length
    if config.network == "conv":
        first = features = BoardFeatures(seeing.shape[0], config.channels)
        inputs = features.features_dim
    widths = [inputs, *config.hidden, count_actions(config.fractions)]
    return nn.Sequential(first, *dense_layers(widths))


def weighted(network: nn.Module) -> list[nn.Conv2d | nn.Linear]:
    return [part for part in network.modules() if isinstance(part, nn.Conv2d | nn.Linear)]


def export_policy(network: nn.Module, config: PolicySettings, scale: float = 1.0) -> PolicyData:
    """The policy whose logits are `scale` times the network's outputs."""
    filters: list[Layer] = []
    layers: list[Layer] = []
    for part in weighted(network):
        weight, bias = (each.numpy(force=True).copy() for each in _inputs_first(part))
        (filters if weight.ndim > 2 else layers).append((weight.reshape(-1, len(bias)), bias))
    for array in layers[-1]:
        array *= scale
    return PolicyData(layers, config.observation, config.fractions, config.size, filters=filters)


def fitting(policy: PolicyData | ValueData, config: PolicySettings) -> PolicyData:
    """The policy, if `import_policy` can load it into this run's network."""
    if isinstance(policy, ValueData):
        raise InputError(
            f"{config.start_from} is a value network, which only method 'td' starts from"
        )
    own = {"observation": policy.observation, "fractions": policy.fractions}
    own["network"] = policy.network
    if (
        kind := KINDS[policy.observation]
    ).on_terrain == config.observation and not kind.is_whole_board:
        del own["observation"]  # the run's observation begins with the features of the policy's
    if policy.filters:
        own["channels"] = _widths(policy.filters)
    if not policy.plays(config.size):
        own["size"] = policy.size  # type: ignore[assignment]
    for name, value in own.items():
        if getattr(config, name) != value:
            raise InputError(
                f"the policy to start from has {name} = {value}, and the run has "
                f"{getattr(config, name)}"
            )
    hidden = _widths(policy.layers[:-1])
    if len(hidden) != len(config.hidden) or any(map(int.__gt__, hidden, config.hidden)):
        raise InputError(
            f"the policy to start from has hidden = {list(hidden)}: the run needs as many "
            f"layers, each at least as wide, and has {list(config.hidden)}"
        )
    return policy


@torch.no_grad()
def import_policy(network: nn.Module, policy: PolicyData, scale: float = 1.0) -> None:
    """Load an exported policy. In a wider network, the added units get zero outgoing weights."""
    parts = weighted(network)
    for part, layer in zip(parts, [*policy.filters, *policy.layers], strict=True):
        old_weight, old_bias = (torch.tensor(each) for each in layer)
        if part is parts[-1]:
            old_weight, old_bias = old_weight / scale, old_bias / scale
        weight, bias = _inputs_first(part)
        old_weight = old_weight.reshape(*weight.shape[:-2], -1, len(old_bias))
        weight[..., : len(old_bias)] = 0
        weight[..., : old_weight.shape[-2], : len(old_bias)] = old_weight
        bias[: len(old_bias)] = old_bias


def _inputs_first(part: nn.Conv2d | nn.Linear) -> tuple[torch.Tensor, torch.Tensor]:
    """Views of a layer's weight, as ([row, column,] inputs, outputs), and of its bias."""
    assert part.bias is not None
    return part.weight.permute(*range(2, part.weight.ndim), 1, 0), part.bias


def _widths(layers: Iterable[Layer]) -> tuple[int, ...]:
    return tuple(len(bias) for _, bias in layers)
