"""The paths in an agent spec, when a file such as a roster or a config holds the spec."""

import os
import re
from pathlib import Path

from gridwar_env.agents.registry import is_built_in
from gridwar_env.agents.spec import COLON, last_part, parse_spec
from gridwar_env.checks import InputError, shown
from gridwar_env.files import exists


def path_beside(file: Path, path: str) -> str:
    """A relative path starts at the folder of `file`."""
    if path.startswith("~") or file.parent == Path():
        return path
    return os.path.join(file.parent, path)  # noqa: PTH118 (it keeps "./")


def spec_beside(file: Path, spec: str) -> str:
    """Apply `path_beside` to the agent's file in a spec, and to the files in a class's options."""
    try:
        target, options = parse_spec(spec)
    except InputError:
        return spec  # loading it says what is wrong
    if is_built_in(target):
        return spec
    spec, source = spec.strip(), last_part(target)[0]
    if exists(file.parent / spec) or exists(file.parent / target):
        return path_beside(file, spec)
    if not source:  # a word that names no file may be a built-in's name, mistyped
        is_word = re.fullmatch(r"[\w-]+", target) and not exists(target)
        return spec if is_word else path_beside(file, spec)
    items = spec.removeprefix(target).lstrip(" :").split(",") if options else []
    items = [_option_beside(file, item) for item in items]
    own = path_beside(file, source) if source.endswith(".py") else source
    return ":".join(filter(None, [own + target.removeprefix(source), ",".join(items)]))


def _option_beside(file: Path, item: str) -> str:
    """Resolve the path in one `key=value`. The value is a path if it names something there.

    A plain word must name a file: in `mode=fast`, the value is seldom meant as a folder.
    """
    key, _, value = (part.strip() for part in item.partition("="))
    looks_like_path = re.search(r"[/\\]|\.[^\W\d]", value)
    if not (exists if looks_like_path else os.path.isfile)(file.parent / value):
        return item
    if "," in (path := path_beside(file, value)) or COLON.search(path):
        raise InputError(
            f"the option {shown(item)} names {path}, and an option cannot hold a comma or a colon: "
            f"run from the folder of {file.name}"
        )
    return f"{key}={path}"
