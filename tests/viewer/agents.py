"""Users' agents for the viewer's tests."""

import random
import time

import gridwar_env as gw


class Stuck:
    def act(self, game):
        time.sleep(3600)


class Broken:
    def __init__(self, text):
        self.text = text

    def act(self, game):
        raise RuntimeError(self.text)


class Holder:
    def act(self, game):
        return gw.Move(gw.Direction.HOLD)


class Unrepeatable:
    def act(self, game):
        return gw.Move(game.legal_directions()[-1], 1 - random.SystemRandom().random())

    def explain(self, game):
        return {gw.Direction.HOLD: 1}


SHARED = random.Random()


class Dreamer:
    """It has a memory, and both its methods draw from the generator that `source` names."""

    def __init__(self, source="own"):
        self.source = source

    def reset(self, seed):
        self.moves, self.own = 0, random.Random(seed)
        SHARED.seed(seed)

    def act(self, game):
        self.moves += 1
        ways = game.legal_directions()
        return gw.Move(ways[(self.moves + self._draw()) % len(ways)])

    def explain(self, game):
        self._draw()
        self.moves += 100
        return {gw.Direction.HOLD: self.moves}

    def _draw(self):
        return {"own": self.own, "global": random, "module": SHARED}[self.source].randrange(1000)


class Close(Holder):
    def explain(self, game):
        return {way: 598 + way / 100 for way in game.legal_directions()}


class Sleepy(Holder):
    def act(self, game):
        time.sleep(0.02)
        return super().act(game)

    def explain(self, game):
        return {gw.Direction.HOLD: 1}


class Unseeded(Holder):
    def __init__(self):
        self.mood = random.Random().random()

    def explain(self, game):
        return {gw.Direction.HOLD: 5 + self.mood}


class Stammerer(Holder):
    def explain(self, game):
        return {gw.Direction.HOLD: 1 / (game.round - 2)}
