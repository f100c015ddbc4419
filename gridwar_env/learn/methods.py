"""From a config to the learner of its method."""

import logging

import torch

from gridwar_env.agents.factory import make_agent
from gridwar_env.agents.neural.policy import PolicyAgent
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.registry import is_built_in
from gridwar_env.checks import InputError
from gridwar_env.files import as_path
from gridwar_env.learn.checkpoint import DamagedCheckpointError, Tensors
from gridwar_env.learn.config import TrainConfig
from gridwar_env.learn.distill.student import Student
from gridwar_env.learn.learner import Learner
from gridwar_env.learn.networks import check_fits
from gridwar_env.learn.ppo import PPO
from gridwar_env.learn.run_folder import RunFolder

_log = logging.getLogger(__name__)


def make_learner(config: TrainConfig, fresh: bool = True) -> Learner:
    """One that is to be restored is not `fresh`, and does without the policy to start from."""
    torch.set_num_threads(config.threads)
    start = _start(config.start_from, config) if fresh and config.start_from else None
    learner = Student(config) if config.method == "distill" else PPO(config)
    if start:
        learner.start_from(*start)
    return learner


def _start(spec: str, config: TrainConfig) -> tuple[PolicyData, Tensors]:
    agent = make_agent(spec)
    if not isinstance(agent, PolicyAgent):
        raise InputError(f"start_from must name a policy, and {spec} has no weights")
    check_fits(agent.data, config)
    checkpoint = None
    if config.method == "distill" and not is_built_in(spec):
        try:
            checkpoint = RunFolder(as_path("start_from", spec)).load_checkpoint()
        except DamagedCheckpointError as error:
            _log.warning("The value network begins anew: %s", error)
    return agent.data, checkpoint[0] if checkpoint else {}
