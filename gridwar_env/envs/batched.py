"""Many games in one call, with the caller playing both seats."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from gridwar_env.checks import whole_number
from gridwar_env.core.batch import Batch
from gridwar_env.core.pickling import OwnsArrays
from gridwar_env.core.state import Seats, Slots
from gridwar_env.core.streams import Seeds, consecutive_seeds
from gridwar_env.encoding.actions import Masks, checked_actions, note_actions, refuse_masked
from gridwar_env.encoding.observations import Observations
from gridwar_env.envs.options import EnvOptions
from gridwar_env.envs.stepping import MAX_THREADS, step_games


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
    reward_parts: dict[str, NDArray[np.float64]]  # each as `rewards`, with reward_parts=True


class BatchEnv(OwnsArrays):
    """`num_envs` games that step together. Slot `i` first plays `Game(seed=seed + i)`."""

    def __init__(self, num_envs: int, *, threads: int = 1, **options: Any) -> None:
        self._options = checked = EnvOptions(options, own=("threads",))
        needs_front = checked.observer.kind == "local" or bool(checked.rules.fog)
        self._batch = Batch(num_envs, checked.rules, keeps_front=needs_front)
        self._threads = min(whole_number("threads", threads, 1, MAX_THREADS), len(self._batch))
        self._ledger = self._options.ledger(self._batch)
        self._recorder = self._options.recorder(self._batch)
        self._fractions = np.array(self._options.fractions)
        self._started = False
        self._no_finals = np.empty((0, 2, *self._options.observer.shape), np.float32)
        self.render_mode = self._options.renderer.mode
        self.num_envs = len(self._batch)
        self.single_observation_space = self._options.observation_space()
        self.single_state_space = self._options.state_space()
        self.single_action_space = self._options.action_space()

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start new games. Without a seed, each slot goes on to the next of its own games."""
        batch, count = self._batch, self.num_envs
        if seed is None and self._started:
            self._start(batch.slots, batch.next_seeds(batch.slots))
        else:
            self._start(batch.slots, consecutive_seeds(seed, count))
        self._started = True
        players, (rewards, parts) = batch.games["player"].copy(), self._ledger.collect(batch.slots)
        self._options.renderer.show(batch)
        seen = self._options.observer.many(batch, batch.slots, players)
        nothing, winners = np.zeros(count, np.bool_), batch.games["winner"].copy()
        return BatchStep(
            *seen, players, rewards, nothing, nothing.copy(), winners, self._no_finals, parts
        )

    def step(self, actions: ArrayLike) -> BatchStep:
        """Play one action in every game, each in its mover's frame. A refusal plays none."""
        self._require_start()
        batch = self._batch
        checked = checked_actions(actions, self.num_envs, self._options.actions)
        options, observer = self._options, self._options.observer
        if options.strict:
            refuse_masked(batch, batch.slots, checked, options.shares)
        note_actions(batch, batch.slots, checked, options.shares)
        flat, masks, players, rewards, terminated, illegal, winners = step_games(
            batch, checked, options, self._threads
        )
        observations, finals = flat.reshape(-1, *observer.shape), self._no_finals
        parts = self._ledger.collect(batch.slots)[1] if options.parts else {}
        options.renderer.show(batch)
        if len(ended := terminated.nonzero()[0]):
            both_players = np.arange(2 * len(ended)).astype(np.int8) & 1
            finals = observer.many(batch, ended.repeat(2), both_players)[0].reshape(
                -1, 2, *observer.shape
            )
            self._start(ended, batch.next_seeds(ended))
            players[ended] = movers = batch.games["player"][ended]
            observations[ended], masks[ended] = observer.many(batch, ended, movers)
        return BatchStep(
            observations, masks, players, rewards, terminated, illegal, winners, finals, parts
        )

    def state(self) -> Observations:
        """Each mover's "board" observation, without fog."""
        self._require_start()
        batch = self._batch
        return self._options.state_observer.many(batch, batch.slots, batch.games["player"].copy())[
            0
        ]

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
