"""Where a fork first differs from its original."""

from typing import NamedTuple

import numpy as np

from gridwar_env.viewer.timeline import Timeline, same_moves


class Parting(NamedTuple):
    step: int
    mover: str | None  # in the fork
    original_mover: str | None


class Comparison:
    """Finds the first move at which a fork differs from its original, while both may still grow."""

    def __init__(self, fork: Timeline, original: Timeline) -> None:
        self._fork, self.original = fork, original
        self._same_until = 0
        self._parting: Parting | None = None

    def parting(self) -> Parting | None:
        if not self._parting:
            both = self._fork, self.original
            first, last = self._same_until, min(each.length for each in both)
            ours, theirs = (each.moves(last)[first:] for each in both)
            if len(differing := np.flatnonzero(~same_moves(ours, theirs))):
                step = first + int(differing[0])
                _, game = self._fork.around(step)
                self._parting = Parting(step, *(each.credits.next_mover(game) for each in both))
            else:
                self._same_until = last
        return self._parting
