"""The settings of the methods that train a policy network with torch."""

import itertools
from dataclasses import dataclass
from typing import Annotated, Any

from gridwar_env.agents.neural.convolution import SIDE
from gridwar_env.agents.neural.policy_file import MAX_WIDTH, NETWORKS
from gridwar_env.checks import InputError, listed, one_of, whole_number
from gridwar_env.encoding.kinds import KINDS
from gridwar_env.encoding.observations import observer
from gridwar_env.encoding.planes import PLANES
from gridwar_env.envs.batched import BatchEnv
from gridwar_env.learn.settings import Agents, BatchSize, Rate, Settings, Steps, check_room
from gridwar_env.options import Text, option, option_of
from gridwar_env.sim.options import LearningOptions

MAX_LAYERS = 16
MAX_WEIGHTS = 2**25

Widths = Annotated[tuple[int, ...], listed, 1, MAX_LAYERS, whole_number, 1, MAX_WIDTH]


@dataclass(frozen=True, kw_only=True)
class PolicySettings(Settings):
    small_area = 16 * 16

    num_envs: int = option_of(Settings, "num_envs", default=512)
    batch_size: BatchSize = option_of(Settings, "batch_size", default=2048)
    learning_rate: Rate = option_of(Settings, "learning_rate", default=1e-3)
    opponent: Text = option_of(Settings, "opponent", default="greedy")
    eval_every: Steps = option_of(Settings, "eval_every", default=500_000)
    report: Agents = option_of(
        Settings, "report", default=("greedy", "front_goal_duel_tree_x", "expectimax")
    )

    fractions: tuple[float, ...] = option_of(LearningOptions, "fractions")
    observation: Annotated[str, one_of, tuple(KINDS)] = option_of(
        LearningOptions, "observation", default="local"
    )
    network: Annotated[str, one_of, NETWORKS] = option(
        "mlp", "'mlp', or 'conv' for the observations 'planes' and 'board'."
    )
    channels: Widths = option(
        (16, 16, 16), "The 3x3 layers of a 'conv' network, before the hidden ones."
    )
    hidden: Widths = option((128, 64), "The dense hidden layers.")
    rollout_steps: Annotated[int, whole_number, 2, 2**20] = option(
        64, "Moves in each game between two updates."
    )
    epochs: Annotated[int, whole_number, 1, 1000] = option(
        2, "How often each example is learned from."
    )
    device: Text = option("cpu", "Where torch trains the networks, such as 'cpu' or 'cuda'.")
    threads: Annotated[int, whole_number, 1, 1024] = option(1, "CPU threads for torch.")

    @property
    def inputs(self) -> int:
        return observer(self.observation, self.size, 1).length

    @property
    def rollout(self) -> int:
        return self.num_envs * self.rollout_steps

    def env_options(self) -> dict[str, Any]:
        return self.rule_options() | {"fractions": self.fractions, "observation": self.observation}

    def fitted(self) -> dict[str, Any]:
        defaults = super().fitted()
        if self.rules.has_terrain:
            defaults["observation"] = KINDS[PolicySettings.observation].on_terrain
        if KINDS[self.observation].is_whole_board:  # its memory grows with the area
            defaults |= self._shrunk("num_envs", "batch_size")
        return defaults

    def check_each(self) -> None:
        super().check_each()
        BatchEnv(1, **self.env_options())

    def check(self) -> None:
        super().check()
        features, filters = self.inputs, 0
        if self.network == "conv":
            if not KINDS[self.observation].is_whole_board:
                raise InputError("network 'conv' needs observation 'board' or 'planes'")
            features, filters = 2 * self.channels[-1], filter_weights(self.channels)
        elif self.channels != PolicySettings.channels:
            raise InputError("channels is a setting of network 'conv'")
        check_weights(filters + sum(a * b for a, b in itertools.pairwise([features, *self.hidden])))
        check_room("a rollout", self.rollout * self.inputs, "num_envs or rollout_steps")

    def _check_step(self, examples: int) -> None:
        planes = self.rules.area * sum(self.channels) if self.network == "conv" else 0
        numbers = examples * (self.inputs + planes + sum(self.hidden))
        check_room("a gradient step", numbers, "batch_size")


def filter_weights(channels: tuple[int, ...]) -> int:
    return sum(SIDE**2 * a * b for a, b in itertools.pairwise([PLANES, *channels]))


def check_weights(weights: int) -> None:
    if weights > MAX_WEIGHTS:
        raise InputError(f"the layers make {weights:,} weights, and the limit is {MAX_WEIGHTS:,}")
