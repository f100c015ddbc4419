"""The learner of search distillation."""

import logging

import numpy as np
import torch

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.load import load
from gridwar_env.agents.neural.policy import compiled_choice, stored_agent
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.registry import is_built_in
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.checks import InputError
from gridwar_env.files import as_path
from gridwar_env.learn.checkpoint import Arrays, DamagedCheckpointError, part_of, within
from gridwar_env.learn.distill.examples import RecentExamples
from gridwar_env.learn.distill.labels import Positions, Search, label, split_up
from gridwar_env.learn.distill.optimizer import Optimizer
from gridwar_env.learn.distill.self_play import SelfPlay
from gridwar_env.learn.distill.settings import DistillSettings
from gridwar_env.learn.distill.value import ValueLearner
from gridwar_env.learn.learner import training_seed
from gridwar_env.learn.networks import export_policy, fitting, import_policy, policy_network
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.settings import SELF
from gridwar_env.learn.tensors import Tensors, as_arrays, as_tensors, set_up_torch
from gridwar_env.parallel.threads import pool

LOGITS_PER_LABEL = 80.0  # sharpens the exported logits, so that sampling, as in PPO, is near greedy

_log = logging.getLogger(__name__)


class Student:
    """Trains the policy by expert iteration. A step is one labelled position.

    Each update labels the positions of the previous update's games in the background, while it
    plays new games and trains on the replay buffer.
    """

    def __init__(self, config: DistillSettings, start: PolicyData | ValueData | None) -> None:
        self._config, self._device = config, set_up_torch(config)
        torch.manual_seed(training_seed(config, 0))
        self.actor = policy_network(config).to(self._device)
        self._optimizer = Optimizer(self.actor, config)
        self._value = ValueLearner(config, self._device) if config.value_channels else None
        self._fixed_playouts = _playout_policy(config, self.export())
        self._examples = RecentExamples(config.replay_size)
        self._owed = 0  # examples yet to be sampled: `epochs` for each new example
        self._positions: Positions | None = None  # played, but not labelled yet
        self._begin_at(0)
        if start:
            self._start_from(fitting(start, config), _last_state(str(config.start_from)))
        self._labeller = pool(config.ray, config.workers, label)

    def _start_from(self, policy: PolicyData, extras: Arrays) -> None:
        import_policy(self.actor, policy, LOGITS_PER_LABEL)
        if self._value:
            weights = as_tensors(part_of(extras, "value/weights"))
            if _shapes(weights) == _shapes(self._value.network.state_dict()):
                self._value.network.load_state_dict(weights)

    def update(self, progress: float) -> dict[str, float]:
        policy = self.export()
        playouts = self._fixed_playouts or stored_agent(SELF, policy)
        while self._positions is None or not len(self._positions.games):
            self._positions, _ = self._games.play(policy, playouts)
        search = Search(self._config, playouts, self._value.frozen() if self._value else None)
        self.steps += len(self._positions.games)
        pending = self._labeller.start(search, split_up(self._config, self._positions))

        self._positions, moments = self._games.play(policy, playouts)
        metrics = {"train/learning_rate": self._config.learning_rate_at(progress)}
        if losses := self._fit(progress):
            metrics["train/loss"] = float(np.mean(losses))
        if self._value and search.value:
            loss = self._value.learn(moments, search.value, progress, self._random)
            metrics["train/value_loss"] = loss

        for examples in pending():
            self._examples.add(*examples)
            self._owed += self._config.epochs * len(examples.labels)
        return metrics

    def export(self) -> PolicyData:
        return export_policy(self.actor, self._config, LOGITS_PER_LABEL)

    def state(self) -> Arrays:
        value = within("value", self._value.optimizer.state()) if self._value else {}
        return as_arrays(self._optimizer.state() | value)

    def restore(self, arrays: Arrays, steps: int) -> None:
        self._optimizer.restore(tensors := as_tensors(arrays))
        if self._value:
            self._value.optimizer.restore(part_of(tensors, "value"))
        self._begin_at(steps)

    def close(self) -> None:
        self._labeller.close()

    def _begin_at(self, steps: int) -> None:
        self.steps = steps
        self._random = np.random.default_rng(training_seed(self._config, steps))
        self._games = SelfPlay(self._config, self._random)
        self._positions = None

    def _fit(self, progress: float) -> list[float]:
        """Regress the logits on the labels by squared error, centred over the known actions."""
        losses = []
        steps, self._owed = divmod(self._owed, self._config.batch_size)
        for _ in range(steps):
            drawn = self._examples.draw(self._config.batch_size, self._random)
            seen, labels, known = (torch.from_numpy(each).to(self._device) for each in drawn)
            errors = (self.actor(seen.float()) - labels) * known
            errors = errors - known * errors.sum(1, keepdim=True) / known.sum(1, keepdim=True)
            losses.append(self._optimizer.step(errors.square().sum(1).mean(), progress))
        return losses


def _last_state(spec: str) -> Arrays:
    """The arrays of the latest checkpoint, if `spec` names a run folder, and otherwise none."""
    if is_built_in(spec):
        return {}
    try:
        checkpoint = RunFolder(as_path("start_from", spec)).load_checkpoint()
    except DamagedCheckpointError as error:
        _log.warning("The value network begins anew: %s", error)
        return {}
    return checkpoint[0] if checkpoint else {}


def _shapes(tensors: Tensors) -> dict[str, torch.Size]:
    return {name: tensor.shape for name, tensor in tensors.items()}


def _playout_policy(config: DistillSettings, own: PolicyData) -> Agent | None:
    """The fixed playout policy, or `None` to use the learner's current policy at each update."""
    is_own = config.playout_policy == SELF
    agent = stored_agent(SELF, own) if is_own else load(config.playout_policy)
    if compiled_choice(agent, config.size):
        return None if is_own else agent
    raise InputError(
        f"playout_policy {config.playout_policy!r} cannot play in compiled playouts. Name a bot, "
        "such as front_goal, or a network that sends whole stacks: a value network, or a policy "
        "that sees 'local' and does not sample"
    )
