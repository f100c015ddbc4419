"""The files of a training run."""

import csv
import dataclasses
import json
import logging
import platform
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import metadata
from pathlib import Path
from typing import Any

import tomli_w

from gridwar_env.agents.neural import run_policies
from gridwar_env.agents.neural.policy_file import RUN_POLICY, PolicyData, read_policy, save_policy
from gridwar_env.agents.neural.run_policies import MAX_STEPS, RUN_CURVE
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.checks import InputError, real_number, whole_number
from gridwar_env.files import DRAFTS, as_folder, locked, remove, remove_drafts, write_atomically
from gridwar_env.identity import modification
from gridwar_env.learn.checkpoint import (
    Arrays,
    DamagedCheckpointError,
    Evaluation,
    Progress,
    load_checkpoint,
    save_checkpoint,
)
from gridwar_env.learn.config_file import (
    RUN_CHECKPOINTS,
    RUN_CONFIG,
    RUN_VERSIONS,
    config_table,
)
from gridwar_env.learn.curve_plot import curve_plot
from gridwar_env.learn.policy_settings import PolicySettings
from gridwar_env.learn.settings import Settings
from gridwar_env.options import field_names
from gridwar_env.tables import Table

VERSIONS_FORMAT = 1
CHECKPOINTS_KEPT = 3

_COUNTS = ("wins", "draws", "losses")
_LOCK = ".lock"
_PACKAGES = ("gridwar", "gymnasium", "numba", "numpy")
_TORCH_PACKAGES = ("sb3-contrib", "stable-baselines3", "torch")
_log = logging.getLogger(__name__)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.tensorboard = path / "tensorboard"
        self.report = path / "report.csv"
        self._checkpoints = path / RUN_CHECKPOINTS

    def require_unused(self) -> None:
        entries = self.path.iterdir() if as_folder("out", self.path).exists() else ()
        if any(not entry.name.startswith(_LOCK) and not entry.match(DRAFTS) for entry in entries):
            raise InputError(
                f"{self.path} is not empty: choose another --out, or go on with --resume"
            )

    def require_no_results(self) -> None:
        if (self.path / RUN_POLICY).exists():
            raise InputError(f"{self.path} has a policy, but no checkpoint to resume from")

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        with locked(self.path / _LOCK, f"another process is training in {self.path}"):
            for folder in (self.path, self._checkpoints, self.path / run_policies.FOLDER):
                remove_drafts(folder)
            yield

    def save_config(self, config: Settings) -> None:
        write_atomically(self.path / RUN_CONFIG, tomli_w.dumps(config_table(config)))
        if not (versions_file := self.path / RUN_VERSIONS).exists():
            used = _PACKAGES + _TORCH_PACKAGES * isinstance(config, PolicySettings)
            versions = {name: metadata.version(name) for name in used}
            system = {"python": platform.python_version(), "platform": platform.platform()}
            entry = {"version": VERSIONS_FORMAT, **versions, **system}
            write_atomically(versions_file, json.dumps(entry, indent=2) + "\n")

    def save_checkpoint(self, tensors: Arrays, progress: Progress) -> None:
        self._checkpoints.mkdir(exist_ok=True)
        path = self._checkpoints / f"step-{progress.steps:012}.safetensors"
        save_checkpoint(path, tensors, progress)
        for old in [other for other in self._newest_first() if other <= path][CHECKPOINTS_KEPT:]:
            remove(old)

    def has_checkpoint(self) -> bool:
        return bool(self._newest_first())

    def load_checkpoint(self) -> tuple[Arrays, Progress] | None:
        """The newest undamaged checkpoint, or `None` if the run has saved none."""
        paths = self._newest_first()
        for path in paths:
            try:
                return load_checkpoint(path)
            except DamagedCheckpointError as error:
                if path == paths[-1]:
                    raise
                _log.warning("%s: trying the one before it", error)
        return None

    def best(self) -> dict[str, Any] | None:
        """The best policy's steps and selection score. It may be newer than any checkpoint."""
        if not (self.path / RUN_POLICY).exists():
            return None
        try:
            training = read_policy(self.path).training
            return {
                "steps": whole_number("steps", training["steps"], 0, MAX_STEPS),
                "selection_score": real_number("its score", training["selection_score"], 0, 1),
            }
        except (InputError, KeyError, TypeError) as error:
            _log.warning("The next evaluation replaces the run's unreadable policy: %s", error)
            return None

    def keep_policy(
        self, policy: PolicyData | ValueData, config: Settings, steps: int, steps_before: int
    ) -> None:
        """Save a policy before it is evaluated. The first is also saved as best, with score 0."""
        (path := run_policies.policy_path(self.path, steps)).parent.mkdir(exist_ok=True)
        training = {"steps": steps, "steps_before": steps_before, **_provenance(config)}
        save_policy(path, dataclasses.replace(policy, training=training))
        if not (self.path / RUN_POLICY).exists():
            self.save_best(policy, config, steps, 0.0)

    def save_best(
        self, policy: PolicyData | ValueData, config: Settings, steps: int, score: float
    ) -> None:
        training = {"steps": steps, "selection_score": score, **_provenance(config)}
        save_policy(self.path / RUN_POLICY, dataclasses.replace(policy, training=training))

    def save_curve(self, evaluations: list[Evaluation]) -> None:
        table = Table(field_names(Evaluation), list(map(dataclasses.astuple, evaluations)))
        self._save_view(RUN_CURVE, table.csv())

    def save_plot(self, evaluations: list[Evaluation], opponent: str) -> None:
        self._save_view("curve.png", curve_plot(evaluations, opponent))

    def _save_view(self, name: str, content: bytes | str) -> None:
        """The checkpoint holds it all, so a spreadsheet that keeps the file open stops no run."""
        try:
            write_atomically(self.path / name, content)
        except PermissionError as error:
            _log.warning("%s is not up to date: %s", self.path / name, error.strerror)

    def has_report_for(self, config: Settings) -> bool:
        if not self.report.exists():
            return False
        rows = csv.DictReader(self.report.read_text("utf-8", "replace").splitlines())
        with suppress(KeyError, TypeError, ValueError, csv.Error):
            found = [(row["opponent"], sum(int(row[key]) for key in _COUNTS)) for row in rows]
            boards = config.distinct_boards()
            return found == [(each, own.report_games) for own in boards for each in config.report]
        return False

    def save_report(self, table: Table) -> None:
        write_atomically(self.report, table.csv())

    def _newest_first(self) -> list[Path]:
        return sorted(self._checkpoints.glob("step-*.safetensors"), reverse=True)


def _provenance(config: Settings) -> dict[str, Any]:
    return {"config": config_table(config), "modified": modification()}
