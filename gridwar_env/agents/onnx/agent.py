"""An ONNX file as an agent."""

import hashlib
import json
import logging
import re
from functools import partial
from pathlib import Path
from typing import Any

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.neural.logits import Network, network_agent
from gridwar_env.agents.spec import format_spec
from gridwar_env.checks import InputError, flag, known_keys, needs_extra, prefixed, shown
from gridwar_env.encoding.kinds import DEFAULT
from gridwar_env.encoding.observations import checked_name
from gridwar_env.game.actions import checked_fractions

SUFFIX = ".onnx"
TRIAL_SECONDS = 10
_log = logging.getLogger(__name__)


def onnx_agent(name: str, path: Path, options: dict[str, Any]) -> Agent:
    """Load the model. `options` override its metadata."""
    with needs_extra("onnx", "an ONNX file"):
        from gridwar_env.agents.onnx.model_file import read_model
        from gridwar_env.agents.onnx.session import Session

    known_keys("ONNX option", options, ("observation", "fractions", "sample"))
    given = (model := read_model(path)).metadata | options
    with prefixed(f"cannot use the ONNX file {path}: "):
        observation = checked_name(str(given.get("observation", DEFAULT)).strip().lower())
        fractions = _typed_fractions(str(given.get("fractions", 1)))
        sample, session = flag("sample", options.get("sample", False)), Session(name, model)
        batch, *takes = session.shape or [None]
        if batch not in (None, 1):
            raise InputError(f"it takes batches of {batch} only: export it with a dynamic batch")
    if batch == 1:
        _log.warning("%s is slow, as it was exported for batches of one observation", name)
    kind = json.dumps([hashlib.sha256(model.content).hexdigest(), observation, fractions])
    digest = hashlib.sha256(kind.encode()).hexdigest()[:16]
    trial = partial(session.run, seconds=TRIAL_SECONDS)
    network = Network(session.run, observation, sample, tuple(takes) or None, trial=trial)
    version = format_spec(f"policy@{digest}", {"sample": sample})
    return network_agent(name, version, network, fractions=fractions, may_fail=True)


def _typed_fractions(text: str) -> tuple[float, ...]:
    """Parse a list of fractions. In an agent spec `+` separates them, as a comma ends an option."""
    try:
        return checked_fractions([float(each) for each in re.findall(r"[^][()+,;\s]+", text)])
    except ValueError:
        raise InputError(
            f"fractions must be numbers above 0 and up to 1, as in 0.5+1, not {shown(text)}"
        ) from None
