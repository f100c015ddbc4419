"""The agents and maps on offer. The page picks by name, and cannot load any other path or class."""

import copy
from collections.abc import Sequence

from gridwar_env.agents.load import load
from gridwar_env.agents.registry import BUILT_INS, is_built_in
from gridwar_env.agents.spec import parse_spec
from gridwar_env.checks import InputError, shown
from gridwar_env.game.maps.choice import NAMES as MAP_NAMES
from gridwar_env.game.maps.choice import as_map

FIRST_CHOICES = ("champion-v2", "expectimax")


class Lineup:
    def __init__(self, specs: Sequence[str] = (), maps: Sequence[str] = ()) -> None:
        for spec in specs:
            load(spec)  # so that a mistake shows in the terminal, at once
        named = [spec.strip() for spec in specs]
        self.names = list(dict.fromkeys([*named, *BUILT_INS]))
        self.stand_in = named[0] if named else None  # takes over a side that is not on offer
        self.first_choices = [*named, *FIRST_CHOICES][:2]
        self.maps = {name: as_map(name) for name in (*maps, *MAP_NAMES)}
        self.first_map = maps[0] if maps else None

    def with_built_ins(self, names: Sequence[str]) -> "Lineup":
        """A copy that also offers the built-in agent specs in a replay's names, and no others."""
        wider = copy.copy(self)
        wider.names = list(dict.fromkeys([*self.names, *filter(_is_built_in_spec, names)]))
        return wider

    def offered(self, name: object) -> str:
        if not isinstance(name, str) or name not in self.names:
            raise InputError(
                f"this viewer was not started with the agent {shown(name)}: "
                "name it on the command line, as in `gridwar play AGENT`"
            )
        return name


def _is_built_in_spec(name: str) -> bool:
    try:
        return is_built_in(parse_spec(name).target) and bool(load(name))
    except InputError:
        return False
