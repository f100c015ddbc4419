"""The settings of a training run."""

from dataclasses import dataclass
from typing import Annotated, Any

from gridwar_env.agents.neural.policy_file import MAX_WIDTH, NETWORKS
from gridwar_env.agents.value.network import checked_width
from gridwar_env.checks import listed, one_of, positive_number, real_number, text, whole_number
from gridwar_env.encoding.observations import WHOLE_BOARD
from gridwar_env.evaluation.setup import GameCount, RayAddress
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.rules import DEFAULT_SIZE, RuleOptions
from gridwar_env.game.streams import Seed
from gridwar_env.options import Flag, Share, Text, option
from gridwar_env.parallel.workers import MAX_WORKERS

DEFAULT_MINUTES = 5.0
SELF = "self"  # names the learner, as the playout policy or in the mix of td
VALUE_EVERY = 6  # moves between the positions that distillation's value network learns from

MEDIUM_AREA = 16 * 16  # in cells. On a larger board, some defaults shrink.
LARGE_AREA = 32 * 32  # on a larger board, a game of a search bot takes minutes

MAX_NUMBERS = 2**30  # in a rollout, a gradient step, or distillation's replay buffer
MAX_LAYERS = 16
MAX_AGENTS = 64
MOST_STEPS = 10**15

Widths = Annotated[tuple[int, ...], listed, 1, MAX_LAYERS, whole_number, 1, MAX_WIDTH]
WidthsOrNone = Annotated[tuple[int, ...], listed, 0, MAX_LAYERS, whole_number, 1, MAX_WIDTH]
Agents = Annotated[tuple[str, ...], listed, 0, MAX_AGENTS, text]

TD_SETTINGS = ("width", "round_discount", "td_lambda", "noise", "variety")
_ENV_OPTIONS = ("fractions", "observation", "reward", "shaping")


