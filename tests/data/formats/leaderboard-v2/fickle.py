import gridwar_env as gw


class Fickle:
    def act(self, game):
        if game.player == 1:
            raise RuntimeError("only as player 0")
        return gw.Move(gw.Direction.HOLD)
