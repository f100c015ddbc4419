"""The learner of afterstate TD(λ). An update plays whole games, and then fits their positions."""

from contextlib import ExitStack, closing
from functools import partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from gridwar_env._jit.aside import compiling_aside
from gridwar_env.agents.agent import Agent
from gridwar_env.agents.load import load
from gridwar_env.agents.neural.policy_file import PolicyData
from gridwar_env.agents.value.inputs import INPUTS
from gridwar_env.agents.value.network import Weights
from gridwar_env.agents.value.stored import Shape, ValueData, expert_for, kind_of, prefix_of
from gridwar_env.checks import InputError
from gridwar_env.game.actions import checked_fractions
from gridwar_env.game.game import Game
from gridwar_env.game.rules import Rules
from gridwar_env.learn.checkpoint import Arrays, part_of, within
from gridwar_env.learn.learner import training_seed
from gridwar_env.learn.settings import SELF
from gridwar_env.learn.td.expert import Expert, first_weights, shard_gradient, start_from
from gridwar_env.learn.td.self_play import POSITION, Job, Played, compile_playing, play_games
from gridwar_env.learn.td.settings import TDSettings
from gridwar_env.learn.td.variety import SIDES, TERRAIN, largest_area, varied
from gridwar_env.parallel.threads import Pending, Threads, pool

GAMES_IN_A_JOB = 2  # one from each seat
_AHEAD = "ahead"  # in a checkpoint: the weights that play the next update's games


class _Games(NamedTuple):
    """The games of one update, from the moment that they are handed out."""

    player: ValueData
    random: np.random.Generator
    jobs: list[Job]
    pending: Pending


def _compile_the_rest(board: TDSettings) -> None:
    """Start a game, and fit one that has no position but its last."""
    Game(seed=0, **board.rules.rule_options())
    random, game = np.random.default_rng(0), Played(np.zeros(1, POSITION), np.zeros(0, INPUTS), 0)
    weights, fitters = first_weights(board.width, random), Threads(1, shard_gradient)
    Expert(board, board.rules.area, weights, fitters).fit([game], 0.0, random)


class TD:
    """A step is one move by the learner. There is no replay buffer: each update plays new games.

    On Ray, the workers play the next update's games while the learner fits these.
    """

    def __init__(self, config: TDSettings, start: PolicyData | ValueData | None) -> None:
        if isinstance(start, PolicyData):
            raise InputError(
                f"{config.start_from} is a policy network, and method 'td' needs a value network: "
                "add --method ppo"
            )
        self._config, self._boards, self.steps = config, config.boards(), 0
        kinds = {kind_of(board.rules.shape): board.rules.shape for board in self._boards[::-1]}
        self._shapes = tuple(kinds[kind] for kind in sorted(kinds))  # a board for each expert
        self._fractions = checked_fractions(config.fractions)
        self._opponents = [self._opponent(spec) for spec in config.mix or (SELF,)]
        self._ahead: _Games | None = None
        self._libraries = ThreadpoolController()
        with ExitStack() as opened:
            self._fitters = opened.enter_context(closing(Threads(config.workers, shard_gradient)))
            self._experts = [self._expert(shape, start) for shape in self._shapes]
            self._players = opened.enter_context(
                closing(pool(config.ray, config.workers, play_games))
            )
            self.close = opened.pop_all().close

    def _opponent(self, spec: str) -> Agent | None:
        if spec == SELF:
            return None
        agent = load(spec)
        for board in self._boards:
            load(agent, board.rules)
        if self._config.variety:
            load(agent, Rules(size=SIDES, terrain=TERRAIN))
        return agent

    def _expert(self, shape: Shape, start: ValueData | None) -> Expert:
        config = self._config
        own = [each for each in self._boards if kind_of(each.rules.shape) == kind_of(shape)]
        weights = first_weights(config.width, np.random.default_rng(training_seed(config, 0)))
        if start:
            start_from(weights, start.weights_for(shape))
        area = max(largest_area(board.rules, config.variety) for board in own)
        return Expert(own[0], area, weights, self._fitters)

    def update(self, progress: float) -> dict[str, float]:
        if not (self.steps or self._config.ray):
            with compiling_aside(partial(_compile_the_rest, board := self._boards[0])):
                compile_playing(self.export(), board.rules)
        rate = self._config.learning_rate_at(progress)
        _, random, jobs, pending = self._ahead or self._hand_out(self.export())
        by_expert: list[list[Played]] = [[] for _ in self._experts]
        for job, played in zip(jobs, pending(), strict=True):
            by_expert[expert_for(self._shapes, job.rules.shape)] += played
        games = [game for own in by_expert for game in own]
        moves = max(sum(game.moves for game in games), 1)
        self.steps += moves
        self._ahead = self._hand_out(self.export()) if self._config.ray else None
        # BLAS's own threads would spin beside ours, and could change the rounding.
        with self._libraries.limit(limits=1, user_api="blas"):
            pairs = zip(self._experts, by_expert, strict=True)
            losses = [expert.fit(own, rate, random) for expert, own in pairs]
        return {
            "train/learning_rate": rate,
            "train/loss": sum(losses) / len(losses),
            "rollout/ep_len_mean": moves / len(games),
            "rollout/bytes": sum(game.positions.nbytes + game.inputs.nbytes for game in games),
        }

    def _hand_out(self, player: ValueData) -> _Games:
        config, jobs = self._config, []
        random = np.random.default_rng(training_seed(config, self.steps + 1))
        for board in self._boards:
            for _ in range(board.num_envs // GAMES_IN_A_JOB):
                is_varied = random.random() < config.variety
                rules = varied(board.rules, self._shapes, random) if is_varied else board.rules
                seeds = random.integers(2**64, size=GAMES_IN_A_JOB, dtype=np.uint64)
                opponent = self._opponents[random.integers(len(self._opponents))]
                jobs.append(Job(rules, seeds, opponent, config.noise))
        jobs.sort(key=lambda job: -job.rules.area)  # largest first, to balance the cores
        return _Games(player, random, jobs, self._players.start(player, jobs))

    def export(self) -> ValueData:
        experts = (Weights(*map(np.copy, expert.weights)) for expert in self._experts)
        scale_above, memory = int(self._config.scale_above), bool(self._config.memory)
        return ValueData(tuple(experts), self._shapes, self._fractions, scale_above, memory)

    def state(self) -> Arrays:
        return within(_AHEAD, self._ahead.player.arrays() if self._ahead else {}) | {
            prefix_of(number) + name: array
            for number, expert in enumerate(self._experts)
            for name, array in expert.optimizer.state().items()
        }

    def restore(self, arrays: Arrays, steps: int) -> None:
        for number, expert in enumerate(self._experts):
            names = expert.optimizer.state()
            expert.optimizer.restore({name: arrays[prefix_of(number) + name] for name in names})
        self.steps = steps
        if ahead := part_of(arrays, _AHEAD):
            self._ahead = self._hand_out(self.export().with_arrays(ahead))
