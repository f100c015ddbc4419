"""Every environment behind one small interface."""

import gymnasium
import numpy as np

import gridwar_env as gw
from gridwar_env.sb3 import GridWarVecEnv

BATCHED = ("batch", "vector", "sb3")
KINDS = ("aec", "parallel", "single", *BATCHED)
COUNT = 3


class AnyEnv:
    """`reset` and `hold` return the observations as rows. The opponent holds too."""

    def __init__(self, kind, **options):
        versus = {"opponent": "hold"} | options
        self.kind = kind
        self.env = {
            "aec": lambda: gw.env(**options),
            "parallel": lambda: gw.parallel_env(**options),
            "single": lambda: gymnasium.make("GridWar-v1", **versus).unwrapped,
            "batch": lambda: gw.BatchEnv(COUNT, **options),
            "vector": lambda: gymnasium.make_vec("GridWar-v1", COUNT, **versus),
            "sb3": lambda: GridWarVecEnv(COUNT, **versus),
        }[kind]()

    @property
    def games(self):
        own = self.env.unwrapped
        return own.games.copy() if self.kind in BATCHED else gw.GameBatch.of([own.game])

    def reset(self, seed=0, options=None):
        if self.kind != "sb3":
            return self._rows(self.env.reset(seed=seed, options=options))
        self.env.seed(seed)
        self.env.set_options(options)
        return self.env.reset()

    def hold(self):
        actions = np.zeros(COUNT, int) if self.kind in BATCHED else 0
        if self.kind == "parallel":
            actions = dict.fromkeys(self.env.agents, np.zeros(self.env.game.owner.size, int))
        return self._rows(self.env.step(actions))

    def _rows(self, result):
        if self.kind == "aec":
            return self.env.last()[0]["observation"][None]
        if self.kind == "parallel":
            return np.array([each["observation"] for each in result[0].values()])
        if self.kind == "batch":
            return result.observation
        return result[0][None] if self.kind == "single" else result[0]
