"""Reads groups of runs from the command line, as in `td=runs/td-* ppo=runs/a runs/b`."""

import glob
import re
from collections.abc import Sequence

from gridwar_env.agents.spec import COLON
from gridwar_env.checks import InputError, shown
from gridwar_env.files import as_path, exists


def parse_groups(words: list[str], needs_names: bool) -> dict[str, list[str]]:
    """Split the words into groups, each of which begins with `NAME=`.

    A word before the first name is refused if `needs_names`, and otherwise is its own group.
    """
    groups: dict[str, list[str]] = {}
    members = None
    for word in words:
        # In a path or an agent's options, a slash or a colon comes before the equals sign.
        if (named := re.fullmatch(r"([^=:/\\]+)=(.*)", word)) and not exists(word):
            members, word = groups.setdefault(named[1].strip(), []), named[2]
        if members is None and needs_names:
            raise InputError(f"give {shown(word)} a group's name, as in mine={word}")
        if word:
            (groups.setdefault(word, []) if members is None else members).append(word)
    return groups


def expanded(words: Sequence[str]) -> list[str]:
    """The agent specs, with each pattern replaced by the paths that it matches.

    A shell leaves a pattern alone after `NAME=`, and on Windows always.
    Options after a pattern apply to each path.
    """
    specs = []
    for word in words:
        pattern = COLON.split(word)[0]
        if exists(word) or not re.search(r"[*?[]", pattern):
            specs.append(word)
        elif paths := matching_paths(pattern):
            specs += [path + word.removeprefix(pattern) for path in paths]
        else:
            raise InputError(f"no file or folder matches {shown(pattern)}")
    return specs


def matching_paths(pattern: str) -> list[str]:
    return sorted(glob.glob(str(as_path("a pattern", pattern))))  # noqa: PTH207
