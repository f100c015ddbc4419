"""The learner of afterstate TD(λ). An update plays whole games, and then fits their positions."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce

import loky
import numpy as np
from threadpoolctl import ThreadpoolController

from gridwar_env._jit import Records
from gridwar_env.agents.agent import Agent
from gridwar_env.agents.load import load
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.value.inputs import INPUTS
from gridwar_env.agents.value.network import Weights, expand, shapes_of
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.checks import InputError
from gridwar_env.game.rules import Rules
from gridwar_env.learn.checkpoint import Arrays
from gridwar_env.learn.learner import training_seed
from gridwar_env.learn.settings import SELF
from gridwar_env.learn.td.gradient import Backpropagation, set_targets
from gridwar_env.learn.td.optimizer import Optimizer
from gridwar_env.learn.td.self_play import POSITION, Job, play_games, room_for_game
from gridwar_env.learn.td.settings import TDSettings
from gridwar_env.learn.td.variety import SIDES, TERRAIN, largest_area, varied

# These sizes do not depend on the number of cores, so the trained weights do not either.
GAMES_IN_A_JOB = 2  # one from each seat
CELLS_IN_A_SHARD = 2**14  # a shard is one thread's part of a gradient step


def first_weights(width: int, random: np.random.Generator) -> Weights:
    """Initial weights. The outputs start near 0, so at first the value follows the lead alone."""
    spreads = Weights(0.1, (2 / width) ** 0.5, 0.0, 0.01)._asdict()  # type: ignore[arg-type]
    shapes = shapes_of(width).items()
    return Weights(*(random.normal(0, spreads[k], shape).astype(np.float32) for k, shape in shapes))


class TD:
    """A step is one move by the learner. There is no replay buffer: each update plays new games."""

    def __init__(self, config: TDSettings, start: PolicyData | ValueData | None) -> None:
        self._config, self.steps = config, 0
        self._weights = first_weights(config.width, np.random.default_rng(training_seed(config, 0)))
        if isinstance(start, PolicyData):
            raise InputError(
                f"{config.start_from} is a policy network, and method 'td' needs a value network: "
                "add --method ppo"
            )
        if start:
            self._start_from(start.weights)
        self._optimizer = Optimizer(self._weights, config.weight_decay)
        self._network = expand(self._weights)
        self._opponents = [self._opponent(spec) for spec in config.mix or (SELF,)]
        area = largest_area(config.rules, config.variety)
        self._room = GAMES_IN_A_JOB * room_for_game(area)
        self._inputs = np.empty(config.num_envs // GAMES_IN_A_JOB * self._room, INPUTS)
        shards = -(-config.batch_size * config.rules.area // CELLS_IN_A_SHARD)
        self._shards = [Backpropagation(self._network, area) for _ in range(min(shards, 64))]
        self._pool = ThreadPoolExecutor(config.workers or loky.cpu_count())
        self._libraries = ThreadpoolController()

    def _opponent(self, spec: str) -> Agent | None:
        if spec == SELF:
            return None
        agent = load(spec, self._config.rules)
        if self._config.variety:
            load(agent, Rules(size=SIDES, terrain=TERRAIN))
        return agent

    def _start_from(self, start: Weights) -> None:
        """Copy the weights. In a wider network, the added units get zero outgoing weights."""
        if (width := len(start.second)) > self._config.width:
            raise InputError(
                f"the network to start from has width = {width}: the run needs at least that, "
                f"and has {self._config.width}"
            )
        own = self._weights
        own.first[:, :width], own.second[:width], own.second[width:] = start.first, start.second, 0
        own.bias[:], own.outputs[:] = start.bias, start.outputs

    def update(self, progress: float) -> dict[str, float]:
        config, before = self._config, self.steps
        random = np.random.default_rng(training_seed(config, self.steps + 1))
        positions, rate = self._play(random), config.learning_rate_at(progress)
        loss = 0.0
        # BLAS's own threads would spin beside ours, and could change the rounding.
        with self._libraries.limit(limits=1, user_api="blas"):
            for batch in np.array_split(positions, max(len(positions) // config.batch_size, 1)):
                loss += self._fit(batch, rate)
        return {
            "train/learning_rate": rate,
            "train/loss": loss / max(len(positions), 1),
            "rollout/ep_len_mean": (self.steps - before) / config.num_envs,
        }

    def _play(self, random: np.random.Generator) -> Records:
        """The positions of new games, with their targets, shuffled."""
        config, jobs = self._config, []
        for start in range(0, len(self._inputs), self._room):
            rules = (
                varied(config.rules, random) if random.random() < config.variety else config.rules
            )
            seeds = random.integers(2**64, size=GAMES_IN_A_JOB, dtype=np.uint64)
            jobs.append(
                Job(rules, seeds, self._opponents[random.integers(len(self._opponents))], start)
            )
        jobs.sort(key=lambda job: -job.rules.area)  # largest first, to balance the threads
        play = partial(play_games, network=self._network, noise=config.noise, inputs=self._inputs)
        played = list(self._pool.map(play, jobs))
        self.steps += max(sum(moves for _, moves in played), 1)
        games = [game for games, _ in played for game in games]
        for game in games:
            set_targets(game, float(config.round_discount), float(config.td_lambda))
        positions = np.concatenate([game[:-1] for game in games]).view(POSITION)
        return positions[random.permutation(len(positions))]

    def _fit(self, batch: Records, rate: float) -> float:
        parts = np.array_split(batch, len(self._shards))
        find = partial(Backpropagation.gradient, inputs=self._inputs)
        losses, gradients = zip(*self._pool.map(find, self._shards, parts), strict=True)
        self._optimizer.step(
            Weights(*(reduce(np.add, each) for each in zip(*gradients, strict=True))), rate
        )
        expand(self._weights, self._network)
        return sum(losses)

    def export(self) -> ValueData:
        return ValueData(Weights(*(each.copy() for each in self._weights)))

    def state(self) -> Arrays:
        return self._optimizer.state()

    def restore(self, arrays: Arrays, steps: int) -> None:
        self._optimizer.restore(arrays)
        expand(self._weights, self._network)
        self.steps = steps

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
