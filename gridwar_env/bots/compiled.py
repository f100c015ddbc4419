"""Turns a bot's compiled `choose` function into an agent that also plays whole batches."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridwar_env.bots.mind import MIND, Mind, reseed, single_mind
from gridwar_env.bots.protocol import BatchAgent, BatchPlayer
from gridwar_env.core.batch import Batch
from gridwar_env.core.game import Direction, Game, Move, batch_in_play
from gridwar_env.core.jit import specialised
from gridwar_env.core.rounds import play
from gridwar_env.core.state import Cells, Header, Records, Seats, Slots
from gridwar_env.core.streams import Seeds

NoKit = tuple[()]
Choose = Callable[[Header, Cells, Mind, Any], int]


@dataclass(frozen=True)
class Options:
    """A bot's options: a subclass lists them as fields, and checks them in `__post_init__`."""

    def kit(self, size: int) -> Any:
        """What `choose` gets as its last argument: a tuple of settings and working arrays."""
        return ()

    def variant(self, choose: Choose) -> Choose:
        """The function to compile, for a bot whose options change the code itself."""
        return choose


@dataclass(frozen=True)
class Bot:
    """A built-in bot. `choose` returns a legal direction, and leaves the game as it was."""

    summary: str
    choose: Choose
    options: type[Options] = Options


choose: Any = None  # each bot's kernels have their own


def _decide(games: Records, boards: Records, minds: Records, kit: Any) -> int:
    return choose(games[0], boards[0], minds[0], kit)


def _play_turns(games: Records, boards: Records, minds: Records, kit: Any, seats: Seats) -> int:
    moves = 0
    for slot in range(len(games)):
        game, cells = games[slot], boards[slot]
        while game.player == seats[slot] and not game.over:
            play(game, cells, choose(game, cells, minds[slot], kit), 1.0)
            moves += 1
    return moves


class BotAgent(BatchAgent):
    def __init__(self, name: str, bot: Bot, options: Options, seed: int | None) -> None:
        self.name, self.bot, self.options = name, bot, options
        self._kit: Any = ()
        self._kit_size = 0
        self.reset(seed)

    def reset(self, seed: int | None) -> None:
        self._minds = single_mind(seed)

    def act(self, game: Game) -> Move:
        batch = batch_in_play(game)
        if game.size != self._kit_size:
            self._kit, self._kit_size = self.options.kit(game.size), game.size
        decide = specialised(_decide, choose=self.options.variant(self.bot.choose))
        return Move(Direction(decide(batch.games, batch.boards, self._minds, self._kit)))

    def player(self, batch: Batch) -> BatchPlayer:
        return _BotPlayer(self.bot, self.options, batch)

    def __repr__(self) -> str:
        return f"<bot {self.name}>"


class _BotPlayer(BatchPlayer):
    def __init__(self, bot: Bot, options: Options, batch: Batch) -> None:
        self._bot, self._options, self._batch = bot, options, batch
        self._kit = options.kit(batch.rules.size)
        self._minds: Records = np.zeros(len(batch), MIND)

    def reset(self, slots: Slots, seeds: Seeds) -> None:
        reseed(self._minds, slots, seeds)

    def play_turns(self, seats: Seats) -> int:
        play_turns = specialised(_play_turns, choose=self._options.variant(self._bot.choose))
        return play_turns(self._batch.games, self._batch.boards, self._minds, self._kit, seats)
