"""The settings of search distillation."""

from dataclasses import dataclass
from typing import Annotated, Any

from gridwar_env.agents.neural.policy_file import MAX_WIDTH
from gridwar_env.checks import listed, one_of, whole_number
from gridwar_env.game.actions import count_actions
from gridwar_env.learn.policy_settings import (
    MAX_LAYERS,
    PolicySettings,
    check_weights,
    filter_weights,
)
from gridwar_env.learn.settings import MAX_NUMBERS, SELF, RegressionSettings, check_room
from gridwar_env.options import Flag, Text, option, option_of

VALUE_EVERY = 6  # moves between the positions that the value network learns from
BOARD_NUMBERS = 16  # about what is kept for a cell of a recorded position

WidthsOrNone = Annotated[tuple[int, ...], listed, 0, MAX_LAYERS, whole_number, 1, MAX_WIDTH]


@dataclass(frozen=True, kw_only=True)
class DistillSettings(PolicySettings, RegressionSettings):
    learner = "gridwar_env.learn.distill.student:Student"

    method: str = option_of(PolicySettings, "method", default="distill")
    playout_policy: Text = option(
        SELF, "Who moves in the playouts: 'self', a bot, or a dense policy that sees 'local'."
    )
    playout_radius: Annotated[int, whole_number, 0, 200] = option(
        3, "The cells within this many steps take their turns in a playout."
    )
    worlds: Annotated[int, whole_number, 1, 1000] = option(
        1, "Playouts for each action. All actions share the same sampled orders of activation."
    )
    candidates: Annotated[int, whole_number, 2, 1000] = option(
        3, "The actions to play out in a position, drawn with the likely ones first."
    )
    value_channels: WidthsOrNone = option(
        (16, 16, 16),
        "The 3x3 layers of the value network that scores a playout's final position. With no "
        "layers, that position's lead is used.",
    )
    focus: Flag = option(
        True, "Label large stacks at the front more often, and cut most decided games short."
    )
    mirror: Flag = option(True, "Learn each position upside down too.")
    replay_size: Annotated[int, whole_number, 2, MAX_NUMBERS] = option(
        1_000_000, "The capacity of the replay buffer, in examples."
    )
    optimizer: Annotated[str, one_of, ("muon", "adam")] = option("muon", "'muon' or 'adam'.")

    def fitted(self) -> dict[str, Any]:
        return super().fitted() | self._shrunk("num_envs", "batch_size")  # it keeps whole boards

    def check(self) -> None:
        super().check()
        check_weights(filter_weights(self.value_channels))
        self._check_step(self.batch_size)
        check_room("the kept examples", self.replay_size * self.inputs, "replay_size")
        boards = self.rollout * self.rules.area * max(BOARD_NUMBERS, *self.value_channels, 0)
        check_room("a rollout's boards", boards // VALUE_EVERY, "num_envs or rollout_steps")
        actions = min(self.candidates, count_actions(self.fractions))
        ends = actions * self.worlds * self.rules.area * BOARD_NUMBERS
        check_room("a position's playouts", ends, "worlds or candidates")
        whole_number("rollout_steps", self.rollout_steps, 2 * VALUE_EVERY, 2**20)
