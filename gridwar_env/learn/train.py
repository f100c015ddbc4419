"""The training loop: update, evaluate now and then, and save."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from gridwar_env.bots.policy import PolicyAgent
from gridwar_env.checks import InputError
from gridwar_env.core.streams import SELECTION
from gridwar_env.evaluation.match import match_for
from gridwar_env.evaluation.setup import Setup
from gridwar_env.learn.checkpoint import Evaluation, Progress
from gridwar_env.learn.config import TrainConfig
from gridwar_env.learn.ppo import PPO
from gridwar_env.learn.run_folder import RunFolder


def train(
    config: TrainConfig,
    out: Path,
    resume: bool = False,
    on_update: Callable[[Progress], None] = lambda progress: None,
) -> Progress:
    """Train until the budget is used, or until Ctrl-C, and leave a run folder in `out`."""
    config.check()
    folder = RunFolder(out)
    if not resume:
        folder.require_unused()
    learner = PPO(config)  # before anything is written: it checks the opponent and the device
    with folder.locked(), _stop_requests() as stop:
        progress = Progress()
        if not resume:
            folder.require_unused()  # another run may have come and gone since
        elif checkpoint := folder.load_checkpoint():
            tensors, progress = checkpoint
            if progress.evaluations and progress.evaluations[-1].steps == progress.steps:
                _require_budget(config, progress)
            learner.restore(tensors, progress.steps)
        else:
            folder.require_no_results()
        folder.save_config(config)
        with SummaryWriter(str(folder.tensorboard), purge_step=progress.steps + 1) as log:
            _Run(config, folder, learner, progress, log).go(stop, on_update)
    return progress


class _Run:
    def __init__(
        self,
        config: TrainConfig,
        folder: RunFolder,
        learner: PPO,
        progress: Progress,
        log: SummaryWriter,
    ) -> None:
        self.config, self.folder, self.learner = config, folder, learner
        self.progress, self.log = progress, log
        best = folder.best()
        self.best_score = best["selection_score"] if best else -1.0

    def go(self, stop: threading.Event, on_update: Callable[[Progress], None]) -> None:
        config, progress = self.config, self.progress
        began = time.monotonic() - progress.seconds
        last = False
        while not last:
            before = progress.steps
            metrics = self.learner.update(config.progress(progress.steps, progress.seconds))
            progress.steps, progress.seconds = self.learner.steps, time.monotonic() - began
            for name, value in (metrics | {"time/fps": progress.steps / progress.seconds}).items():
                self.log.add_scalar(name, value, progress.steps)
            last = stop.is_set() or config.progress(progress.steps, progress.seconds) >= 1
            if last or progress.steps // config.eval_every > before // config.eval_every:
                self.folder.save_checkpoint(
                    self.learner.state(), progress
                )  # should evaluating fail
                self.evaluate()
                self.folder.save_checkpoint(self.learner.state(), progress)
                self.folder.save_curve(progress.evaluations)
            on_update(progress)
        self.folder.save_plot(progress.evaluations, config.opponent)

    def evaluate(self) -> None:
        """Score the policy as it would be exported, and keep it if it is the best so far."""
        config, policy = self.config, self.learner.export()
        setup = Setup(
            config.eval_games, config.seed, config.size, config.max_rounds, config.tiebreak
        )
        learner = PolicyAgent("the learner", policy, sample=False, seed=0)
        result = match_for(SELECTION, learner, config.opponent, setup)
        if result.forfeits:  # they would pass for the learner's wins
            raise InputError(next(iter(result.forfeits)))
        evaluation = Evaluation(
            self.progress.steps,
            round(self.progress.seconds, 1),
            result.wins,
            result.draws,
            result.losses,
            result.score,
            *result.score_interval,
        )
        self.progress.evaluations.append(evaluation)
        self.log.add_scalar("eval/score", result.score, evaluation.steps)
        if result.score >= self.best_score:
            self.best_score = result.score
            self.folder.save_policy(policy, config, evaluation)


def _require_budget(config: TrainConfig, progress: Progress) -> None:
    if config.progress(progress.steps, progress.seconds) >= 1:
        raise InputError(
            f"the run has used its budget, with {progress.steps:,} steps in "
            f"{progress.seconds / 60:.1f} minutes: give a larger total with --steps or --minutes"
        )


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C or SIGTERM into a request to stop. A second one acts at once."""
    stop = threading.Event()
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main_thread else ()
    previous = {number: signal.getsignal(number) for number in numbers}

    def restore() -> None:
        for number, handler in previous.items():
            signal.signal(number, handler)

    def request(*_: object) -> None:
        stop.set()
        restore()
        os.write(2, b"Finishing this update, and saving. A second Ctrl-C quits at once.\n")

    for number in numbers:
        signal.signal(number, request)
    try:
        yield stop
    finally:
        restore()
