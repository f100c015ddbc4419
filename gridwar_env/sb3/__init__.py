"""For stable-baselines3: a batched env and a feature extractor. It needs the `train` extra."""

from gridwar_env.checks import needs_extra

with needs_extra("train", "gridwar_env.sb3"):
    from gridwar_env.sb3.extractor import ActiveCellExtractor
    from gridwar_env.sb3.vec_env import GridWarVecEnv

__all__ = ["ActiveCellExtractor", "GridWarVecEnv"]
