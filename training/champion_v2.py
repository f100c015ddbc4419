"""Train `champion-v2` in runs/champion-v2/. Run it again to go on after a stop.

A first run trains five experts. Later runs start from it, each for its own boards and with its own
settings. The file gets the best expert for each board, as development games showed.
"""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import gridwar_env as gw
from gridwar_env.agents.neural.policy_file import read_policy, save_policy
from gridwar_env.agents.value.stored import ValueData

HERE = Path(__file__).resolve().parent
RUNS = HERE.parent / "runs" / "champion-v2"
SECOND = ("2-standard", "2-large", "2-small")
EXPERTS = {
    "2-standard": [(8, 8)],
    "2-small": [(2, 2), (3, 3), (5, 5)],
    "1-first": [(8, 12), (7, 16)],
    "2-large": [(21, 7), (8, 28)],
}


def trained(stage: str, workers: int = 1) -> ValueData:
    """The weights do not depend on the number of workers."""
    config, out = HERE / "configs" / "champion-v2" / f"{stage}.toml", RUNS / stage
    if not (out / "report.csv").exists():
        print(gw.train(out, config=config, resume=out.exists(), workers=workers), flush=True)
    data = read_policy(out)
    assert isinstance(data, ValueData)
    return data


def joined() -> ValueData:
    """It is described as its expert for 8x8 is, but on the boards of all."""
    runs = {stage: trained(stage) for stage in EXPERTS}
    chosen = {board: runs[stage].weights_for(board) for stage in runs for board in EXPERTS[stage]}
    main, boards = runs["2-standard"], tuple(chosen)
    config = main.training["config"] | {"sizes": boards, "start_from": "champion-v1"}
    more: dict[str, Any] = {
        "scale_above": 16,
        "memory": True,
        "training": main.training | {"config": config},
    }
    return ValueData(tuple(chosen.values()), boards, main.fractions, **more)


if __name__ == "__main__":
    trained("1-first", workers=2)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(trained, SECOND))
    save_policy(path := RUNS / "policy.safetensors", joined())
    print(f"champion-v2 is {path}")
