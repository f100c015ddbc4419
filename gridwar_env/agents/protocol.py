"""What a user's own agent must have."""

import inspect
from typing import Any, Protocol

from numpy.typing import ArrayLike

from gridwar_env.checks import prefixed
from gridwar_env.game.actions import WHOLE_STACKS, checked_fractions
from gridwar_env.game.game import Game
from gridwar_env.game.moves import Move
from gridwar_env.game.state import EnvIds


class Agent(Protocol):
    """The protocol of an agent that plays one game at a time: any object with `act`.

    An optional `reset(seed)` is called before each game.

    Example:
        >>> class Idle:
        ...     def act(self, game):
        ...         return gw.Move(gw.Direction.HOLD)
        >>> gw.match(Idle(), "hold", games=2, size=2).draws
        2
    """

    def act(self, game: Game) -> Move:
        """Return the move of the cell `game.active`, in the board's frame.

        Args:
            game: A determinized copy of the game, which the agent may play on.
        """


class BatchAgent(Protocol):
    """The protocol of an agent that moves in many games at once: any object with `act_batch`.

    Three more members are optional. `fractions` lists the shares of a stack that its actions
    send. `reset_batch(env_ids, seeds)` is called when new games begin in those envs.
    `explain(game)` gives the viewer a probability or a value for each `Direction`.

    Example:
        >>> class Forward:
        ...     def act_batch(self, games, env_ids):
        ...         return np.full(len(games), 2)
        >>> gw.match(Forward(), "hold", games=2).wins
        2
    """

    def act_batch(self, games: Any, env_ids: EnvIds, /) -> ArrayLike:
        """Return an action for each game, in its mover's frame. Shape `(n,)`.

        Args:
            games: A `GameBatch` of determinized copies of the `n` games in which it is to move.
            env_ids: The env that each game belongs to. Shape `(n,)`.
        """


AnyAgent = Agent | BatchAgent


def is_batched(agent: object) -> bool:
    """Whether to play the agent through `act_batch`.

    Not if it has `act`, and state that only `reset` clears. Nor if it is a wrapper with its own
    `act`, which only forwards `act_batch` to the agent that it wraps.
    """
    if not hasattr(agent, "act"):
        return hasattr(agent, "act_batch")
    can_forget = hasattr(agent, "reset_batch") or not hasattr(agent, "reset")
    return can_forget and inspect.getattr_static(agent, "act_batch", None) is not None


def way_of(name: str, agent: object) -> tuple[bool, tuple[float, ...]]:
    """Whether the agent plays in batches, and the shares of a stack that its actions send."""
    shares = getattr(agent, "fractions", WHOLE_STACKS) if is_batched(agent) else WHOLE_STACKS
    with prefixed(f"{name} cannot play: "):
        return is_batched(agent), checked_fractions(shares)


def is_agent(agent: object) -> bool:
    return any(callable(getattr(agent, name, None)) for name in ("act", "act_batch"))
