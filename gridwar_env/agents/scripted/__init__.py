"""Bots that follow rules of thumb, and the parts that they share."""

from . import allocator, front_goal, greedy, hold, random, rush, scenario, sector

_BOTS = hold, random, rush, greedy, front_goal, allocator, sector, scenario
SCRIPTED = {bot.__name__.rpartition(".")[2]: bot for bot in _BOTS}
