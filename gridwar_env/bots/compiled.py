"""Turns a bot's compiled `choose` function into an agent that also plays whole batches."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from gridwar_env.bots.fog import fog_kit, in_fog
from gridwar_env.bots.mind import MIND, Mind, reseed, single_mind
from gridwar_env.bots.protocol import Appraisal, BatchAgent, BatchPlayer
from gridwar_env.core.batch import Batch
from gridwar_env.core.game import Direction, Game, Move, batch_in_play
from gridwar_env.core.jit import Function, specialised
from gridwar_env.core.rounds import play
from gridwar_env.core.rules import Rules
from gridwar_env.core.state import Cells, Header, Records, Seats, Slots
from gridwar_env.core.streams import Seeds
from gridwar_env.core.tape import note

NoKit = tuple[()]
Choose = Callable[[Header, Cells, Mind, Any], int]


@dataclass(frozen=True)
class Options:
    """A bot's options: a subclass lists them as fields, and checks them in `__post_init__`."""

    searches: ClassVar[bool] = False

    def kit(self, size: int) -> Any:
        """What `choose` gets as its last argument: a tuple of settings and working arrays."""
        return ()

    def variant(self, choose: Choose) -> Choose:
        """The function to compile, for a bot whose options change the code itself."""
        return choose

    def values(self, kit: Any) -> list[float]:
        """By direction, what a search found in the one decision that `kit` has been used for."""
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


def _decide(games: Records, boards: Records, minds: Records, kit: Any) -> int:
    return choose(games[0], boards[0], minds[0], kit)


def _play_turns(
    games: Records,
    boards: Records,
    minds: Records,
    kit: Any,
    seats: Seats,
    tape: Records,
    most: int,
) -> int:
    """With `most` above 0, a game stops after that many moves, or at the end of its round."""
    moves = 0
    for slot in range(len(games)):
        game, cells = games[slot], boards[slot]
        round_number, last = game.round_number, moves + most
        while game.player == seats[slot] and not game.over:
            direction = choose(game, cells, minds[slot], kit)
            note(game, tape, slot, direction, 1.0)
            play(game, cells, direction, 1.0)
            moves += 1
            if most and (moves == last or game.round_number != round_number):
                break
    return moves


def _kernel(template: Function, rules: Rules, bot: Bot, options: Options) -> Function:
    own = options.variant(bot.choose)
    return specialised(template, f"the bot {bot.name}", choose=in_fog(own) if rules.fog else own)


def _kit_under(rules: Rules, options: Options) -> Any:
    own = options.kit(rules.size)
    return fog_kit(own, rules.size) if rules.fog else own


def _decision(bot: Bot, options: Options, batch: Batch, minds: Records, kit: Any) -> Direction:
    decide = _kernel(_decide, batch.rules, bot, options)
    return Direction(decide(batch.games, batch.boards, minds, kit))


class BotAgent(BatchAgent):
    def __init__(self, name: str, bot: Bot, options: Options, seed: int | None) -> None:
        self.name, self.bot, self.options = name, bot, options
        self._kit: Any = ()
        self._kit_fits: tuple[int, int | None] = (0, None)
        self.reset(seed)

    def reset(self, seed: int | None) -> None:
        self._minds = single_mind(seed)

    def act(self, game: Game) -> Move:
        batch = batch_in_play(game)
        if (game.size, game.fog) != self._kit_fits:
            self._kit, self._kit_fits = _kit_under(batch.rules, self.options), (game.size, game.fog)
        return Move(_decision(self.bot, self.options, batch, self._minds, self._kit))

    def player(self, batch: Batch) -> BatchPlayer:
        return _BotPlayer(self.bot, self.options, batch)

    def __repr__(self) -> str:
        return f"<bot {self.name}>"


class _BotPlayer(BatchPlayer):
    def __init__(self, bot: Bot, options: Options, batch: Batch) -> None:
        self._bot, self._options, self._batch = bot, options, batch
        self.searches = options.searches
        self._kit = _kit_under(batch.rules, options)
        self._minds: Records = np.zeros(len(batch), MIND)

    def reset(self, slots: Slots, seeds: Seeds) -> None:
        reseed(self._minds, slots, seeds)

    def play_some(self, seats: Seats, most: int) -> int:
        batch = self._batch
        play_turns = _kernel(_play_turns, batch.rules, self._bot, self._options)
        return play_turns(
            batch.games, batch.boards, self._minds, self._kit, seats, batch.tape, most
        )

    def play_turns(self, seats: Seats) -> int:
        return self.play_some(seats, 0)

    def appraise(self, game: Game) -> Appraisal:
        kit, minds = _kit_under(self._batch.rules, self._options), self._minds[:1].copy()
        choice = _decision(self._bot, self._options, batch_in_play(game), minds, kit)
        if values := self._options.values(kit.own if game.fog else kit):
            return Appraisal(choice, "value", {way: values[way] for way in game.legal_directions()})
        return Appraisal(choice, "choice", {})
