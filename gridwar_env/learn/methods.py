"""Builds the learner of a config's method."""

import logging

from gridwar_env.agents.load import load
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.registry import is_built_in
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.checks import InputError, needs_extra
from gridwar_env.files import as_path
from gridwar_env.learn.checkpoint import Arrays, DamagedCheckpointError
from gridwar_env.learn.config import TrainConfig
from gridwar_env.learn.learner import Learner
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.td.learner import TD

_log = logging.getLogger(__name__)


def make_learner(config: TrainConfig, fresh: bool = True) -> Learner:
    """Build the learner. Pass `fresh=False` if it will be restored, which skips `start_from`."""
    start = _start(config.start_from) if fresh and config.start_from else None
    if config.method == "td":
        if isinstance(start, PolicyData):
            raise InputError(
                f"{config.start_from} is a policy network, and method 'td' needs a value network"
            )
        return TD(config, start)
    if isinstance(start, ValueData):
        raise InputError(
            f"{config.start_from} is a value network, which only method 'td' starts from"
        )
    return _with_torch(config, start)


def _with_torch(config: TrainConfig, start: PolicyData | None) -> Learner:
    with needs_extra("train", f"training by the method {config.method!r}"):
        import torch

        from gridwar_env.learn.distill.student import Student
        from gridwar_env.learn.networks import check_fits
        from gridwar_env.learn.ppo import PPO

    torch.set_num_threads(config.threads)
    if start:
        check_fits(start, config)
    extras = _last_state(config.start_from) if start and config.method == "distill" else {}
    learner = Student(config) if config.method == "distill" else PPO(config)
    if start:
        learner.start_from(start, extras)
    return learner


def _start(spec: str) -> PolicyData | ValueData:
    if not (weights := load(spec).weights):
        raise InputError(f"start_from must name a policy, and {spec} has no weights")
    return weights


def _last_state(spec: str | None) -> Arrays:
    """The arrays of the latest checkpoint, if `spec` names a run folder, and otherwise none."""
    if spec is None or is_built_in(spec):
        return {}
    try:
        checkpoint = RunFolder(as_path("start_from", spec)).load_checkpoint()
    except DamagedCheckpointError as error:
        _log.warning("The value network begins anew: %s", error)
        return {}
    return checkpoint[0] if checkpoint else {}
