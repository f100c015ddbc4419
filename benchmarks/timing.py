"""How everything here is timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

ROUNDS = 5


@dataclass(frozen=True)
class Subject:
    """`run()` does a little work and returns how many steps that was."""

    name: str
    run: Callable[[], int]
    observation_bytes: int = 0


def steps_per_second(subjects: list[Subject], seconds: float) -> dict[str, float]:
    """Each subject's median rate. They take turns, so a slow spell of the machine hits them all."""
    for subject in subjects:
        subject.run()  # compiles
    rates: dict[str, list[float]] = {subject.name: [] for subject in subjects}
    for _ in range(ROUNDS):
        for subject in subjects:
            steps, began = 0, time.perf_counter()
            while (spent := time.perf_counter() - began) < seconds / ROUNDS:
                steps += subject.run()
            rates[subject.name].append(steps / spent)
    return {name: statistics.median(values) for name, values in rates.items()}
