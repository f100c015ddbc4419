"""A run's settings as TOML."""

import dataclasses
import tomllib
from pathlib import Path
from typing import Any

from gridwar_env.checks import InputError, known_keys
from gridwar_env.core.maps.choice import as_map
from gridwar_env.files import check_version, read_text
from gridwar_env.learn.config import TrainConfig
from gridwar_env.learn.config_checks import check_each

VERSION = 1
RUN_CONFIG = "config.toml"  # its name in a run folder
RUN_CHECKPOINTS = "checkpoints"
MAX_FILE_BYTES = 2**20


def load_config(path: Path, base: TrainConfig | None = None) -> TrainConfig:
    """Read a TOML file. A key that it leaves out keeps its value in `base`, or its default."""
    text = read_text(path, "the config file", MAX_FILE_BYTES)
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the config file {path} is not valid TOML: {error}") from None
    try:
        check_version(table.pop("version", VERSION), VERSION, "it")
        known_keys("key", table, [field.name for field in dataclasses.fields(TrainConfig)])
        values: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in table.items()
        }
        if "steps" in values or "minutes" in values:
            values = {"steps": None, "minutes": None} | values  # a new budget replaces the old
        config = with_own_map(dataclasses.replace(base or TrainConfig(), **values))
        check_each(config)
    except InputError as error:
        raise InputError(f"in the config file {path}: {error}") from None
    return config


def with_own_map(config: TrainConfig) -> TrainConfig:
    """A run holds a user's map itself, as its file may change or move, and takes the map's size."""
    if config.map is None:
        return config
    chosen = as_map(config.map)
    size = chosen.layout.size if chosen.layout and config.size == TrainConfig.size else config.size
    return dataclasses.replace(config, map=chosen.spelling(), size=size)


def config_table(config: TrainConfig) -> dict[str, Any]:
    """What `load_config` reads back. TOML has no `None`, which is the default wherever allowed."""
    values = {key: value for key, value in dataclasses.asdict(config).items() if value is not None}
    return {"version": VERSION} | values
