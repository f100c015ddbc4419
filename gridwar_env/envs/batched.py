"""Many games in one call, with the caller playing both seats."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from gridwar_env.core.batch import Batch
from gridwar_env.core.pickling import OwnsArrays
from gridwar_env.core.state import Seats, Slots
from gridwar_env.core.streams import Seeds, consecutive_seeds
from gridwar_env.encoding.actions import Masks, checked_actions, play_actions
from gridwar_env.encoding.observations import Observations
from gridwar_env.encoding.rewards import Ledger
from gridwar_env.envs.options import EnvOptions


@dataclass(frozen=True, eq=False)
class BatchStep:
    """What `BatchEnv` returns for its n games. The arrays are the caller's to keep or change.

    A finished game restarts in the same step: the first three fields are then the new game's,
    and the others the old one's.
    """

    observation: Observations  # (n, ...), as `player` sees it
    action_mask: Masks  # (n, actions)
    player: Seats  # (n,), who is to move
    rewards: NDArray[np.float64]  # (n, 2), by player
    terminated: NDArray[np.bool_]  # (n,)
    illegal: NDArray[np.bool_]  # (n,), the action was masked, and held instead
    winner: Seats  # (n,), or -1 for a draw or a game that goes on
    final_observation: Observations  # (terminated.sum(), 2, ...), by finished game and player


class BatchEnv(OwnsArrays):
    """`num_envs` games that step together. Slot `i` first plays `Game(seed=seed + i)`."""

    def __init__(self, num_envs: int, **options: Any) -> None:
        self._options = EnvOptions(options)
        self._batch = Batch(num_envs, self._options.rules)
        self._ledger = Ledger(self._batch, self._options.shaping)
        self._recorder = self._options.recorder(self._batch)
        self._fractions = np.array(self._options.fractions)
        self._started = False
        self._no_finals = np.empty((0, 2, *self._options.observer.shape), np.float32)
        self.render_mode = self._options.renderer.mode
        self.num_envs = len(self._batch)
        self.single_observation_space = self._options.observation_space()
        self.single_action_space = self._options.action_space()

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start new games. Without a seed, each slot goes on to the next of its own games."""
        batch, count = self._batch, self.num_envs
        if seed is None and self._started:
            self._start(batch.slots, batch.next_seeds(batch.slots))
        else:
            self._start(batch.slots, consecutive_seeds(seed, count))
        self._started = True
        return self._report(np.zeros((count, 2)), np.zeros(count, np.bool_))

    def step(self, actions: ArrayLike) -> BatchStep:
        """Play one action in every game, each in its mover's frame. A refusal plays none."""
        self._require_start()
        batch = self._batch
        checked = checked_actions(actions, self.num_envs, self._fractions)
        illegal = play_actions(batch, batch.slots, checked, self._fractions, self._options.strict)
        return self._report(self._ledger.collect(batch.slots), illegal)

    def render(self) -> tuple[Any, ...]:
        self._require_start()
        return self._options.renderer.frames(self._batch)

    def close(self) -> None:
        self._options.renderer.close()
        if self._recorder:
            self._recorder.save(self._batch.slots)

    def _require_start(self) -> None:
        if not self._started:
            raise ResetNeeded("call reset() first")

    def _start(self, slots: Slots, seeds: Seeds) -> None:
        if self._recorder:
            self._recorder.save(slots)
            for slot in slots.tolist():
                self._recorder.begin(slot)
        self._batch.start(slots, seeds)
        self._ledger.open(slots)

    def _report(self, rewards: NDArray[np.float64], illegal: NDArray[np.bool_]) -> BatchStep:
        batch, observer = self._batch, self._options.observer
        self._options.renderer.show(batch)
        terminated, winner = batch.games["over"].copy(), batch.games["winner"].copy()
        finals = self._no_finals
        if len(finished := np.flatnonzero(terminated)):
            both_players = np.tile(np.arange(2, dtype=np.int8), len(finished))
            finals, _ = observer.many(batch, finished.repeat(2), both_players)
            finals = finals.reshape(-1, 2, *observer.shape)
            self._start(finished, batch.next_seeds(finished))
        player = batch.games["player"].copy()
        observation, mask = observer.many(batch, batch.slots, player)
        return BatchStep(observation, mask, player, rewards, terminated, illegal, winner, finals)
