"""Users' agents, good and bad. Tests name them by this file's path."""

import multiprocessing
import os
import random
import signal
import sys
import time

import gridwar_env as gw


class Wrapped:
    """Plays as a built-in does."""

    def __init__(self, bot="greedy"):
        self.bot = gw.make_agent(bot)
        self.reset, self.act = self.bot.reset, self.bot.act


class Careless:
    """It prints, and draws from the global generator."""

    def act(self, game):
        print("thinking")
        return gw.Move(random.choice(game.legal_directions()))


class Faulty:
    """It fails in the second round of the games that it plays as player 1."""

    def __init__(self, fault):
        self.fault = fault

    def act(self, game):
        if game.round < 2 or game.player == 0:
            return gw.Move(gw.Direction.HOLD)
        return getattr(self, self.fault)(game)

    def raises(self, game):
        raise KeyError("<b>lost</b>")

    def exits(self, game):
        sys.exit(1)

    def leaves(self, game):
        return gw.Move(next(way for way in gw.Direction if way not in game.legal_directions()))

    def mumbles(self, game):
        return lambda: "up"

    def delegates(self, game):
        with multiprocessing.Pool(1) as pool:
            return gw.Move(pool.apply(int))

    def sleeps(self, game):
        print("sleeping", flush=True)
        while True:
            try:
                time.sleep(60)
            except Exception:
                continue

    def freezes(self, game):
        os.kill(os.getpid(), signal.SIGSTOP)

    def crashes(self, game):
        os._exit(1)


class Killer(Wrapped):
    """It kills the worker that it runs in: once if it has a marker file, or else always."""

    def __init__(self, marker=None):
        super().__init__("random")
        self.marker = marker
        self.act = self.kill_and_act

    def kill_and_act(self, game):
        if self.marker is None or not self.marker.exists():
            if self.marker:
                self.marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return self.bot.act(game)
