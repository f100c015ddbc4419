"""The options that every environment takes."""

from typing import Any

import gymnasium
import numpy as np

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.checks import flag, known_keys, one_of
from gridwar_env.encoding.actions import checked_fractions, count_actions
from gridwar_env.encoding.observations import KINDS, STATE, observer
from gridwar_env.encoding.rewards import checked_weights, parts_under
from gridwar_env.game.rules import RULE_NAMES, Rules
from gridwar_env.sim.rendering import Renderer

DEFAULTS: dict[str, Any] = {
    "fractions": (1.0,),
    "observation": "board",
    "reward": "outcome",
    "shaping": 10.0,
    "reward_parts": False,
    "strict": False,
    "render_mode": None,
    "replays": None,
}


def part_key(part: str) -> str:
    """Of `info`."""
    return f"reward_{part}"


class EnvOptions(OwnsArrays):
    """The user's keyword options, checked, and what follows from them."""

    def __init__(self, given: dict[str, Any], own: tuple[str, ...] = ()) -> None:
        """`own` names those that the env itself has taken, so that they can be suggested."""
        known_keys("option", given, [*RULE_NAMES, *DEFAULTS, *own])
        options = DEFAULTS | given
        self.rules = Rules.of(**{name: given[name] for name in RULE_NAMES if name in given})
        self.fractions = checked_fractions(options["fractions"])
        self.shares = np.array(self.fractions)  # the same, for kernels
        self.actions = count_actions(self.fractions)
        kind = one_of("observation", options["observation"], KINDS)
        self.observer = observer(kind, self.rules.size, self.actions)
        self.state_observer = observer(STATE, self.rules.size, self.actions)
        self.weights = checked_weights(options["reward"], options["shaping"], self.rules)
        self.parts = (
            parts_under(self.rules) if flag("reward_parts", options["reward_parts"]) else []
        )
        self.strict = flag("strict", options["strict"])
        self.renderer = Renderer(options["render_mode"])
        self.replays = options["replays"]

    def observation_space(self) -> "gymnasium.spaces.Box[np.float32]":  # not generic in 1.2.2
        return gymnasium.spaces.Box(self.observer.low, self.observer.high, dtype=np.float32)

    def state_space(self) -> "gymnasium.spaces.Box[np.float32]":
        return gymnasium.spaces.Box(self.state_observer.low, self.state_observer.high)

    def action_space(self) -> gymnasium.spaces.Discrete[np.int64]:
        return gymnasium.spaces.Discrete(self.actions)
