"""The names under which Minari's own collector has stored the v1 ids in datasets."""

from gridwar_env.envs.single import GridWarEnv
from gridwar_env.envs.vector import GridWarVectorEnv

GridWarEnvV1, GridWarVectorEnvV1 = GridWarEnv, GridWarVectorEnv
