"""BenchMARL's own IPPO, MAPPO and QMIX on `TeamEnv`, as a batched TorchRL env.

examples/run_libraries.sh benchmarl
gridwar match examples/benchmarl_teams.py:Agent random --size 4
"""

from pathlib import Path
from typing import Any

import torch
import tyro
from benchmarl.algorithms import IppoConfig, MappoConfig, QmixConfig
from benchmarl.environments import TaskClass
from benchmarl.experiment import Experiment, ExperimentConfig
from benchmarl.models import MlpConfig
from safetensors.torch import load_file, save_file
from tensordict import TensorDict
from torch import nn
from torchrl.data import Binary, Categorical, Composite, Unbounded
from torchrl.envs import EnvBase
from torchrl.modules import MultiAgentMLP

import gridwar_env as gw

ALGORITHMS = {"ippo": IppoConfig, "mappo": MappoConfig, "qmix": QmixConfig}
FOLDER = "runs/benchmarl"
SIZE, ACTIVATIONS, ROUNDS, WIDTH = 4, 2, 15, 64  # BenchMARL runs idle agents' networks too


class Team(EnvBase):  # type: ignore[misc]
    def __init__(self, count: int, seed: int | None) -> None:
        super().__init__(batch_size=[count])
        self.env = gw.TeamEnv(
            count, ACTIVATIONS, opponent="random", size=SIZE, max_rounds=ROUNDS, strict=True
        )
        self.env.reset(seed=seed)
        cells, (numbers,) = (count, self.env.num_agents), self.env.single_observation_space.shape

        def of_cells(**specs: Any) -> Composite:
            return Composite(cell=Composite(specs, shape=cells), shape=[count])

        masks = Binary(5, (*cells, 5), dtype=torch.bool)
        seen = of_cells(observation=Unbounded((*cells, numbers)), action_mask=masks)
        seen["state"] = Unbounded((count, self.env.state()[0].size))
        self.observation_spec = seen
        self.action_spec = of_cells(action=Categorical(5, cells))
        self.reward_spec = of_cells(reward=Unbounded((*cells, 1)))

    def _reset(self, given: Any = None, **_: Any) -> TensorDict:
        ended = None if given is None else given.get("_reset", None)
        mask = None if ended is None else ended.numpy()[:, 0]
        return self._seen(self.env.reset(options={"reset_mask": mask}))

    def _step(self, given: Any) -> TensorDict:
        seen = self._seen(step := self.env.step(given["cell", "action"].numpy()))
        reward = torch.as_tensor(step.reward, dtype=torch.float32)
        seen["cell", "reward"] = reward[:, None, None].repeat(1, self.env.num_agents, 1)
        seen["done"] = seen["terminated"] = torch.as_tensor(step.terminated)[:, None]
        return seen

    def _set_seed(self, seed: int | None) -> None:
        self.env.reset(seed=seed)

    def _seen(self, step: gw.TeamStep) -> TensorDict:
        own = {"observation": step.observation, "action_mask": step.action_mask == 1}
        cells = TensorDict(own, step.has_choice.shape)
        state = self.env.state().reshape(self.env.num_envs, -1)
        return TensorDict({"cell": cells, "state": state}, self.batch_size)


class Task(TaskClass):  # type: ignore[misc]
    def get_env_fun(self, num_envs: int, continuous_actions: bool, seed: int, device: Any) -> Any:
        return lambda: Team(num_envs, seed)

    def supports_continuous_actions(self) -> bool:
        return False

    def supports_discrete_actions(self) -> bool:
        return True

    def max_steps(self, env: Any) -> int:
        return ROUNDS * SIZE**2

    def has_render(self, env: Any) -> bool:
        return False

    def group_map(self, env: Any) -> dict[str, list[str]]:
        return {"cell": [f"cell_{row}_{col}" for row in range(SIZE) for col in range(SIZE)]}

    def observation_spec(self, env: Any) -> Composite:
        return self._of_cells(env, "observation")

    def action_mask_spec(self, env: Any) -> Composite:
        return self._of_cells(env, "action_mask")

    def state_spec(self, env: Any) -> Composite:
        return Composite(state=env.full_observation_spec_unbatched["state"])

    def action_spec(self, env: Any) -> Composite:
        return env.full_action_spec_unbatched

    def info_spec(self, env: Any) -> None:
        return None

    def _of_cells(self, env: Any, key: str) -> Composite:
        cells = env.full_observation_spec_unbatched["cell"]
        return Composite(cell=Composite({key: cells[key]}, shape=cells.shape))

    @staticmethod
    def env_name() -> str:
        return "gridwar"


def train(name: str, steps: int, seed: int, folder: Path) -> None:
    config = ExperimentConfig.get_from_yaml()
    config.max_n_frames, config.lr, config.gamma = steps, 1e-3, 0.9
    config.evaluation, config.loggers, config.save_folder = False, ["csv"], str(folder)
    config.on_policy_n_envs_per_worker = config.off_policy_n_envs_per_worker = 100
    config.on_policy_n_minibatch_iters, config.off_policy_n_optimizer_steps = 3, 100
    config.off_policy_memory_size = 50_000
    model = MlpConfig(num_cells=[WIDTH, WIDTH], layer_class=nn.Linear, activation_class=nn.ReLU)
    experiment = Experiment(
        Task("teams", {}), ALGORITHMS[name].get_from_yaml(), model, seed, config
    )
    experiment.run()
    shared = next(each for each in experiment.policy.modules() if isinstance(each, MultiAgentMLP))
    save_file(shared.get_stateful_net().state_dict(), folder / f"{name}.safetensors")


def Agent(path: str = f"{FOLDER}/mappo.safetensors") -> gw.BatchAgent:
    hidden = nn.Linear(145, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()
    (network := nn.Sequential(*hidden, nn.Linear(WIDTH, 5))).load_state_dict(load_file(path))
    return gw.team_agent(network, ACTIVATIONS)


def main(steps: int = 60_000, games: int = 200, seed: int = 1000, folder: str = FOLDER) -> None:
    if Path(folder).exists():
        raise SystemExit(f"{folder} exists: choose another --folder")
    Path(folder).mkdir(parents=True)
    torch.set_num_threads(1)
    for name in ALGORITHMS:
        train(name, steps, seed, Path(folder))
        result = gw.match(Agent(f"{folder}/{name}.safetensors"), "random", games=games, size=SIZE)
        low, high = result.score_interval
        print(f"{name} against random: {result.score:.1%} ({low:.1%} to {high:.1%})")


if __name__ == "__main__":
    tyro.cli(main)
