"""Users' agents, good and bad. Tests name them by this file's path."""

import ctypes
import multiprocessing
import os
import random
import sys
import time
from pathlib import Path

import psutil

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


class Unseeded:
    def act(self, game):
        return gw.Move(random.SystemRandom().choice(game.legal_directions()))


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
        psutil.Process().suspend()

    def crashes(self, game):
        os._exit(1)


class Killer(Wrapped):
    """It kills the worker that it runs in: once if it has a marker file, or else always."""

    def __init__(self, marker=None):
        super().__init__("random")
        self.marker = marker and Path(marker)
        self.act = self.kill_and_act

    def kill_and_act(self, game):
        if self.marker is None or not self.marker.exists():
            if self.marker:
                self.marker.touch()
            os._exit(9)
        return self.bot.act(game)


def stronger_side(owner, units):
    """An action that depends on every stack that the agent is shown."""
    return 2 if units[owner == 0].sum() % 2 < 1.5 else 1 + int(units.sum()) % 4


class OneByOne:
    fractions = (0.5, 1.0)

    def act(self, game):
        return gw.to_move(game, 4 + stronger_side(game.owner, game.units), self.fractions)


class AllAtOnce:
    """It plays as `OneByOne` does."""

    fractions = (0.5, 1.0)

    def act_batch(self, games, env_ids):
        return [4 + stronger_side(*each) for each in zip(games.owner, games.units, strict=True)]


class Counting:
    """Its move depends on its seed, and on how many it has made in that game."""

    def __init__(self):
        self.counts, self.sizes = {}, []

    def reset_batch(self, env_ids, seeds):
        self.counts |= zip(env_ids.tolist(), seeds.tolist(), strict=True)

    def act_batch(self, games, env_ids):
        self.sizes.append(len(games))
        self.counts |= {each: self.counts[each] + 1 for each in env_ids.tolist()}
        return [(2, 2, 1, 2, 3)[self.counts[each] % 5] for each in env_ids]

    def explain(self, game):
        return {gw.Direction.HOLD: -0.25, gw.Direction.UP: 0.125, gw.Direction.DOWN: 0.125}


class CountingAlone:
    def reset(self, seed):
        self.count = seed

    def act(self, game):
        self.count += 1
        return gw.to_move(game, (2, 2, 1, 2, 3)[self.count % 5])


class FaultyBatch(Faulty):
    def act_batch(self, games, env_ids):
        moves = [self.act(game) for game in games]
        return [0 if isinstance(move, gw.Move) else move for move in moves]

    def overshoots(self, game):
        return 5

    def wavers(self, game):
        return 0.5


def forward():
    return gw.policy_agent(lambda seen: [[0, 0, 1, 0, 0]] * len(seen))


class Steady:
    """It says when it begins to think, and then takes a little time for each move."""

    def __init__(self, marker, spins=False):
        self.marker, self.spins = Path(marker), spins

    def act(self, game):
        self.marker.write_text(str(os.getpid()))
        if self.spins:
            ctypes.PyDLL(None).pause()  # as a compiled loop does, it keeps the interpreter's lock
        time.sleep(0.05)
        return gw.Move(gw.Direction.HOLD)
