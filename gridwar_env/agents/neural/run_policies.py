"""The policy of each evaluation of a run, which `runs/demo:step=N` names."""

import re
from pathlib import Path

from gridwar_env.agents.neural.policy_file import NetworkData, read_policy
from gridwar_env.checks import InputError, whole_number

FOLDER = "policies"
RUN_CURVE = "curve.csv"
MAX_STEPS = 2**62
_MOST_LISTED = 20


def policy_path(run: Path, steps: int) -> Path:
    return run / FOLDER / f"step-{steps:012}.safetensors"


def policy_at(run: Path, step: object) -> NetworkData:
    """Load the policy that was evaluated after the update that contains `step`.

    So with `eval_every=500_000`, the step 500,000 names the evaluation at 524,288.
    """
    is_whole = isinstance(step, float) and step.is_integer()  # such as 5e5
    wanted = whole_number("step", int(step) if is_whole else step, 1, MAX_STEPS)  # type: ignore[call-overload]
    best = read_policy(run)
    if not run.is_dir():
        raise InputError(f"step names an evaluation in a run folder, and {run} is one policy")
    files = run.glob(f"{FOLDER}/*")
    names = (re.fullmatch(r"step-([0-9]+)\.safetensors", file.name) for file in files)
    kept = sorted(int(name[1]) for name in names if name)
    if later := [steps for steps in kept if steps >= wanted]:
        policy = read_policy(policy_path(run, later[0]))
        if later[0] == wanted or _noted(policy, "steps_before", wanted) < wanted:
            return policy
    if _noted(best, "steps", 0) == wanted:  # an older run keeps only its best policy
        return best
    nearest = sorted(kept or [_noted(best, "steps", 0)], key=lambda steps: abs(steps - wanted))
    raise InputError(
        f"{run} keeps no policy of step {wanted}. It has the steps "
        f"{', '.join(map(str, sorted(nearest[:_MOST_LISTED])))}"
    )


def _noted(policy: NetworkData, key: str, default: int) -> int:
    value = policy.training.get(key) if isinstance(policy.training, dict) else None
    return value if isinstance(value, int) else default
