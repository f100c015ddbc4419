"""Stored games, which catch any drift in the rules, the observations or a bot.

`python -m tests.playthroughs` writes those that are missing, and never changes one.
"""

import hashlib
import itertools

import numpy as np

import gridwar_env as gw
from gridwar_env.agents.registry import BUILT_INS
from gridwar_env.render.text import render_text
from tests.paths import DATA

GAMES = {
    **{name: (name, "greedy", {"size": 6, "seed": 1, "max_rounds": 8}) for name in BUILT_INS},
    "tiny": ("random", "random", {"size": 2, "seed": 3}),
    "odd": ("rush", "random", {"size": 5, "seed": 4, "max_rounds": 6, "tiebreak": "territory"}),
    "default": ("greedy", "greedy", {"seed": 0}),
}


def path_of(name):
    return DATA / "playthroughs" / f"{name}.txt"


def playthrough(name, stop_after=None):
    """Each round's moves (h, u, r, d, l), a digest of its observations, and the board after it."""
    *specs, options = GAMES[name]
    game = gw.Game(**options)
    agents = [gw.make_agent(spec, seat) for seat, spec in enumerate(specs)]
    lines = [f"{specs[0]} against {specs[1]}, {options}\n"]
    played = itertools.count(1)
    while not game.over:
        number, moves, digest = game.round, "", hashlib.sha256()
        while not game.over and game.round == number:
            for kind in ("board", "local"):
                observation, mask = gw.observe(game, kind)
                digest.update(np.rint(observation * 997).astype("<i8").tobytes() + mask.tobytes())
            move = agents[game.player].act(game)
            moves += move.direction.name[0].lower()
            game.move(*move)
            if next(played) == stop_after:
                return "\n".join([*lines, moves])
        lines += [f"{moves} {digest.hexdigest()[:8]}", *render_text(game).splitlines()[:-1], ""]
    return "\n".join(lines)


if __name__ == "__main__":
    for missing in (name for name in GAMES if not path_of(name).exists()):
        path_of(missing).write_text(playthrough(missing))
