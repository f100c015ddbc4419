"""Train `champion-v2` in runs/champion-v2/. Run it again to go on after a stop.

A first run trains five experts. Three more start from it, each for its own boards and with its own
settings, and their experts are joined in one file.
"""

import dataclasses
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import gridwar_env as gw
from gridwar_env.agents.neural.policy_file import read_policy, save_policy
from gridwar_env.agents.value.stored import ValueData

HERE = Path(__file__).resolve().parent
RUNS = HERE.parent / "runs" / "champion-v2"
SECOND = ("2-standard", "2-large", "2-small")


def trained(stage: str, workers: int = 1) -> ValueData:
    """The weights do not depend on the number of workers."""
    config, out = HERE / "configs" / "champion-v2" / f"{stage}.toml", RUNS / stage
    if not (out / "report.csv").exists():
        print(gw.train(out, config=config, resume=out.exists(), workers=workers), flush=True)
    data = read_policy(out)
    assert isinstance(data, ValueData)
    return data


def joined(parts: list[ValueData]) -> ValueData:
    """It is described as its first part is, but on the boards of all."""
    boards = tuple(board for part in parts for board in part.boards)
    experts, training = tuple(each for part in parts for each in part.experts), parts[0].training
    training = training | {
        "config": training["config"] | {"sizes": boards, "start_from": "champion-v1"}
    }
    return dataclasses.replace(parts[0], experts=experts, boards=boards, training=training)


if __name__ == "__main__":
    trained("1-first", workers=2)
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        save_policy(path := RUNS / "policy.safetensors", joined(list(pool.map(trained, SECOND))))
    print(f"champion-v2 is {path}")
