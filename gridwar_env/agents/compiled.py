"""Turns a bot's compiled `choose` function into an agent that also plays whole batches."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from gridwar_env._jit import Function, specialised
from gridwar_env.agents.fog import fog_workspace, in_fog
from gridwar_env.agents.protocol import ActionValues, BatchAgent, BatchPlayer
from gridwar_env.agents.rng import RNG, Rng, reseed, single_rng
from gridwar_env.game.game import Direction, Game, Move, batch_in_play
from gridwar_env.game.games import Batch
from gridwar_env.game.move_log import note
from gridwar_env.game.rounds import play
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import Cells, EnvIds, Header, Records, Seats
from gridwar_env.game.streams import Seeds

NoWorkspace = tuple[()]
Choose = Callable[[Header, Cells, Rng, Any], int]


@dataclass(frozen=True)
class Options:
    """A bot's options: a subclass lists them as fields, and checks them in `__post_init__`."""

    searches: ClassVar[bool] = False

    def workspace(self, size: int) -> Any:
        """What `choose` gets as its last argument: a tuple of settings and working arrays."""
        return ()

    def variant(self, choose: Choose) -> Choose:
        """The function to compile, for a bot whose options change the code itself."""
        return choose

    def values(self, workspace: Any) -> list[float]:
        """By direction, what a search found in the one decision made with `workspace`."""
        return []


@dataclass(frozen=True)
class Bot:
    """A built-in bot. `choose` returns a legal direction, and leaves the game as it was.

    Under fog it gets a copy, in which it may draw the unseen stacks anew.
    """

    name: str
    summary: str
    choose: Choose
    options: type[Options] = Options


choose: Any = None  # each bot's kernels have their own


def _decide(games: Records, boards: Records, rngs: Records, workspace: Any) -> int:
    return choose(games[0], boards[0], rngs[0], workspace)


def _play_turns(
    games: Records,
    boards: Records,
    rngs: Records,
    workspace: Any,
    seats: Seats,
    move_log: Records,
    most: int,
) -> int:
    """With `most` above 0, a game stops after that many moves, or at the end of its round."""
    moves = 0
    for env_id in range(len(games)):
        game, cells = games[env_id], boards[env_id]
        round_number, last = game.round_number, moves + most
        while game.player == seats[env_id] and not game.over:
            direction = choose(game, cells, rngs[env_id], workspace)
            note(game, move_log, env_id, direction, 1.0)
            play(game, cells, direction, 1.0)
            moves += 1
            if most and (moves == last or game.round_number != round_number):
                break
    return moves


def _kernel(template: Function, rules: Rules, bot: Bot, options: Options) -> Function:
    own = options.variant(bot.choose)
    return specialised(template, f"the bot {bot.name}", choose=in_fog(own) if rules.fog else own)


def _workspace_under(rules: Rules, options: Options) -> Any:
    own = options.workspace(rules.size)
    return fog_workspace(own, rules.size) if rules.fog else own


def _decision(bot: Bot, options: Options, batch: Batch, rngs: Records, workspace: Any) -> Direction:
    decide = _kernel(_decide, batch.rules, bot, options)
    return Direction(decide(batch.games, batch.boards, rngs, workspace))


class BotAgent(BatchAgent):
    def __init__(self, name: str, bot: Bot, options: Options, seed: int | None) -> None:
        self.name, self.bot, self.options = name, bot, options
        self._workspace: Any = ()
        self._workspace_fits: tuple[int, int | None] = (0, None)
        self.reset(seed)

    def reset(self, seed: int | None) -> None:
        self._rngs = single_rng(seed)

    def act(self, game: Game) -> Move:
        batch = batch_in_play(game)
        if (game.size, game.fog) != self._workspace_fits:
            self._workspace, self._workspace_fits = (
                _workspace_under(batch.rules, self.options),
                (game.size, game.fog),
            )
        return Move(_decision(self.bot, self.options, batch, self._rngs, self._workspace))

    def player(self, batch: Batch) -> BatchPlayer:
        return _BotPlayer(self.bot, self.options, batch)

    def __repr__(self) -> str:
        return f"<bot {self.name}>"


class _BotPlayer(BatchPlayer):
    def __init__(self, bot: Bot, options: Options, batch: Batch) -> None:
        self._bot, self._options, self._batch = bot, options, batch
        self.searches = options.searches
        self._workspace = _workspace_under(batch.rules, options)
        self._rngs: Records = np.zeros(len(batch), RNG)

    def reset(self, env_ids: EnvIds, seeds: Seeds) -> None:
        reseed(self._rngs, env_ids, seeds)

    def play_some(self, seats: Seats, most: int) -> int:
        batch = self._batch
        play_turns = _kernel(_play_turns, batch.rules, self._bot, self._options)
        return play_turns(
            batch.games, batch.boards, self._rngs, self._workspace, seats, batch.move_log, most
        )

    def play_turns(self, seats: Seats) -> int:
        return self.play_some(seats, 0)

    def appraise(self, game: Game) -> ActionValues:
        workspace, rngs = _workspace_under(self._batch.rules, self._options), self._rngs[:1].copy()
        choice = _decision(self._bot, self._options, batch_in_play(game), rngs, workspace)
        if values := self._options.values(workspace.own if game.fog else workspace):
            return ActionValues(
                choice, "value", {way: values[way] for way in game.legal_directions()}
            )
        return ActionValues(choice, "choice", {})
