"""The settings of afterstate TD(λ)."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Self

from gridwar_env.agents.value.inputs import INPUTS
from gridwar_env.agents.value.network import checked_width
from gridwar_env.agents.value.stored import MAX_EXPERTS, WIDE, scale_of
from gridwar_env.checks import InputError, listed, real_number, whole_number
from gridwar_env.game.actions import checked_fractions
from gridwar_env.game.rule_checks import Size, board_size, shape_of
from gridwar_env.game.rules import DEFAULT_SIZE
from gridwar_env.game.state import MAX_SIZE, MIN_SIZE
from gridwar_env.learn.settings import MixSettings, RegressionSettings, check_room
from gridwar_env.learn.td.self_play import room_for_game
from gridwar_env.learn.td.variety import largest_area
from gridwar_env.options import Flag, Share, option, option_of
from gridwar_env.sim.options import LearningOptions

QUARTERS = (1.0, 0.75, 0.5, 0.25)


def checked_sizes(name: str, sizes: object) -> tuple[Size, ...]:
    return listed(name, sizes, 0, MAX_EXPERTS, board_size, MIN_SIZE, MAX_SIZE)


@dataclass(frozen=True, kw_only=True)
class TDSettings(MixSettings, RegressionSettings):
    learner = "gridwar_env.learn.td.learner:TD"
    small_area = DEFAULT_SIZE**2

    sizes: Annotated[tuple[Size, ...], checked_sizes] = option(
        (), "Several boards to train on, in place of size. Naming one twice doubles its games."
    )
    fractions: tuple[float, ...] = option_of(LearningOptions, "fractions", default=QUARTERS)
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
        0.05, "The temperature of the softmax that training games draw moves from, in units."
    )
    variety: Share = option(
        0.0, "The share of the training games that get random shapes, terrain and combat rules."
    )
    scale_above: Annotated[int, whole_number, MIN_SIZE, MAX_SIZE] = option(
        WIDE, "On a board with more columns, the network counts units and rounds in larger steps."
    )
    memory: Flag = option(
        True, "Under fog, the network plays on the tracker's belief, and not on a fresh guess."
    )

    def fitted(self) -> dict[str, Any]:
        if self.sizes:  # `boards` shrinks the counts
            largest = max(self.boards(), key=lambda board: board.rules.area).fitted()
            return {name: largest[name] for name in ("opponent", "report") if name in largest}
        return super().fitted() | self._shrunk("batch_size") | self._shrunk("num_envs", least=4)

    def boards(self) -> list[Self]:
        return [self._on(size) for size in self.sizes] or [self]

    def _on(self, size: Size) -> Self:
        """The counts are for 8x8, and shrink with the area. Wide boards also make long games."""
        rows, cols = shape_of(size)
        by_area = max(rows * cols / self.small_area, 1)
        divisors = dict.fromkeys(("batch_size", "eval_games", "report_games"), by_area)
        divisors["num_envs"] = by_area * max(cols / DEFAULT_SIZE, 1)
        counts: Any = {k: max(int(getattr(self, k) / by) // 2 * 2, 2) for k, by in divisors.items()}
        return replace(self, size=size, sizes=(), **counts)

    @property
    def discount(self) -> float:
        """For each round on this board."""
        return float(self.round_discount) ** (1 / scale_of(self.rules.shape, self.scale_above))

    def check_each(self) -> None:
        if self.sizes and self.task:
            raise InputError(f"the task {self.task} fixes the size: leave out sizes, or the task")
        super().check_each()
        checked_fractions(self.fractions)

    def check(self) -> None:
        super().check()
        if self.num_envs % 2:
            raise InputError(f"num_envs must be even for method 'td', not {self.num_envs}")
        cells = 0
        for board in self.boards():
            board.check_each()
            cells += board.num_envs * room_for_game(largest_area(board.rules, self.variety))
        check_room("an update's games", cells * INPUTS.itemsize // 4, "num_envs")
