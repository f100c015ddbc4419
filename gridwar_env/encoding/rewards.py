"""Rewards, as the change in a running score. They are zero-sum, so player 0's is enough."""

import numpy as np
from numpy.typing import NDArray

from gridwar_env.core.batch import Batch
from gridwar_env.core.jit import inlined, kernel
from gridwar_env.core.pickling import OwnsArrays
from gridwar_env.core.state import NOBODY, Header, Records, Slots
from gridwar_env.core.worth import lead


@inlined
def standing(game: Header, shaping: float) -> float:
    """Player 0's reward between two moments is the change in this."""
    outcome = 0.0 if game.winner == NOBODY else 1.0 - 2.0 * game.winner
    return outcome + shaping * lead(game, 0) if shaping else outcome


@kernel
def _collect(
    games: Records,
    slots: Slots,
    shaping: float,
    paid: NDArray[np.float64],
    rewards: NDArray[np.float64],
) -> None:
    for place, slot in enumerate(slots):
        now = standing(games[slot], shaping)
        rewards[place, 0] = now - paid[slot]
        rewards[place, 1] = paid[slot] - now
        paid[slot] = now


class Ledger(OwnsArrays):
    """Pays out what each game's players have earned since they were last paid."""

    def __init__(self, batch: Batch, shaping: float) -> None:
        self._batch = batch
        self._shaping = shaping
        self._paid = np.zeros(len(batch))

    def open(self, slots: Slots) -> None:
        """Count from the start of the new games in `slots`."""
        self.collect(slots)

    def collect(self, slots: Slots) -> NDArray[np.float64]:
        """The rewards of both players, in shape (slots, 2)."""
        rewards = np.empty((len(slots), 2))
        _collect(self._batch.games, slots, self._shaping, self._paid, rewards)
        return rewards
