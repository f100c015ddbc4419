"""The options of the environments, as a user gives them. `Simulator` checks them."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from gridwar_env.checks import InputError
from gridwar_env.encoding.encoder import Encoder
from gridwar_env.encoding.kinds import DEFAULT, KINDS
from gridwar_env.encoding.rewards import DEFAULT_SHAPING
from gridwar_env.files import PathLike
from gridwar_env.game.actions import WHOLE_STACKS
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.game import Game
from gridwar_env.game.rules import RULE_NAMES, RuleOptions
from gridwar_env.options import field_names, option, option_of
from gridwar_env.sim.opponents import Opponent
from gridwar_env.tasks import with_task_rules

Start = Game | GameBatch | None
Reward = str | Mapping[str, float]


@dataclass(frozen=True, kw_only=True)
class LearningOptions(RuleOptions):
    """What a learner sees, does and earns. The JAX env and datasets take these too."""

    task: str | None = option(None, "A benchmark task, such as 'large', for its training rules.")
    fractions: Sequence[float] = option(
        WHOLE_STACKS, "The shares of a stack that an action can send."
    )
    observation: str | Encoder = option(
        DEFAULT, f"{', '.join(map(repr, KINDS))}, or in an env an Encoder of your own."
    )
    reward: Reward = option("outcome", "'outcome', 'shaped', or a dict of weights for its parts.")
    shaping: float = option(
        DEFAULT_SHAPING, "The weight of the change in the lead, in the shaped reward."
    )

    def given_rules(self) -> dict[str, Any]:
        given = with_task_rules(self.given(), "train")
        return {name: given[name] for name in RULE_NAMES if name in given}


@dataclass(frozen=True, kw_only=True)
class EnvOptions(LearningOptions):
    start: Start = option(None, "A Game to begin each episode at, or a GameBatch to draw one from.")
    reward_parts: bool = option(False, "Report each part of the reward too.")
    strict: bool = option(False, "Raise on a masked action, which otherwise holds.")
    render_mode: str | None = option(None, "'ansi', 'rgb_array' or 'human'.")
    replays: PathLike | None = option(None, "A folder in which to save every game.")


@dataclass(frozen=True)
class VersusOptions(EnvOptions):
    """Of an env in which one learner plays against an opponent."""

    opponent: Opponent = option(
        "greedy",
        "An agent or its spec, a function from observations and masks to actions, or a mix of "
        "those as a list or a dict of weights.",
    )
    seat: int | str = option("random", "The learner's player: 0, 1, or 'random' for each game.")
    _: KW_ONLY
    reward: Reward = option_of(EnvOptions, "reward", default="shaped")


@dataclass(frozen=True)
class Batched:
    num_envs: int


def refuse_env_options(given: Mapping[Any, Any], used: tuple[str, ...]) -> None:
    """Refuse reset options that look like env options. Wrappers and tests may pass other keys."""
    known = {*field_names(VersusOptions), "seed", "reset_mask"}
    for name in given:
        if name not in used and difflib.get_close_matches(str(name).lower(), known, cutoff=0.8):
            raise InputError(
                f"reset takes only the option {' and '.join(used)}, and not {name!r}. "
                "Give the rules when you make the env"
            )
