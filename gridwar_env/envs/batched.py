"""Many games in one call, with the caller playing both seats."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwar_env.checks import whole_number
from gridwar_env.encoding.actions import Masks, admit_actions, checked_actions
from gridwar_env.encoding.observations import Observations
from gridwar_env.game.state import EnvIds, Seats
from gridwar_env.sim.options import EnvOptions
from gridwar_env.sim.simulator import Arena
from gridwar_env.sim.step import MAX_THREADS, Stepped, Stepper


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


class BatchEnv:
    """`num_envs` games that step together. Slot `i` first plays `Game(seed=seed + i)`.

    `threads` share the games of each step. They change no game, and pay off in a large batch.
    """

    def __init__(self, num_envs: int, *, threads: int = 1, **options: Any) -> None:
        checked = EnvOptions(options, own=("threads",))
        threads = whole_number("threads", threads, 1, MAX_THREADS)
        needs_front = checked.observer.kind == "local" or bool(checked.rules.fog)
        self._arena = Arena(num_envs, checked, keeps_front=needs_front)
        self._stepper = Stepper(self._arena.batch, checked, threads)
        self.render_mode = checked.renderer.mode
        self.num_envs = len(self._arena.batch)
        self.single_observation_space = checked.observation_space()
        self.single_state_space = checked.state_space()
        self.single_action_space = checked.action_space()

    def reset(self, seed: int | None = None) -> BatchStep:
        """Start new games. Without a seed, each slot goes on to the next of its own games."""
        arena, batch = self._arena, self._arena.batch
        arena.start_all(seed)
        players, winners = batch.games["player"].copy(), batch.games["winner"].copy()
        seen = arena.options.observer.many(batch, batch.env_ids, players)
        rewards, parts = arena.ledger.collect(batch.env_ids)
        terminated, illegal = np.zeros((2, len(batch)), np.bool_)
        finals = self._finals(batch.env_ids[:0])
        return BatchStep(*seen, players, rewards, terminated, illegal, winners, finals, parts)

    def step(self, actions: ArrayLike) -> BatchStep:
        """Play one action in every game, each in its mover's frame. A refusal plays none."""
        arena, batch, options = self._arena, self._arena.batch, self._arena.options
        arena.require_ready()
        checked = checked_actions(actions, self.num_envs, options.actions)
        admit_actions(batch, batch.env_ids, checked, options.shares, options.strict)
        arena.is_ready = False
        stepped = self._stepper.step(checked)
        parts = arena.ledger.collect(batch.env_ids)[1] if options.parts else {}
        finals = self._finals(ended := stepped.terminated.nonzero()[0])
        if len(ended):
            options.renderer.show(batch)
            self._restart(ended, stepped)
        else:
            arena.settle()
        return BatchStep(*stepped, finals, parts)

    def state(self) -> Observations:
        """Each mover's "board" observation, without fog."""
        return self._arena.states(self._arena.batch.games["player"].copy())

    def render(self) -> tuple[Any, ...]:
        return self._arena.frames()

    def close(self) -> None:
        self._arena.close()

    def _finals(self, ended: EnvIds) -> Observations:
        observer = self._arena.options.observer
        shape = (len(ended), 2, *observer.shape)
        if not len(ended):
            return np.empty(shape, np.float32)
        both_players = np.arange(2 * len(ended)).astype(np.int8) & 1
        return observer.many(self._arena.batch, ended.repeat(2), both_players)[0].reshape(shape)

    def _restart(self, ended: EnvIds, stepped: Stepped) -> None:
        arena, batch = self._arena, self._arena.batch
        arena.start(ended, batch.next_seeds(ended))
        stepped.players[ended] = movers = batch.games["player"][ended]
        seen = arena.options.observer.many(batch, ended, movers)
        stepped.observations[ended], stepped.masks[ended] = seen
