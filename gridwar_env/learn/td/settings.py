"""The settings of afterstate TD(λ)."""

from dataclasses import dataclass
from typing import Annotated, Any

from gridwar_env.agents.value.inputs import INPUTS
from gridwar_env.agents.value.network import checked_width
from gridwar_env.checks import InputError, real_number
from gridwar_env.game.rules import DEFAULT_SIZE
from gridwar_env.learn.settings import MixSettings, RegressionSettings, check_room
from gridwar_env.learn.td.self_play import room_for_game
from gridwar_env.learn.td.variety import largest_area
from gridwar_env.options import Share, option


@dataclass(frozen=True, kw_only=True)
class TDSettings(MixSettings, RegressionSettings):
    learner = "gridwar_env.learn.td.learner:TD"
    small_area = DEFAULT_SIZE**2

    width: Annotated[int, checked_width] = option(
        64, "The width of the value network's first layer: a multiple of 32."
    )
    round_discount: Annotated[float, real_number, 0, 0.999] = option(
        0.8, "The value is the mean of the future leads, discounted by this for each round."
    )
    td_lambda: Share = option(
        0.6, "The λ of the λ-return, per recorded position. On 8x8, that is about three moves."
    )
    noise: Annotated[float, real_number, 0, 1000] = option(
        0.15, "The temperature of the softmax that training games draw moves from, in units."
    )
    variety: Share = option(
        0.0, "The share of the training games that get random shapes, terrain and combat rules."
    )

    def fitted(self) -> dict[str, Any]:
        return super().fitted() | self._shrunk("batch_size") | self._shrunk("num_envs", least=4)

    def check(self) -> None:
        super().check()
        if self.fog:
            raise InputError(
                "method 'td' cannot train under fog, as its network reads every stack. Add "
                "--method ppo, or train without fog: the result plays under fog too, on a guess "
                "at the hidden stacks"
            )
        if self.num_envs % 2:
            raise InputError(f"num_envs must be even for method 'td', not {self.num_envs}")
        cells = self.num_envs * room_for_game(largest_area(self.rules, self.variety))
        check_room("an update's games", cells * INPUTS.itemsize // 4, "num_envs")
