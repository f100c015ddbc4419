"""The settings of a training run."""

from dataclasses import dataclass
from typing import Any

from gridwar_env.game.rules import RULE_NAMES

DEFAULT_MINUTES = 5.0
SELF = "self"  # as the playout policy: the learner
VALUE_EVERY = 6  # moves between the positions that distillation's value network learns from

_ENV_OPTIONS = ("fractions", "observation", "reward", "shaping")


@dataclass(frozen=True)
class TrainConfig:
    """Each field is a flag of `gridwar train`, and a key of its TOML file."""

    method: str = "ppo"
    """'ppo' against bots, 'league' against its past selves too, or 'distill' from a search."""
    seed: int = 0
    """Fixes the weights, the training games and the games that choose the best policy."""
    opponent: str = "greedy"
    """The agent that checkpoints are chosen against. Without --mix, PPO also trains against it."""
    steps: int | None = None
    """Stop after this many moves, or labelled positions, rounded up to a whole update."""
    minutes: float | None = None
    """Stop after this long. With both limits the first one counts; with neither, 5 minutes."""
    start_from: str | None = None
    """A run folder, policy file or shipped policy whose weights the run begins with."""

    size: int = 8
    """The side of the board."""
    max_rounds: int = 100
    """The round limit."""
    tiebreak: str | None = None
    """'territory' gives a game at the round limit to the player with more cells."""
    fog: int | None = None
    """A player sees enemy stacks only within this many steps of its own cells."""
    map: str | None = None
    """A start position: a shipped map's name, a file, or 'train' for generated ones."""
    fractions: tuple[float, ...] = (1.0,)
    """The shares of a stack that an action can send."""
    observation: str = "local"
    """'local' or 'board'."""

    network: str = "mlp"
    """'mlp', or 'conv' for the 'board' observation."""
    channels: tuple[int, ...] = (16, 16, 16)
    """The 3x3 layers of a 'conv' network, before the hidden ones."""
    hidden: tuple[int, ...] = (128, 64)
    """The dense hidden layers."""
    num_envs: int = 512
    """Games played at once."""
    rollout_steps: int = 64
    """Moves in each game between two updates."""
    batch_size: int = 2048
    """Examples in one gradient step."""
    epochs: int = 2
    """How often each example is learned from."""
    learning_rate: float = 1e-3
    """At the start of the run."""
    final_learning_rate: float = 0.0
    """At its end, reached in a straight line. Above 0, it suits a run that another goes on from."""

    mix: tuple[str, ...] = ()
    """(ppo, league) The agents to train against, the easiest first."""
    reward: str = "shaped"
    """(ppo, league) 'shaped' or 'outcome'."""
    shaping: float = 10.0
    """(ppo, league) The weight of the change in the lead, in the shaped reward."""
    gamma: float = 0.98
    """(ppo, league) The discount per move."""
    gae_lambda: float = 0.8
    """(ppo, league) The decay of generalised advantage estimation."""
    clip_range: float = 0.2
    """(ppo, league) How far one update may move an action's probability."""
    entropy_bonus: float = 0.01
    """(ppo, league) The weight of the entropy in the loss."""
    promote_at: float = 0.0
    """(ppo) A curriculum: the next agent of the mix joins at this score against the last."""
    snapshot_every: int = 500_000
    """(league) Steps between the snapshots that join the pool."""
    pool_size: int = 6
    """(league) The most snapshots in the pool. The one that the learner beats best leaves."""

    playout_policy: str = SELF
    """(distill) Who moves in the playouts: 'self', a bot, or a dense policy that sees 'local'."""
    playout_radius: int = 3
    """(distill) The cells within this many steps take their turns in a playout."""
    worlds: int = 1
    """(distill) Playouts for each action, in orders that all the actions share."""
    candidates: int = 3
    """(distill) The actions to play out in a position, drawn with the likely ones first."""
    value_channels: tuple[int, ...] = (16, 16, 16)
    """(distill) The layers of the network that values a playout's end. None: the lead does."""
    focus: bool = True
    """(distill) Label large stacks at the front more often, and cut most decided games short."""
    mirror: bool = True
    """(distill) Learn each position upside down too."""
    replay_size: int = 1_000_000
    """(distill) The newest examples that are kept to learn from."""
    optimizer: str = "muon"
    """(distill) 'muon' or 'adam'."""
    weight_decay: float = 0.1
    """(distill) Of the hidden layers."""
    workers: int | None = None
    """(distill) The cores that label. By default, all."""
    ray: str | None = None
    """(distill) Label on Ray: a cluster's address, 'auto', or 'local' to start one."""

    eval_every: int = 500_000
    """Steps between evaluations. Each one also writes a checkpoint."""
    eval_games: int = 200
    """Games in an evaluation: half as many seeds, from both seats."""
    report: tuple[str, ...] = ("greedy", "front_goal_duel_tree_x", "expectimax")
    """The agents that the best policy meets at the end. Name none to skip that."""
    report_games: int = 40
    """Games against each of them."""
    device: str = "cpu"
    """Where torch trains the networks, such as 'cpu' or 'cuda'."""
    threads: int = 1
    """CPU threads for torch."""

    def rule_options(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in RULE_NAMES}

    def env_options(self) -> dict[str, Any]:
        return self.rule_options() | {name: getattr(self, name) for name in _ENV_OPTIONS}

    def learning_rate_at(self, progress: float) -> float:
        fall = self.learning_rate - self.final_learning_rate
        return self.final_learning_rate + fall * max(1 - progress, 0)

    def progress(self, steps: int, seconds: float) -> float:
        """How much of the budget is used: the run ends at 1."""
        minutes = DEFAULT_MINUTES if self.steps is None and self.minutes is None else self.minutes
        by_steps = steps / self.steps if self.steps else 0.0
        return max(by_steps, seconds / (60 * minutes) if minutes else 0.0)
