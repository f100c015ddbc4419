"""Players in compiled code. A built-in bot is a module, whose docstring begins with a summary.

Its `choose` returns a legal action in the board's frame, which with whole stacks is a direction,
and leaves the game as it was. Under fog it gets a copy, in which it may draw the unseen stacks
anew. A bot that reads no enemy stack beyond the active cell's neighbours sets `IS_SHORT_SIGHTED`,
and is spared the copy. With the option `memory`, a bot that draws no worlds plays on its belief
itself. `BotOptions` declares any options.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import Function, Records, bound, specialised
from gridwar_env._jit.aside import compiling_aside
from gridwar_env._jit.cpu_cache import CACHE_LINE, prefetch
from gridwar_env.agents.agent import FIRST, NO_LIMIT, ActionValues, Agent, Player
from gridwar_env.agents.fog import FogWorkspace, in_fog
from gridwar_env.agents.rng import Rng
from gridwar_env.game.actions import Actions, Fractions, decode
from gridwar_env.game.game import Game
from gridwar_env.game.games import Games
from gridwar_env.game.move_log import record_move
from gridwar_env.game.moves import Direction, Move, mirrored
from gridwar_env.game.rounds import play
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.rules import Rules
from gridwar_env.game.starts import blank_states
from gridwar_env.game.state import (
    BOTH,
    CELLS_START,
    Cells,
    EnvIds,
    Header,
    Seats,
    States,
    is_to_move,
    unpack,
)
from gridwar_env.options import Flag, checked_fields

QUICK_MOVES = 1000
_SEARCHED_AT_ONCE = 4  # games. A kernel cannot notice Ctrl-C.
_GAMES_AHEAD = 8

NoWorkspace = tuple[()]
Values = NDArray[np.float64]  # by action, in the board's frame
Choose = Callable[[Header, Cells, Rng, Any], int]


@dataclass(frozen=True)
class Options:
    """A bot's options: a subclass declares them as fields."""

    topic: ClassVar[str] = ""  # for the notice of compiling, in place of the bot's name
    memory: Flag = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        checked_fields(type(self), vars(self))

    @property
    def searches(self) -> bool:
        return False

    def workspace(self, size: Size) -> Any:
        """What `choose` gets as its last argument: a tuple of settings and working arrays."""
        return ()

    def choose(self, module: ModuleType) -> Choose:
        """The function to compile. A bot has several if its options change the code."""
        return module.choose

    def values(self, workspace: Any) -> list[float]:
        """Each direction's value, as the search found it in the decision made with `workspace`."""
        return []


def options_of(bot: ModuleType) -> type[Options]:
    return getattr(bot, "BotOptions", Options)


def compiled_agent(
    name: str, version: str, bot: ModuleType, options: Options, **more: Any
) -> Agent:
    parts = bot.__name__, options  # a module cannot be pickled
    is_known = not getattr(options, "ms", None)  # how far a search gets then depends on the machine
    return Agent(
        name, version, CompiledPlayer, parts, is_slow=options.searches, is_known=is_known, **more
    )


choose: Any = None  # `specialised` replaces it with each bot's `choose`


def _decide(
    states: States,
    rngs: Records,
    workspace: Any,
    fractions: Fractions,
    env_ids: EnvIds,
    out: Actions,
) -> None:
    for place, env_id in enumerate(env_ids):
        header, cells = unpack(states, place)
        if is_to_move(header, BOTH):
            action = choose(header, cells, rngs[env_id], workspace)
            direction, _ = decode(0, action, fractions)
            out[place] = action - direction + mirrored(header.player, direction)


