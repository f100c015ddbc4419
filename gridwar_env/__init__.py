"""GridWar: a two-player grid wargame with supply lines and Lanchester combat, for RL.

The names below, the command line, and the modules `jax`, `openspiel`, `ray` and `sb3` are public.
"""

import gymnasium as _gymnasium
import pettingzoo as _pettingzoo

from gridwar_env.agents.load import make_agent
from gridwar_env.agents.loaded import Policy, load_policy
from gridwar_env.agents.neural.function import policy_agent
from gridwar_env.agents.neural.team import team_agent
from gridwar_env.agents.play_out import play_out as _play_out
from gridwar_env.agents.protocol import BatchAgent
from gridwar_env.agents.protocol import GameAgent as Agent
from gridwar_env.datasets import record_dataset
from gridwar_env.encoding.encoder import Encoder
from gridwar_env.encoding.observations import observe
from gridwar_env.encoding.observations import observe_batch as _observe_batch
from gridwar_env.envs.aec import env
from gridwar_env.envs.batched import BatchEnv, BatchStep
from gridwar_env.envs.parallel import parallel_env
from gridwar_env.envs.team import TeamEnv, TeamStep
from gridwar_env.envs.team_parallel import team_env
from gridwar_env.evaluation.benchmark import benchmark
from gridwar_env.evaluation.compare import compare
from gridwar_env.evaluation.leaderboard import leaderboard
from gridwar_env.evaluation.match import match
from gridwar_env.evaluation.stats.benchmark import Benchmark
from gridwar_env.evaluation.stats.comparison import Comparison
from gridwar_env.evaluation.stats.standings import Leaderboard
from gridwar_env.evaluation.stats.summary import MatchResult, Sweep
from gridwar_env.evaluation.sweep import sweep
from gridwar_env.game.actions import to_move
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.events import Event, Events
from gridwar_env.game.game import Game
from gridwar_env.game.moves import Direction, Move
from gridwar_env.game.terrain import Terrain
from gridwar_env.learn.runs import Run, train
from gridwar_env.render import notebook_picture as _notebook_picture
from gridwar_env.replays.replay import Replay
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
    "Event",
    "Events",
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
    "TeamEnv",
    "TeamStep",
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
    "team_agent",
    "team_env",
    "to_move",
    "train",
]

_pettingzoo.register("aec", "gridwar/gridwar-v0", env)
_pettingzoo.register("parallel", "gridwar/gridwar-v0", parallel_env)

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

# The methods that need layers above the game's.
GameBatch._observe, GameBatch._play_out = _observe_batch, _play_out
Game._repr_png_ = _notebook_picture  # type: ignore[attr-defined]
