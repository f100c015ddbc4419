"""A user's network as an agent, beside the same games batched by hand on the vector env."""

import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import onnxruntime
import torch
from timing import Subject, on_cores, steps_per_second

import gridwar_env as gw
from gridwar_env.agents.neural.policy_file import PolicyData, read_policy
from gridwar_env.agents.registry import shipped_file
from gridwar_env.game.streams import MATCH, hashed_seeds
from gridwar_env.tables import Table

GAMES = 400
OPPONENT_STEPS = 300
SECONDS = 4.5
Logits = Callable[[Any], Any]


def torch_network() -> torch.nn.Module:
    """A network with the weights of `ppo`, so that its games are of the usual length."""
    data, layers = read_policy(shipped_file("ppo")), list[torch.nn.Module]()
    assert isinstance(data, PolicyData)
    for weight, bias in data.layers:
        layer = torch.nn.Linear(*weight.shape)
        layer.load_state_dict({"weight": torch.tensor(weight.T), "bias": torch.tensor(bias)})
        layers += [layer, torch.nn.ReLU()]
    return torch.nn.Sequential(*layers[:-1]).eval()


def best(logits: Logits, observations: Any, masks: Any) -> Any:
    return np.where(masks, logits(observations), -np.inf).argmax(axis=1)


def by_hand(logits: Logits) -> int:
    """The wins. Only the games that are still on go through the network."""
    envs: Any = gymnasium.make_vec(
        "GridWar-v1", GAMES, observation="local", opponent="greedy", reward="outcome"
    )
    observations, info = envs.reset(seed=hashed_seeds(0, MATCH, GAMES).tolist())
    playing, actions, wins = np.ones(GAMES, bool), np.zeros(GAMES, int), 0
    while playing.any():
        actions[playing] = best(logits, observations[playing], info["action_mask"][playing])
        observations, rewards, ended, _, info = envs.step(actions)
        wins += int((rewards[playing] > 0).sum())
        playing &= ~ended
    return wins


def against(opponent: Any) -> None:
    envs = gymnasium.make_vec("GridWar-v1", GAMES, observation="local", opponent=opponent)
    envs.reset(seed=0)
    for _ in range(OPPONENT_STEPS):
        envs.step(np.full(GAMES, 2))


class Batched:
    def __init__(self, logits: Logits) -> None:
        self.logits = logits

    def act_batch(self, games: gw.GameBatch, env_ids: Any) -> Any:
        return best(self.logits, *games.observe("local"))


def rows_for(name: str, agent: Any, logits: Logits) -> Iterator[tuple[str, ...]]:
    uses: dict[str, tuple[Callable[[], object], ...]] = {
        "in a match": (partial(gw.match, agent, "greedy", games=GAMES), partial(by_hand, logits)),
        "as an env's opponent": (partial(against, agent), partial(against, partial(best, logits))),
    }
    for use, both in uses.items():
        subjects = [Subject(name, partial(once, run)) for run in both]
        own, hand = (1 / rate for rate in steps_per_second(subjects, SECONDS))
        yield f"{name}, {use}", f"{own:.3f}", f"{hand:.3f}", f"{own / hand:.2f}"


def once(run: Callable[[], object]) -> int:
    run()
    return 1


def main(folder: Path) -> None:
    torch.set_num_threads(1)
    network, path = torch_network(), folder / "network.onnx"
    example = (torch.zeros(2, 232),)
    torch.onnx.export(
        network, example, path, input_names=["x"], dynamic_shapes=({0: "n"},), verbose=False
    )
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session, file = onnxruntime.InferenceSession(path, options), f"{path}:observation=local"

    def in_torch(observations: Any) -> Any:
        with torch.inference_mode():
            return network(torch.from_numpy(observations)).numpy()

    def in_onnx(observations: Any) -> Any:
        return session.run(None, {"x": observations})[0]

    agents: dict[str, tuple[Any, Logits]] = {
        "gw.policy_agent": (gw.policy_agent(network), in_torch),
        "An object with act_batch": (Batched(in_torch), in_torch),
        "The ONNX file": (file, in_onnx),
    }
    rows = [row for name, both in agents.items() for row in rows_for(name, *both)]
    print(Table(("The network as", "Seconds", "By hand", "Ratio"), rows).markdown())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, on_cores(1):
        main(Path(folder))
