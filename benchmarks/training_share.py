"""How much of the time of a `ppo` run the environment and its opponent take."""

import functools
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any
from unittest import mock

from gridwar_env.learn import train
from gridwar_env.learn.ppo.settings import PPOSettings
from gridwar_env.sb3 import GridWarVecEnv

STEPS = 2_000_000
ENV, SELECTION = "The environment and `greedy`", "Selection games, with the policy's own moves"

_TIMED = {
    ENV: (GridWarVecEnv, ("reset", "step_async", "step_wait", "env_method")),
    SELECTION: (train._Run, ("evaluate",)),
}


def shares() -> tuple[dict[str, float], float]:
    """Each part's share of the time, and the run's steps a second."""
    spent: Counter[str] = Counter()

    def timed(part: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            began = time.perf_counter_ns()
            result = function(*arguments, **keywords)
            spent[part] += time.perf_counter_ns() - began
            return result

        return wrapper

    with tempfile.TemporaryDirectory() as folder, ExitStack() as patches:
        train.train(PPOSettings(steps=1), Path(folder, "compiles"))
        for part, (owner, names) in _TIMED.items():
            for name in names:
                patches.enter_context(
                    mock.patch.object(owner, name, timed(part, getattr(owner, name)))
                )
        run = train.train(PPOSettings(steps=STEPS), Path(folder, "timed"))
    return {part: spent[part] / 1e9 / run.seconds for part in _TIMED}, run.steps / run.seconds
