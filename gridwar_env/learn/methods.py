"""The training methods, and the settings of all of them as one set of flags and keywords."""

import copy
import dataclasses
import pkgutil
from collections.abc import Iterable
from types import MappingProxyType

from gridwar_env.agents.load import load
from gridwar_env.agents.noise import only_network
from gridwar_env.checks import InputError, needs_extra
from gridwar_env.learn.distill.settings import DistillSettings
from gridwar_env.learn.learner import Learner
from gridwar_env.learn.ppo.settings import LeagueSettings, PPOSettings
from gridwar_env.learn.settings import Settings
from gridwar_env.learn.td.settings import TDSettings
from gridwar_env.options import field_names

METHODS: dict[str, type[Settings]] = {
    kind.method: kind for kind in (TDSettings, PPOSettings, LeagueSettings, DistillSettings)
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class AllSettings(TDSettings, DistillSettings, LeagueSettings, PPOSettings):
    """What a user may type. A run has the settings of its own method alone."""


def methods_with(name: str) -> list[str]:
    return [method for method, kind in METHODS.items() if name in field_names(kind)]


def _name_the_methods(fields: dict[str, dataclasses.Field[object]]) -> None:
    """Make each setting's help say which methods have it, and where its default is another."""
    for name in field_names(AllSettings):
        field, owners = copy.copy(fields[name]), methods_with(name)
        parts = [f"({', '.join(owners)})"] * (len(owners) < len(METHODS)) + [field.metadata["help"]]
        if name != "method" and (other := getattr(METHODS[owners[-1]], name)) != field.default:
            shown = ", ".join(map(str, other)) if isinstance(other, tuple) else other
            parts.append(f"Outside 'td', the default is {shown}.")
        field.metadata, fields[name] = MappingProxyType({"help": " ".join(parts)}), field


_name_the_methods(AllSettings.__dataclass_fields__)


def refuse_other_methods(names: Iterable[str], method: str) -> None:
    for name in names:
        if method not in (owners := methods_with(name)):
            raise InputError(
                f"{name} is a setting of method {' or '.join(map(repr, owners))}, not {method!r}: "
                f"add --method {owners[0]}, or in Python method={owners[0]!r}"
            )


def make_learner(config: Settings, fresh: bool = True) -> Learner:
    """Build the learner. Pass `fresh=False` if it will be restored, which skips `start_from`."""
    start = None
    if fresh and config.start_from and not (start := only_network(load(config.start_from)).weights):
        raise InputError(f"start_from must name a policy, and {config.start_from} has no weights")
    with needs_extra("train", f"training by the method {config.method!r}"):
        learner = pkgutil.resolve_name(config.learner)
    return learner(config, start)