def _play_turns(
    states: States,
    log: Records,
    rngs: Records,
    workspace: Any,
    fractions: Fractions,
    first: int,
    seats: Seats,
    most: int,
    last: int,
) -> int:
    moves = 0
    for env_id, seat in enumerate(seats, first):
        header, cells = unpack(states, env_id)
        for place in range(0, CELLS_START, CACHE_LINE):  # prefetch a later game's header
            prefetch(states[env_id], _GAMES_AHEAD * states.shape[1] + place)
        limit = moves + most
        while is_to_move(header, seat) and moves < limit and header.round_number <= last:
            action = choose(header, cells, rngs[env_id], workspace)
            direction, fraction = decode(0, action, fractions)
            record_move(header, log, env_id, direction, fraction)
            play(header, cells, direction, fraction, True)
            moves += 1
    return moves


class CompiledPlayer(Player):
    def sit(self, games: Games) -> None:
        super().sit(games)
        self.moves_at_once = 1 if self.agent.is_slow else QUICK_MOVES
        for cached in ("_workspace", "_decide", "_play"):
            vars(self).pop(cached, None)

    def play_turns(self, seats: Seats, most: int = NO_LIMIT, last_round: int = NO_LIMIT) -> int:
        if not self.agent.is_slow:
            return self._play(0, seats, most, last_round)
        return sum(
            self._play(first, seats[first : first + _SEARCHED_AT_ONCE], most, last_round)
            for first in range(0, len(seats), _SEARCHED_AT_ONCE)
        )

    def warm_up(self) -> None:
        self._play(0, np.empty(0, np.int8), 0, 0)

    def actions(self, games: Games, env_ids: EnvIds) -> Actions:
        # A bot tries moves on the games that it gets, which other threads may be reading.
        states, actions = games._states.copy(), np.zeros(len(env_ids), np.int64)
        self._decide(states, self.rngs, self._workspace, self._shares, env_ids, actions)
        return actions

    def move(self, game: Game) -> Move:
        return self._move(game, self.rngs, self._workspace)

    def action_values(self, game: Game) -> ActionValues:
        workspace = self._new_workspace()  # so that asking leaves no trace
        choice = self._move(game, self.rngs[:1].copy(), workspace).direction
        values = self.agent.parts[1].values(workspace.own if game.fog else workspace)
        scores = {way: values[way] for way in game.legal_directions() if values}
        return ActionValues(choice, "value" if values else "choice", scores)

    def _move(self, game: Game, rngs: Records, workspace: Any) -> Move:
        action = np.zeros(1, np.int64)
        self._decide(game._states.copy(), rngs, workspace, self._shares, FIRST, action)
        direction, fraction = decode(game.player, action.item(), self._shares)
        return Move(Direction(direction), float(fraction))

    def _new_workspace(self) -> Any:
        (bot, options), rules = self.agent.parts, self.games._rules
        own, sight = options.workspace(rules.size), hasattr(import_module(bot), "IS_SHORT_SIGHTED")
        if not rules.fog:
            return own
        return FogWorkspace(own, blank_states(1, rules), sight, options.memory, options.searches)

    def _kernel(self, template: Function) -> Function:
        bot, options = self.agent.parts
        own, topic = options.choose(import_module(bot)), f"the bot {bot.rpartition('.')[2]}"
        callee = in_fog(own) if self.games._rules.fog else own
        return specialised(template, options.topic or topic, choose=callee)

    @cached_property
    def _workspace(self) -> Any:
        return self._new_workspace()

    @cached_property
    def _decide(self) -> Callable[..., None]:
        return self._kernel(_decide)

    @cached_property
    def _play(self) -> Callable[[int, Seats, int, int], int]:
        fixed = self.games._states, self.games._log, self.rngs, self._workspace, self._shares
        return bound(self._kernel(_play_turns), fixed, 0, np.empty(1, np.int8), 0, 0)


def warming_up(agent: Agent, rules: Rules) -> AbstractContextManager[None]:
    """If the block has to compile, another process compiles this agent meanwhile."""
    is_compiled = agent.make_player is CompiledPlayer
    return compiling_aside(partial(_warm_up, agent, rules)) if is_compiled else nullcontext()


def _warm_up(agent: Agent, rules: Rules) -> None:
    agent.player(Games._holding(blank_states(1, rules), rules)).warm_up()
