"""GridWar: a two-player grid wargame with supply lines and Lanchester combat, for RL.

The names below, the command line, and the modules `jax`, `openspiel`, `ray` and `sb3` are public.
"""

from gridwar_env import _startup  # noqa: F401 (before the slow imports)

# isort: split
import gymnasium as _gymnasium
import pettingzoo as _pettingzoo

from gridwar_env.agents.load import make_agent
from gridwar_env.agents.loaded import Policy, load_policy
from gridwar_env.agents.neural.function import policy_agent
from gridwar_env.agents.protocol import BatchAgent
from gridwar_env.agents.protocol import GameAgent as Agent
from gridwar_env.datasets import record_dataset
from gridwar_env.encoding.actions import to_move
from gridwar_env.encoding.encoder import Encoder
from gridwar_env.envs.aec import env
from gridwar_env.envs.batched import BatchEnv, BatchStep
from gridwar_env.envs.parallel import parallel_env
from gridwar_env.evaluation.benchmark import benchmark
from gridwar_env.evaluation.compare import compare
from gridwar_env.evaluation.leaderboard import leaderboard
from gridwar_env.evaluation.match import match
from gridwar_env.evaluation.stats.benchmark import Benchmark
from gridwar_env.evaluation.stats.comparison import Comparison
from gridwar_env.evaluation.stats.standings import Leaderboard
from gridwar_env.evaluation.stats.summary import MatchResult, Sweep
from gridwar_env.evaluation.sweep import sweep
from gridwar_env.game.game import Game
from gridwar_env.game.moves import Direction, Move
from gridwar_env.game.terrain import Terrain
from gridwar_env.learn.runs import Run, train
from gridwar_env.replays.replay import Replay
from gridwar_env.sim.game_batch import GameBatch, observe
from gridwar_env.tasks import TASKS, Task

__version__ = "0.1.0"

__all__ = [
    "TASKS",
    "Agent",
    "BatchAgent",
    "BatchEnv",
    "BatchStep",
    "Benchmark",
    "Comparison",
    "Direction",
    "Encoder",
    "Game",
    "GameBatch",
    "Leaderboard",
    "MatchResult",
    "Move",
    "Policy",
    "Replay",
    "Run",
    "Sweep",
    "Task",
    "Terrain",
    "benchmark",
    "compare",
    "env",
    "leaderboard",
    "load_policy",
    "make_agent",
    "match",
    "observe",
    "parallel_env",
    "policy_agent",
    "record_dataset",
    "sweep",
    "to_move",
    "train",
]

_pettingzoo.register("aec", "gridwar/gridwar-v0", env)
_pettingzoo.register("parallel", "gridwar/gridwar-v0", parallel_env)

_V0 = "gridwar_env.envs.single:GridWarEnv", "gridwar_env.envs.vector:GridWarVectorEnv"
_V1 = "gridwar_env.envs.v1:GridWarEnvV1", "gridwar_env.envs.v1:GridWarVectorEnvV1"
for _id, (_single, _vector), _options in (
    ("GridWar-v0", _V0, {}),
    ("GridWarLocal-v0", _V0, {"observation": "local", "reward": "shaped"}),
    ("GridWar-v1", _V1, {"observation": "planes", "reward": "shaped"}),
    ("GridWarLocal-v1", _V1, {"observation": "local-v1", "reward": "shaped"}),
):
    _gymnasium.register(_id, entry_point=_single, vector_entry_point=_vector, kwargs=_options)
    if _id.endswith("-v1"):
        # Gymnasium would otherwise warn that version 0 is out of date, and give version 1 for a
        # bare "GridWar". Either would break existing programs.
        _gymnasium.spec(_id).name = _id
