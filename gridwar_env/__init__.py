"""GridWar: a two-player grid wargame with supply lines and Lanchester combat, for RL.

The names in `__init__.pyi` are public, and each is imported at its first use. So are the command
line, and the modules `jax`, `openspiel`, `ray` and `sb3`.
"""

import gymnasium as _gymnasium
import lazy_loader as _lazy_loader
import pettingzoo as _pettingzoo

from gridwar_env import identity as _identity

__version__ = "0.1.0"

_identity.watch_imports()
__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)

_pettingzoo.register("aec", "gridwar/gridwar-v0", "gridwar_env.envs.aec:env")
_pettingzoo.register("parallel", "gridwar/gridwar-v0", "gridwar_env.envs.parallel:parallel_env")
_pettingzoo.register("parallel", "gridwar/team-v0", "gridwar_env.envs.team_parallel:team_env")

# The v0 ids stay because stored datasets name them.
for _id, _observation, _reward in (
    ("GridWar-v0", "board", "outcome"),
    ("GridWarLocal-v0", "local", "shaped"),
    ("GridWar-v1", "planes", "shaped"),
    ("GridWarLocal-v1", "local-v1", "shaped"),
):
    _gymnasium.register(
        _id,
        entry_point="gridwar_env.envs.single:GridWarGym",
        vector_entry_point="gridwar_env.envs.vector:GridWarGymVector",
        kwargs={"observation": _observation, "reward": _reward},
    )
