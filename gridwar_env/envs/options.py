"""The options that every environment takes."""

import dataclasses
from typing import Any

import gymnasium
import numpy as np

from gridwar_env.checks import flag, known_keys, one_of, real_number
from gridwar_env.core.batch import Batch, Rules
from gridwar_env.encoding.actions import checked_fractions, count_actions
from gridwar_env.encoding.observations import KINDS, observer
from gridwar_env.envs.rendering import Renderer
from gridwar_env.replays.recorder import Recorder

MAX_SHAPING = 1e6

_RULES = [field.name for field in dataclasses.fields(Rules)]
_DEFAULTS: dict[str, Any] = {
    "fractions": (1.0,),
    "observation": "board",
    "reward": "outcome",
    "shaping": 10.0,
    "strict": False,
    "render_mode": None,
    "replays": None,
}


class EnvOptions:
    """The user's keyword options, checked, and what follows from them."""

    def __init__(self, given: dict[str, Any]) -> None:
        known_keys("option", given, [*_RULES, *_DEFAULTS])
        options = _DEFAULTS | given
        self.rules = Rules(**{name: given[name] for name in _RULES if name in given})
        self.fractions = checked_fractions(options["fractions"])
        self.actions = count_actions(self.fractions)
        kind = one_of("observation", options["observation"], KINDS)
        self.observer = observer(kind, self.rules.size, self.actions)
        reward = one_of("reward", options["reward"], ("outcome", "shaped"))
        shaping = real_number("shaping", options["shaping"], 0, MAX_SHAPING)
        self.shaping = shaping if reward == "shaped" else 0.0
        self.strict = flag("strict", options["strict"])
        self.renderer = Renderer(options["render_mode"])
        self._replays = options["replays"]

    def observation_space(self) -> "gymnasium.spaces.Box[np.float32]":  # not generic in 1.2.2
        return gymnasium.spaces.Box(self.observer.low, self.observer.high, dtype=np.float32)

    def action_space(self) -> gymnasium.spaces.Discrete[np.int64]:
        return gymnasium.spaces.Discrete(self.actions)

    def recorder(self, batch: Batch) -> Recorder | None:
        return None if self._replays is None else Recorder(self._replays, batch)
