"""A run's settings as TOML."""

import dataclasses
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args, get_type_hints

from gridwar_env.agents.paths import path_beside, spec_beside
from gridwar_env.checks import InputError, known_keys, prefixed
from gridwar_env.encoding.observations import WITH_TERRAIN
from gridwar_env.files import check_version, read_text
from gridwar_env.game.maps.choice import NAMES as MAP_NAMES
from gridwar_env.game.maps.choice import as_map
from gridwar_env.game.rules import RANGED, without_unused
from gridwar_env.game.typed_options import typed_range
from gridwar_env.learn.config import SELF, TD_SETTINGS, TrainConfig, fitted_defaults
from gridwar_env.learn.config_checks import check_each
from gridwar_env.options import field_names
from gridwar_env.tasks import parse_task, with_task_rules

VERSION = 4
RUN_CONFIG = "config.toml"  # its name in a run folder
RUN_VERSIONS = "versions.json"
RUN_CHECKPOINTS = "checkpoints"
MAX_FILE_BYTES = 2**20
_AGENT_KEYS = ("opponent", "start_from", "mix", "playout_policy", "report")

# The parser's memory grows with the square of a key's parts: 20 kB of them take 400 MB.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*){32}""")


def load_config(path: Path, base: TrainConfig | None = None, *later: dict[str, Any]) -> TrainConfig:
    """Read a TOML file, which overrides `base` or the defaults. `later` overrides the file."""
    text = read_text(path, "the config file", MAX_FILE_BYTES)
    if _LONG_KEY.search(text):
        raise InputError(f"the config file {path} has a key of more than 32 parts")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"the config file {path} is not valid TOML: {error}") from None
    with prefixed(f"in the config file {path}: "), _with_line(text):
        check_version(table.pop("version", VERSION), VERSION, "it")
        known_keys("key", table, field_names(TrainConfig))
        values = {key: as_setting(key, value) for key, value in table.items()}
        if path.name != RUN_CONFIG or not (path.parent / RUN_VERSIONS).exists():
            values = {key: _beside(path, key, value) for key, value in values.items()}
        check_each(overlaid(base := base or TrainConfig(), values))
    return overlaid(base, values, *later)


def _beside(file: Path, key: str, value: Any) -> Any:
    """Resolve a setting's relative paths from the file's folder. A run's own config skips this."""
    if isinstance(value, tuple):
        return tuple(_beside(file, key, each) for each in value)
    if not isinstance(value, str) or value in (SELF, ""):
        return value
    if key == "map" and value.partition(":")[0] not in MAP_NAMES:
        return path_beside(file, value, wins=False)
    return spec_beside(file, value, wins=False) if key in _AGENT_KEYS else value


@contextmanager
def _with_line(text: str) -> Iterator[None]:
    """Add to an error the line number of the first key that it names. tomllib keeps no lines."""
    try:
        yield
    except InputError as error:
        keys = (re.match(r"\s*[\"']?(\w+)[\"']?\s*=", line) for line in text.split("\n"))
        lines = {key[1]: number for number, key in enumerate(keys, 1) if key}
        named = next((word for word in re.findall(r"\w+", str(error)) if word in lines), None)
        raise InputError(f"{error} (line {lines[named]})" if named else str(error)) from None


def overlaid(base: TrainConfig, *layers: dict[str, Any]) -> TrainConfig:
    """Apply layers of settings in order, such as a file and then flags, and fit the defaults."""
    given = {key: value for layer in layers for key, value in layer.items()}
    config, is_td = base, given.get("method", base.method) == "td"
    for layer in layers:
        config = _with_layer(config, layer, is_td)
    is_new = base == TrainConfig() or (is_td and base.method != "td")  # not a resumed run
    defaults = fitted_defaults(config) if is_new else {}
    return dataclasses.replace(config, **{k: v for k, v in defaults.items() if k not in given})


def _with_layer(base: TrainConfig, values: dict[str, Any], is_td: bool) -> TrainConfig:
    values = with_task_rules(values, "train")
    if "steps" in values or "minutes" in values:
        values = {"steps": None, "minutes": None} | values  # a new budget replaces the old
    if values.get("map") is not None:
        chosen = as_map(values["map"])
        size = chosen.layout.shape if chosen.layout else base.size
        # A run holds a user's map itself, as its file may change or move.
        values = {"size": size} | values | {"map": chosen.spec()}
    config = dataclasses.replace(base, **values)
    rules = config.rules
    settled: dict[str, Any] = {name: getattr(rules, name) for name in ("size", "fog", *RANGED)}
    if config.task is not None:  # stored in one form, so that a resumed run can be given another
        task, split = parse_task(config.task, "train")
        settled["task"] = f"{task.name}/{split}".removesuffix("/train")
    if rules.has_terrain and "observation" not in values and not is_td:
        settled["observation"] = WITH_TERRAIN.get(base.observation, base.observation)
    return dataclasses.replace(config, **settled)


def as_setting(key: str, value: object) -> object:
    """Convert a TOML value to its setting's type: TOML reads 1e6 as a float, and has no `None`."""
    if key in RANGED and isinstance(value, str):
        with prefixed(f"{key}: "):
            return typed_range(value)
    kind = get_type_hints(TrainConfig)[key]
    if (
        (key in ("size", "fog") or kind in (int, int | None))
        and isinstance(value, float)
        and value.is_integer()
    ):
        return int(value)
    if type(None) in get_args(kind) and isinstance(value, str) and value.lower() == "none":
        return None
    return tuple(value) if isinstance(value, list) else value


def config_table(config: TrainConfig) -> dict[str, Any]:
    """The config as a TOML table. `None` is left out, as it is the default wherever allowed."""
    values = without_unused(item for item in vars(config).items() if item[1] is not None)
    version = config.rules.format_version if config.observation in WITH_TERRAIN else 2
    if config.method == "td":
        version = 3
    else:
        values = {key: value for key, value in values.items() if key not in TD_SETTINGS}
    return {"version": 4 if config.task else version} | values
