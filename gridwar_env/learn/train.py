"""The training loop: update, evaluate now and then, and save."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from gridwar_env.agents.load import load
from gridwar_env.agents.neural.policy import stored_agent
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.checks import InputError
from gridwar_env.evaluation.pairing import Pairing
from gridwar_env.evaluation.schedule import Schedule
from gridwar_env.evaluation.setup import OnProgress, Setup
from gridwar_env.evaluation.stats.intervals import mean_score
from gridwar_env.evaluation.stats.summary import MatchResult, summarise
from gridwar_env.game.rules import as_board
from gridwar_env.game.streams import SELECTION
from gridwar_env.learn.checkpoint import Arrays, Evaluation, Progress
from gridwar_env.learn.learner import Learner
from gridwar_env.learn.methods import make_learner
from gridwar_env.learn.report import refuse_forfeits
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.settings import Settings
from gridwar_env.parallel.stopwatch import Stopwatch

_STOPS = ("SIGINT", "SIGTERM", "SIGBREAK")  # the last is how one process stops another on Windows
_GRACE = 0.4  # seconds in which an evaluation may still finish, after Ctrl-C

# Gets the metrics of each update, and returns whether to stop.
OnUpdate = Callable[[Progress, dict[str, float]], bool]


def train(
    config: Settings,
    out: Path,
    resume: bool = False,
    on_update: OnUpdate = lambda progress, metrics: False,
    on_games: OnProgress = lambda played, total: None,
) -> Progress:
    """Train until the budget is used, Ctrl-C or `on_update` stops it, and leave a run in `out`."""
    config.check()
    folder = RunFolder(out)
    if not resume:
        folder.require_unused()
    # Loading the agents and the learner checks them and the device, before anything is written.
    for agent in map(load, (config.opponent, *config.report)):
        for board in config.boards():
            load(agent, board.rules)
    has_begun = resume and folder.has_checkpoint()
    with (
        closing(make_learner(config, fresh=not has_begun)) as learner,
        folder.locked(),
        _stop_requests() as stop,
    ):
        progress = Progress()
        if not resume:
            folder.require_unused()  # another run may have used it before we took the lock
        elif checkpoint := folder.load_checkpoint():
            tensors, progress = checkpoint
            if not is_finished(config, progress):
                _restore(learner, tensors, progress.steps)
            elif not config.report or folder.has_report_for(config):
                raise InputError(
                    f"the run has used its budget, with {progress.steps:,} steps in "
                    f"{progress.seconds / 60:.1f} minutes: give a larger total with --steps "
                    "or --minutes"
                )
        else:
            folder.require_no_results()
        folder.save_config(config)
        if progress.evaluations:
            folder.save_curve(progress.evaluations)  # the run may have been killed before saving it
        if not is_finished(config, progress):
            with suppress(_Abandoned):
                _Run(config, folder, learner, progress, stop, on_games).go(on_update)
        if progress.evaluations:
            folder.save_plot(progress.evaluations, config.opponent)
    progress.interrupted = stop.is_set()
    return progress


def _restore(learner: Learner, tensors: Arrays, steps: int) -> None:
    try:
        learner.restore(tensors, steps)
    except (LookupError, TypeError, ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"the checkpoint does not fit the run's config: {error!r}") from error


class _Run:
    def __init__(
        self,
        config: Settings,
        folder: RunFolder,
        learner: Learner,
        progress: Progress,
        stop: threading.Event,
        on_games: OnProgress,
    ) -> None:
        from gridwar_env.learn.event_log import EventLog  # protobuf would slow every command

        self.config, self.folder, self.learner = config, folder, learner
        self.progress, self.stop, self.on_games = progress, stop, on_games
        self.events = EventLog(folder.tensorboard, progress.steps + 1)
        best = folder.best()
        self.best_score = best["selection_score"] if best else -1.0

    def go(self, on_update: OnUpdate) -> None:
        config, progress = self.config, self.progress
        if progress.steps and not progress.is_evaluated:  # killed during an evaluation
            self.evaluate(self.learner.state(), self.learner.export())
        earlier, last = progress.seconds, self.stop.is_set() or is_finished(config, progress)
        with Stopwatch().running() as watch:  # compiling and suspension do not count as time
            while not last:
                before = progress.steps
                metrics = self.learner.update(config.progress(progress.steps, progress.seconds))
                progress.steps, progress.seconds = self.learner.steps, earlier + watch.seconds
                metrics["time/fps"] = progress.steps / progress.seconds
                self.events.add(progress.steps, metrics)
                last = self.stop.is_set() or config.progress(progress.steps, progress.seconds) >= 1
                if last or progress.steps // config.eval_every > before // config.eval_every:
                    self.save(before)
                    metrics["eval/score"] = progress.evaluations[-1].score
                    last |= self.stop.is_set()
                if on_update(progress, metrics) and not last:
                    last = True
                    if not progress.is_evaluated:
                        self.save(before)

    def save(self, steps_before: int) -> None:
        """Save the update that began at `steps_before`. Evaluating may be slow, so it is last."""
        state, policy = self.learner.state(), self.learner.export()
        self.folder.save_checkpoint(state, self.progress)
        self.folder.report.unlink(missing_ok=True)  # it describes an earlier end of the run
        self.folder.keep_policy(policy, self.config, self.progress.steps, steps_before)
        self.evaluate(state, policy)

    def evaluate(self, state: Arrays, policy: PolicyData | ValueData) -> None:
        """Score the policy as it would be exported, and keep it if it is the best so far."""
        config, progress = self.config, self.progress
        setups = [
            Setup(games=board.eval_games, seed=config.seed, **board.rule_options())
            for board in config.distinct_boards()
        ]
        deadline = time.monotonic() + _GRACE

        def watch(played: int, total: int) -> None:
            self.on_games(played, total)
            if self.stop.is_set() and played < total and time.monotonic() > deadline:
                raise _Abandoned

        agents = stored_agent("the learner", policy), load(config.opponent, config.rules)
        with Schedule(dict.fromkeys(setups), agents, watch) as schedule:
            pairings = [Pairing(agents, setup) for setup in setups]
            results = list(map(summarise, schedule.play(pairings, stream=SELECTION)))
        for result in results:
            refuse_forfeits(result)
        progress.evaluations.append(point := _evaluation(progress, results))
        by_board = {
            f"eval/score_{as_board(setup.rules.shape)}": result.score
            for setup, result in zip(setups, results, strict=True)
        }
        self.events.add(
            progress.steps, {"eval/score": point.score} | (by_board if setups[1:] else {})
        )
        if point.score >= self.best_score:
            self.best_score = point.score
            self.folder.save_best(policy, config, progress.steps, point.score)
        self.folder.save_checkpoint(state, progress)
        self.folder.save_curve(progress.evaluations)


def _evaluation(progress: Progress, results: list[MatchResult]) -> Evaluation:
    """Each board counts alike in the score, however many games it had."""
    wins, draws, losses = np.sum([(r.wins, r.draws, r.losses) for r in results], axis=0).tolist()
    scores = mean_score([(each.score, *each.score_interval) for each in results])
    return Evaluation(progress.steps, round(progress.seconds, 1), wins, draws, losses, *scores)


class _Abandoned(Exception):
    """Ctrl-C has cut an evaluation short. A resumed run begins with that evaluation."""


def is_finished(config: Settings, progress: Progress) -> bool:
    return progress.is_evaluated and config.progress(progress.steps, progress.seconds) >= 1


@contextmanager
def _stop_requests() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C or SIGTERM into a request to stop. A second one acts at once."""
    stop = threading.Event()
    on_main_thread = threading.current_thread() is threading.main_thread()
    numbers = [each for each in signal.Signals if each.name in _STOPS and on_main_thread]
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
