from pathlib import Path

import pytest

AGENTS = Path(__file__).with_name("agents.py")
SMALL = {"size": 4, "max_rounds": 12}

# Ray leaves files open, and warns of its own plans.
with_ray = pytest.mark.filterwarnings(
    "ignore::ResourceWarning",
    "ignore::FutureWarning:ray",
    "ignore::pytest.PytestUnraisableExceptionWarning",
)


def untimed(result):
    """A result's dict, without what depends on the machine or on what was already played."""
    if hasattr(result, "to_dict"):
        return untimed(result.to_dict())
    if isinstance(result, dict):
        return {k: untimed(v) for k, v in result.items() if k not in ("ms_per_move", "new_games")}
    return [untimed(each) for each in result] if isinstance(result, list | tuple) else result


def outcome(result):
    return result.by_seat, result.rounds, result.contrast_interval
