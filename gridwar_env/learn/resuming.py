"""What a resumed run may change."""

from gridwar_env.agents.load import load
from gridwar_env.checks import InputError, shown
from gridwar_env.learn.settings import SELF, Settings

_CHANGEABLE = (
    *("steps", "minutes", "eval_every", "eval_games", "report", "report_games"),
    *("device", "threads", "workers", "ray"),
)


def check_resumes(config: Settings, stored: Settings) -> None:
    for name, before in vars(stored).items():  # `method` comes before any method's own settings
        now = getattr(config, name)
        if now != before and name not in _CHANGEABLE and not _has_moved(name, before, now):
            raise InputError(
                f"the run has {name} = {shown(before)}, not {shown(now)}. A resumed run can "
                f"change only: {', '.join(each for each in _CHANGEABLE if hasattr(stored, each))}"
            )


def _has_moved(name: str, before: object, now: object) -> bool:
    """Whether the setting only replaces agents that no longer load, as when a file has moved."""
    if name == "mix" and isinstance(before, tuple) and isinstance(now, tuple):
        pairs = zip(before, now, strict=False)
        return len(before) == len(now) and not any(_loads(old) for old, new in pairs if old != new)
    return name in ("opponent", "playout_policy") and not _loads(str(before))


def _loads(agent: str) -> bool:
    if agent == SELF:
        return True
    try:
        load(agent)
    except InputError:
        return False
    return True
