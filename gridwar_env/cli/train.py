"""Train an agent by afterstate TD, PPO, a league or search distillation, into a run folder."""

import dataclasses
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import tyro

from gridwar_env.agents.registry import is_built_in
from gridwar_env.checks import InputError
from gridwar_env.cli import INTERRUPTED
from gridwar_env.cli.output import (
    Printing,
    Switch,
    Ticker,
    as_command,
    out_folder,
    playing,
    print_json,
    progress_bar,
)
from gridwar_env.cli.parsing import parse, refuse_repeats
from gridwar_env.evaluation.reports.report import modified_game
from gridwar_env.game.rules import as_flag
from gridwar_env.identity import modification
from gridwar_env.learn.checkpoint import Progress
from gridwar_env.learn.config_file import settled
from gridwar_env.learn.methods import AllSettings
from gridwar_env.learn.report import report
from gridwar_env.learn.run_folder import RunFolder
from gridwar_env.learn.runs import TrainOptions
from gridwar_env.learn.settings import Settings
from gridwar_env.learn.train import is_finished, train
from gridwar_env.options import option, option_of
from gridwar_env.tables import Table

VERSION = 1


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Arguments(Printing, TrainOptions):
    out: Path | None = option(  # type: ignore[assignment]
        None, "The run folder, which must be new or empty. By default, runs/DATE-TIME."
    )
    callback: tyro.conf.Suppress[Any] = None
    resume: Switch = option_of(TrainOptions, "resume")


def run(arguments: Sequence[str]) -> int:
    given = parse(_Arguments, arguments, "train", __doc__, negations=True)
    refuse_repeats(arguments, "mix", "report", "sizes")
    if given.resume and given.out is None:
        raise InputError("--resume needs --out, the folder of the run")
    config = settled(given.given(AllSettings), given.config, given.out if given.resume else None)
    with out_folder(given.out) as out, progress_bar() as bar, redirect_stdout(sys.stderr):
        ticker = Ticker(bar)

        def show(progress: Progress, metrics: dict[str, float]) -> bool:
            speed = f"{progress.steps:,} steps, {progress.steps / progress.seconds:,.0f} a second"
            used = config.progress(progress.steps, progress.seconds)
            ticker.show(speed, used, 1)
            if progress.is_evaluated:
                last = progress.evaluations[-1]
                minutes, seconds = divmod(round(last.seconds), 60)
                bar.console.print(
                    f"{minutes:>3}:{seconds:02} {last.steps:>12,} steps {last.score:>7.1%} "
                    f"against {config.opponent}",
                    soft_wrap=True,
                )
            return False

        def show_games(played: int, total: int) -> None:
            ticker.show(f"Evaluating: {played:,} of {total:,} games")

        progress = train(config, out, given.resume, show, show_games)

    finished = is_finished(config, progress)
    best = RunFolder(out).best() or {}
    folder = f"./{out}" if is_built_in(str(out)) else str(out)
    if finished and not given.json:
        policy = "the policy of step {steps:,}, {selection_score:.1%} in selection".format(**best)
        print(f"Saved in {out}: {policy}.", flush=True)
    with playing(None) as on_progress:
        table = report(config, out, on_progress) if finished else Table((), ())
    if given.json:
        rows = table.dicts()
        totals = {"steps": progress.steps, "seconds": progress.seconds, "finished": finished}
        print_json({"version": VERSION, "out": str(out), **totals, "best": best, "report": rows})
    elif finished:
        if table.rows:
            count = "" if "size" in table.header else f"{config.report_games} "
            print(f"On {count}fresh games{' each' * bool(count)}{modified_game(modification())}:")
            print(_readable(table).text())
        print(f"Test it further: {_test_command(config, folder)}")
    else:
        print(f"Stopped and saved. Go on with: {as_command('train', '--out', folder, '--resume')}")
    return 0 if finished else INTERRUPTED


def _readable(report: Table) -> Table:
    rows = [
        (name, *size, f"{wins}-{draws}-{losses}", f"{score:.1%}", f"{low:.1%} to {high:.1%}")
        for name, wins, draws, losses, score, low, high, *size in report.rows
    ]
    board = ("Board",) * ("size" in report.header)
    return Table(("Against", *board, "Wins-draws-losses", "Score", "95% interval"), rows)


def _test_command(config: Settings, folder: str) -> str:
    if config.task:
        # The test games are for the final score, so they are not suggested.
        return as_command(
            "match", folder, "champion", "--task", f"{config.task.partition('/')[0]}/train"
        )
    words = [config.opponent]
    for name in config.rule_options():
        if getattr(config, name) != getattr(Settings, name):
            words += [f"--{name.replace('_', '-')}", as_flag(getattr(config, name))]
    return as_command("match", folder, *words)
