"""An OpenSpiel bot as an agent."""

import copy
import inspect
from collections.abc import Callable
from typing import Any, Self

import pyspiel

from gridwar_env.agents.protocol import Agent
from gridwar_env.checks import InputError, shown, whole_number
from gridwar_env.game.actions import MAX_FRACTIONS
from gridwar_env.game.game import Game, at_decision
from gridwar_env.game.moves import Move
from gridwar_env.openspiel.game import from_game

MakeBot = Callable[[Any, int, int], Any]


def as_agent(bot: Any | MakeBot, splits: int = 1) -> Agent:
    """Make an agent that asks an OpenSpiel bot for each move, in a state with no history.

    Args:
        bot: A function `(game, player, seed)` that makes a bot for each game. A bot that plays
            either seat, such as `MCTSBot`, can be passed as it is.
        splits: The game's parameter: a move sends a multiple of 1 / `splits` of its stack.

    Returns:
        An agent with `act`.

    Raises:
        ValueError: For a bot that may belong to one seat.

    Example:
        >>> import pyspiel, gridwar_env.openspiel
        >>> make_bot = lambda game, player, seed: pyspiel.make_uniform_random_bot(player, seed)
        >>> gw.match(gridwar_env.openspiel.as_agent(make_bot), "greedy", games=2, size=3).games
        2
    """
    if not (hasattr(bot, "step") or callable(bot)):
        raise InputError(
            f"expected an OpenSpiel bot, or a function that makes one, not {shown(bot)}"
        )
    is_native = type(bot).__module__.endswith("pyspiel") and not isinstance(bot, pyspiel.MCTSBot)
    if hasattr(bot, "step") and (is_native or hasattr(bot, "player_id")):
        raise InputError(  # in the other seat, such a bot can crash the interpreter
            "this bot may belong to one seat, and an agent plays both: pass a function that makes "
            "it, as in lambda game, player, seed: pyspiel.make_uniform_random_bot(player, seed)"
        )
    return OpenSpielBot(bot, whole_number("splits", splits, 1, MAX_FRACTIONS))


class OpenSpielBot:
    def __init__(self, source: Any, splits: int) -> None:
        self._source, self._splits = source, splits
        self.reset(0)

    def __deepcopy__(self, memo: object) -> Self:
        """OpenSpiel's bots cannot be copied, so a copy shares the source and makes its own."""
        own = copy.copy(self)
        own.reset(self._seed)
        return own

    def reset(self, seed: int) -> None:
        self._seed = seed % 2**31  # OpenSpiel's own bots take a C int
        self._bots: dict[int, Any] = {}  # by player

    def act(self, game: Game) -> Move:
        state, player = from_game(at_decision(game), self._splits), game.player
        if player not in self._bots:
            source = self._source
            is_bot = hasattr(source, "step")
            self._bots[player] = source if is_bot else source(state.get_game(), player, self._seed)
        return state.move_of(_step(self._bots[player], state))


def _step(bot: Any, state: Any) -> int:
    if isinstance(bot, pyspiel.Bot) and not inspect.isfunction(type(bot).step):
        # The C++ searches' own `step` releases the GIL, and then crashes on a Python state.
        return pyspiel.Bot.step(bot, state)
    return bot.step(state)
