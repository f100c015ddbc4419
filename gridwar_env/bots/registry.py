"""The built-in bots by name. A bare name means version 0 for good."""

from gridwar_env.bots.builtin import greedy, hold, random, rush
from gridwar_env.bots.compiled import Bot

BOTS: dict[str, Bot] = {
    "hold": hold.BOT,
    "random": random.BOT,
    "rush": rush.BOT,
    "greedy": greedy.BOT,
}
