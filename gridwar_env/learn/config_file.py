"""A run's settings, from TOML files and from flags."""

import dataclasses
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args, get_type_hints

from gridwar_env.agents.paths import path_beside, spec_beside
from gridwar_env.checks import InputError, known_keys, one_of, prefixed
from gridwar_env.encoding.kinds import KINDS
from gridwar_env.files import PathLike, as_path, check_version, read_text
from gridwar_env.game.actions import WHOLE_STACKS
from gridwar_env.game.maps.choice import as_map, names_a_file
from gridwar_env.game.rules import RANGED, RULE_NAMES, Rules
from gridwar_env.game.state import MAX_SIZE
from gridwar_env.game.typed_options import typed_range
from gridwar_env.learn.methods import METHODS, AllSettings, refuse_other_methods
from gridwar_env.learn.resuming import check_resumes
from gridwar_env.learn.settings import SELF, Settings
from gridwar_env.learn.td.settings import checked_sizes
from gridwar_env.options import checked_fields, field_names
from gridwar_env.tasks import parse_task, with_task_rules

Layer = dict[str, Any]  # some settings, which override those of earlier layers

VERSION = 5
RUN_CONFIG = "config.toml"  # its name in a run folder
RUN_VERSIONS = "versions.json"
RUN_CHECKPOINTS = "checkpoints"
MAX_FILE_BYTES = 2**20
# The defaults of those versions.
_TD_BEFORE_5 = {"fractions": WHOLE_STACKS, "noise": 0.15, "scale_above": MAX_SIZE, "memory": False}
_AGENT_KEYS = ("opponent", "start_from", "mix", "playout_policy", "report")

# The parser's memory grows with the square of a key's parts: 20 kB of them take 400 MB.
_LONG_KEY = re.compile(r"""(?:\.[ \t]*(?:[\w-]+|"[^"\n]*"|'[^'\n]*')[ \t]*){32}""")


def settled(given: Layer, file: PathLike | None = None, resumed: Path | None = None) -> Settings:
    """The checked settings: `given` overrides the file, which overrides the resumed run's."""
    if resumed and not (resumed / RUN_CONFIG).is_file():
        raise InputError(f"there is no run to resume in {resumed}: it has no {RUN_CONFIG}")
    stored = load_config(resumed / RUN_CONFIG) if resumed else None
    if file is None:
        config = _overlaid(stored, given)
    else:
        config = load_config(as_path("config", file), stored, given)
    if stored and resumed and (resumed / RUN_CHECKPOINTS).exists():
        check_resumes(config, stored)
    config.check()
    return config


def load_config(path: Path, base: Settings | None = None, later: Layer | None = None) -> Settings:
    """Read a TOML file, which overrides `base` or the defaults. `later` overrides the file."""
    text, later = read_text(path, "the config file", MAX_FILE_BYTES), later or {}
    if _LONG_KEY.search(text):
        raise InputError(f"the config file {path} has a key of more than 32 parts")
    try:
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = ". Put a path with backslashes in single quotes" * ("\\" in text)
        raise InputError(f"the config file {path} is not valid TOML: {error}{hint}") from None
    if "method" in later:
        table["method"] = one_of("method", later["method"], METHODS)
    with prefixed(f"in the config file {path}: "), _with_line(text):
        check_version(version := table.pop("version", VERSION), VERSION, "it")
        known_keys("key", table, field_names(AllSettings))
        method = one_of("method", table.get("method", base.method if base else "ppo"), METHODS)
        values = {key: as_setting(key, value) for key, value in table.items()} | {"method": method}
        if version < 5 and method == "td" and not base:
            values = _TD_BEFORE_5 | values
        # Stored runs list the settings of the other methods too, at their defaults.
        own = field_names(METHODS[method])
        values = {k: v for k, v in values.items() if k in own or v != getattr(AllSettings, k)}
        if path.name != RUN_CONFIG or not (path.parent / RUN_VERSIONS).exists():
            values = {key: _beside(path, key, value) for key, value in values.items()}
        _overlaid(base, values)
    return _overlaid(base, values, later)


