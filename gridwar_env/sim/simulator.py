"""What every environment has: its games, and whatever follows them from start to end."""

from typing import Any

from gymnasium.error import ResetNeeded

from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.encoding.observations import Observations
from gridwar_env.encoding.rewards import Ledger
from gridwar_env.game.game import Game
from gridwar_env.game.games import Batch
from gridwar_env.game.state import EnvIds, Seats
from gridwar_env.game.streams import Seeds, consecutive_seeds
from gridwar_env.replays.recorder import Recorder
from gridwar_env.sim.options import EnvOptions


class Arena(OwnsArrays):
    def __init__(self, count: int, options: EnvOptions, keeps_front: bool = True) -> None:
        self.options = options
        self.batch = Batch(count, options.rules, keeps_front)
        self.ledger = Ledger(self.batch, options.weights, options.parts)
        self.recorder = None if options.replays is None else Recorder(options.replays, self.batch)
        self.is_watched = bool(self.recorder) or options.renderer.mode == "human"
        self.has_started = False
        self.is_ready = False  # a step or start that raises half-way leaves this off
        self._game: Game | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_game": None}  # a copy of it would be a game of its own

    @property
    def game(self) -> Game:
        """That of an arena with one game."""
        self.require_ready()
        self._game = self._game or Game._of(self.batch)
        return self._game

    def start_all(self, seed: int | None) -> None:
        """Slot `i` gets `seed + i`. Without a seed, each goes on to the next of its own games."""
        batch, goes_on = self.batch, seed is None and self.has_started
        seeds = batch.next_seeds(batch.env_ids) if goes_on else consecutive_seeds(seed, len(batch))
        self.start(batch.env_ids, seeds)

    def start(self, env_ids: EnvIds, seeds: Seeds) -> None:
        self.is_ready = False
        if self.recorder:
            self.recorder.save(env_ids)
        if self._game:  # whoever kept the last game keeps it as it was
            self._game._batch, self._game = self.batch.extract(0), None
        self.batch.start(env_ids, seeds)
        self.ledger.open(env_ids)
        self.has_started = True
        self._take_seats(env_ids, seeds)
        self.settle()

    def settle(self) -> None:
        """Ends every start and step."""
        if self.recorder:
            self.recorder.save_finished()
        self.options.renderer.show(self.batch)
        self.is_ready = True

    def states(self, players: Seats) -> Observations:
        self.require_ready()
        return self.options.state_observer.many(self.batch, self.batch.env_ids, players)[0]

    def frames(self) -> tuple[Any, ...]:
        self.require_ready()
        return self.options.renderer.frames(self.batch)

    def close(self) -> None:
        self.options.renderer.close()
        if self.recorder:
            self.recorder.save(self.batch.env_ids)

    def require_ready(self) -> None:
        if not self.is_ready:
            why = "the last step or reset failed" if self.has_started else "no game has started"
            raise ResetNeeded(f"{why}: call reset()")

    def _take_seats(self, env_ids: EnvIds, seeds: Seeds) -> None:
        if self.recorder:
            for env_id in env_ids.tolist():
                self.recorder.begin(env_id)