@dataclass(frozen=True)
class TrainConfig(RuleOptions):
    """Each field is a flag of `gridwar train`, and a key of its TOML file."""

    method: Annotated[str, one_of, ("ppo", "league", "distill", "td")] = option(
        "ppo",
        "'ppo' against bots, 'league' against its past selves too, 'distill' from a search, or "
        "'td': a value network, by self-play and without torch. 'td' has other defaults for "
        "some settings.",
    )
    seed: Seed = option(
        0, "Fixes the weights, the training games and the games that choose the best policy."
    )
    opponent: Text = option(
        "greedy",
        "The agent that checkpoints are chosen against. Without --mix, PPO also trains against it.",
    )
    steps: Annotated[int | None, whole_number, 1, MOST_STEPS] = option(
        None, "Stop after this many moves, or labelled positions, rounded up to a whole update."
    )
    minutes: Annotated[float | None, positive_number, 1e7] = option(
        None,
        "Stop after this long. With both limits the first one counts; with neither, 5 minutes.",
    )
    task: Annotated[str | None, text] = option(
        None,
        "A benchmark task, such as 'large', whose training rules the run uses. See `gridwar "
        "tasks`.",
    )
    start_from: Annotated[str | None, text] = option(
        None, "A run folder, policy file or shipped policy whose weights the run begins with."
    )

    size: Size = option(
        DEFAULT_SIZE, "The side of the board, or its rows and columns, unless a map has its own."
    )
    fractions: tuple[float, ...] = option((1.0,), "The shares of a stack that an action can send.")
    observation: str = option(
        "local", "'local' or 'board', or with terrain and the rules' values 'local-v1' or 'planes'."
    )

    network: Annotated[str, one_of, NETWORKS] = option(
        "mlp", "'mlp', or 'conv' for the observations 'board' and 'planes'."
    )
    channels: Widths = option(
        (16, 16, 16), "The 3x3 layers of a 'conv' network, before the hidden ones."
    )
    hidden: Widths = option((128, 64), "The dense hidden layers.")
    num_envs: int = option(512, "Games played at once. In 'td', the games of an update.")
    rollout_steps: Annotated[int, whole_number, 2, 2**20] = option(
        64, "Moves in each game between two updates."
    )
    batch_size: Annotated[int, whole_number, 2, 2**30] = option(
        2048, "Examples in one gradient step."
    )
    epochs: Annotated[int, whole_number, 1, 1000] = option(
        2, "How often each example is learned from."
    )
    learning_rate: Annotated[float, positive_number, 1] = option(
        1e-3, "The learning rate at the start of the run."
    )
    final_learning_rate: Share = option(
        0.0,
        "The learning rate at the end, reached linearly. Keep it above 0 if another run will "
        "start from this run.",
    )

    mix: Agents = option(
        (),
        "(ppo, league, td) The agents to train against, the easiest first. 'td' defaults to "
        "'self'.",
    )
    reward: str = option("shaped", "(ppo, league) 'shaped' or 'outcome'.")
    shaping: float = option(
        10.0, "(ppo, league) The weight of the change in the lead, in the shaped reward."
    )
    gamma: Share = option(0.98, "(ppo, league) The discount per move.")
    gae_lambda: Share = option(0.8, "(ppo, league) The decay of generalised advantage estimation.")
    clip_range: Annotated[float, positive_number, 1] = option(
        0.2, "(ppo, league) How far one update may move an action's probability."
    )
    entropy_bonus: Share = option(0.01, "(ppo, league) The weight of the entropy in the loss.")
    promote_at: Share = option(
        0.0, "(ppo) A curriculum: the mix's next agent joins at this score against the newest."
    )
    snapshot_every: Annotated[int, whole_number, 1, MOST_STEPS] = option(
        500_000, "(league) Steps between the snapshots that join the pool."
    )
    pool_size: Annotated[int, whole_number, 1, MAX_AGENTS] = option(
        6, "(league) The most snapshots in the pool. From a full pool, the weakest leaves."
    )

    playout_policy: Text = option(
        SELF,
        "(distill) Who moves in the playouts: 'self', a bot, or a dense policy that sees 'local'.",
    )
    playout_radius: Annotated[int, whole_number, 0, 200] = option(
        3, "(distill) The cells within this many steps take their turns in a playout."
    )
    worlds: Annotated[int, whole_number, 1, 1000] = option(
        1,
        "(distill) Playouts for each action. All actions share the same sampled orders of "
        "activation.",
    )
    candidates: Annotated[int, whole_number, 2, 1000] = option(
        3, "(distill) The actions to play out in a position, drawn with the likely ones first."
    )
    value_channels: WidthsOrNone = option(
        (16, 16, 16),
        "(distill) The 3x3 layers of the value network that scores a playout's final position. "
        "With no layers, that position's lead is used.",
    )
    focus: Flag = option(
        True,
        "(distill) Label large stacks at the front more often, and cut most decided games short.",
    )
    mirror: Flag = option(True, "(distill) Learn each position upside down too.")
    replay_size: Annotated[int, whole_number, 2, MAX_NUMBERS] = option(
        1_000_000, "(distill) The capacity of the replay buffer, in examples."
    )
    optimizer: Annotated[str, one_of, ("muon", "adam")] = option(
        "muon", "(distill) 'muon' or 'adam'."
    )
    weight_decay: Share = option(0.1, "(distill, td) The weight decay of the hidden layers.")
    workers: Annotated[int | None, whole_number, 1, MAX_WORKERS] = option(
        None, "(distill, td) The cores that label, or in 'td' play and learn. By default, all."
    )
    ray: RayAddress = option(
        None, "(distill) Label on Ray: a cluster's address, 'auto', or 'local' to start one."
    )

    width: Annotated[int, checked_width] = option(
        64, "(td) The width of the value network's first layer: a multiple of 32."
    )
    round_discount: Annotated[float, real_number, 0, 0.999] = option(
        0.8, "(td) The value is the mean of the future leads, discounted by this for each round."
    )
    td_lambda: Share = option(
        0.6,
        "(td) The λ of the λ-return, per recorded position. On 8x8, that is about three moves.",
    )
    noise: Annotated[float, real_number, 0, 1000] = option(
        0.15, "(td) The temperature of the softmax that training games draw moves from, in units."
    )
    variety: Share = option(
        0.0,
        "(td) The share of the training games that get random shapes, terrain and combat rules.",
    )

    eval_every: Annotated[int, whole_number, 1, MOST_STEPS] = option(
        500_000, "Steps between evaluations. Each one also writes a checkpoint."
    )
    eval_games: GameCount = option(
        200, "Games in an evaluation: half as many seeds, from both seats."
    )
    report: Agents = option(
        ("greedy", "front_goal_duel_tree_x", "expectimax"),
        "The agents that the best policy meets at the end. Name none to skip that.",
    )
    report_games: GameCount = option(40, "Games against each agent of the report.")
    device: Text = option("cpu", "Where torch trains the networks, such as 'cpu' or 'cuda'.")
    threads: Annotated[int, whole_number, 1, 1024] = option(1, "CPU threads for torch.")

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


def fitted_defaults(config: TrainConfig) -> dict[str, Any]:
    """The defaults that depend on the method or the board, as large boards make long games."""
    area = config.rules.area

    def scaled(count: int, up_to: int) -> int:
        """`count` as an even number, shrunk in proportion if the board has over `up_to` cells."""
        return 2 * max(count * up_to // max(area, up_to) // 2, 1)

    small = DEFAULT_SIZE**2 if config.method == "td" else MEDIUM_AREA
    defaults: dict[str, Any] = {
        "eval_games": scaled(TrainConfig.eval_games, small),
        "report_games": scaled(TrainConfig.report_games, small),
    }
    if config.method == "td":
        defaults |= {
            "opponent": "champion",
            "num_envs": max(scaled(64, small), 4),
            "batch_size": scaled(512, small),
            "learning_rate": 2e-3,
            "eval_every": 3_000_000,
            "report": ("greedy", "front_goal", "champion"),
        }
    # These store whole boards, so their memory grows with the area.
    elif config.method == "distill" or config.observation in WHOLE_BOARD:
        defaults |= {
            name: scaled(getattr(TrainConfig, name), small) for name in ("num_envs", "batch_size")
        }
    if area > LARGE_AREA:
        defaults |= {"opponent": "greedy", "report": ("greedy",)}
    return defaults
