"""How everything here is timed."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

ROUNDS = 9

CAN_PIN = hasattr(os, "sched_setaffinity")
_CORES = sorted(os.sched_getaffinity(0)) if CAN_PIN else []


@dataclass(frozen=True)
class Subject:
    """`run()` does a little work and returns how many steps that was. `prepare()` is not timed."""

    name: str
    run: Callable[[], int]
    observation_bytes: int = 0
    prepare: Callable[[], None] = lambda: None


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """For this thread, and those that it starts."""
    if not CAN_PIN:
        yield
        return
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, _CORES[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def steps_per_second(subjects: list[Subject], seconds: float) -> list[float]:
    """Each subject's median rate. They take turns, so a slow spell of the machine hits them all."""
    for subject in subjects:
        _rate(subject, 0)  # compiles
    rounds = [[_rate(subject, seconds / ROUNDS) for subject in subjects] for _ in range(ROUNDS)]
    return [statistics.median(rates) for rates in zip(*rounds, strict=True)]


def _rate(subject: Subject, seconds: float) -> float:
    steps, spent = 0, 0.0
    while not steps or spent < seconds:
        subject.prepare()
        began = time.perf_counter()
        steps += subject.run()
        spent += time.perf_counter() - began
    return steps / spent