def _beside(file: Path, key: str, value: Any) -> Any:
    """A setting's paths start at the file's folder. A run's own config keeps them as typed."""
    if isinstance(value, tuple):
        return tuple(_beside(file, key, each) for each in value)
    if not isinstance(value, str) or value in (SELF, ""):
        return value
    if key == "map" and names_a_file(value):
        return path_beside(file, value)
    return spec_beside(file, value) if key in _AGENT_KEYS else value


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


def _overlaid(base: Settings | None, *layers: Layer) -> Settings:
    """Apply the layers in order, check each setting alone, and fit the defaults to the rules."""
    named = [layer["method"] for layer in layers if "method" in layer]
    kind = METHODS[one_of("method", named[-1] if named else (base or Settings).method, METHODS)]
    values = {name: getattr(base, name) for name in field_names(kind) if hasattr(base, name)}
    for layer in layers:
        refuse_other_methods(layer, kind.method)
        values = _with_layer(values, layer)
    given = kind(**values)
    checked_fields(kind, vars(given))
    config = dataclasses.replace(given, **given.fitted() | values)
    config.check_each()
    return config


def _with_layer(earlier: Layer, layer: Layer) -> Layer:
    layer = with_task_rules(layer, "train")
    if "steps" in layer or "minutes" in layer:
        layer = {"steps": None, "minutes": None} | layer  # a new budget replaces the old
    if layer.get("map") is not None:
        chosen = as_map(layer["map"])
        size = {"size": chosen.layout.shape} if chosen.layout else {}
        # A run holds a user's map itself, as its file may change or move.
        layer = size | layer | {"map": chosen.spec()}
    values: Layer = {"size": Settings.size} | earlier | _with_sizes(layer, earlier)
    rules = Rules(**{name: values[name] for name in RULE_NAMES if name in values})
    values |= {name: getattr(rules, name) for name in ("size", "fog", *RANGED)}
    if values.get("task") is not None:  # in one form, so that a resumed run can be given another
        task, split = parse_task(values["task"], "train")
        values["task"] = f"{task.name}/{split}".removesuffix("/train")
    if rules.has_terrain and "observation" in earlier and "observation" not in layer:
        values["observation"] = KINDS[earlier["observation"]].on_terrain or earlier["observation"]
    return values


def _with_sizes(layer: Layer, earlier: Layer) -> Layer:
    """`size` is the first of `sizes`, and either replaces both from an earlier layer."""
    if not (sizes := checked_sizes("sizes", layer.get("sizes", ()))):
        return {"sizes": ()} | layer if "size" in layer and "sizes" in earlier else layer
    if not layer.get("task") and Rules(size=layer.get("size", sizes[0])).size != sizes[0]:
        raise InputError("give sizes without size, and without a map that has a size of its own")
    return layer | {"size": sizes[0], "sizes": sizes}


def as_setting(key: str, value: object) -> object:
    """Convert a TOML value to its setting's type: TOML reads 1e6 as a float, and has no `None`."""
    if key in RANGED and isinstance(value, str):
        with prefixed(f"{key}: "):
            return typed_range(value)
    kind = get_type_hints(AllSettings)[key]
    if (
        (key in ("size", "fog") or kind in (int, int | None))
        and isinstance(value, float)
        and value.is_integer()
    ):
        return int(value)
    if type(None) in get_args(kind) and isinstance(value, str) and value.lower() == "none":
        return None
    return tuple(value) if isinstance(value, list) else value


def config_table(config: Settings) -> dict[str, Any]:
    """The config as a TOML table. `None` is left out, as it is the default wherever allowed."""
    return {"version": VERSION} | {
        key: each for key, each in vars(config).items() if each is not None
    }
