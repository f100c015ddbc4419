"""A match between two heuristic bots, and the same games in a bare compiled loop."""

import numba
import numpy as np
from timing import Subject

import gridwar_env as gw
from gridwar_env._jit import Records
from gridwar_env.agents.agent import agent_seeds
from gridwar_env.agents.compiled import Values
from gridwar_env.agents.rng import RNG
from gridwar_env.agents.scripted import front_goal, greedy
from gridwar_env.game.rounds import play
from gridwar_env.game.setup import begin, lay_out_halves
from gridwar_env.game.state import Seats, States, unpack
from gridwar_env.game.streams import MATCH, Seeds, hashed_seeds

GAMES = 200


@numba.njit(_nrt=False)  # type: ignore[untyped-decorator]
def _play_all(states: States, seeds: Seeds, seats: Seats, rngs: Records, scores: Values) -> int:
    header, cells = unpack(states, 0)
    wins = 0
    for number, seat in enumerate(seats):
        header.seed = seeds[number]
        lay_out_halves(header, cells)
        begin(header, cells)
        while not header.over:
            if header.player == seat:
                direction = front_goal.choose(header, cells, rngs[0, number], scores)
            else:
                direction = greedy.choose(header, cells, rngs[1, number], ())
            play(header, cells, direction, 1.0, True)
        wins += header.winner == seat
    return wins


def match_loops() -> list[Subject]:
    states, scores = gw.Game(seed=0)._states, front_goal.BotOptions().workspace(8)
    seeds = np.array(hashed_seeds(0, MATCH, GAMES // 2).tolist(), np.uint64).repeat(2)
    seats = np.arange(GAMES).astype(np.int8) % 2
    rngs = np.zeros((2, GAMES), RNG)
    rngs["seed"] = agent_seeds(seeds, seats), agent_seeds(seeds, 1 - seats)
    wins = gw.match("front_goal", "greedy", games=GAMES).wins

    def bare() -> int:
        if _play_all(states, seeds, seats, rngs.copy(), scores) != wins:
            raise RuntimeError("the bare loop did not play the games of the match")
        return GAMES

    return [
        Subject("`gw.match`", lambda: gw.match("front_goal", "greedy", games=GAMES).games),
        Subject("A bare compiled loop", bare),
    ]
