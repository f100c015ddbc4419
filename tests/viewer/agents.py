"""Users' agents for the viewer's tests."""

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
