"""What an activation and a step cost on a board of some size, in mid-game."""

import numba
import numpy as np
from loops import BATCH, batch_steps
from timing import Subject

import gridwar_env as gw
from gridwar_env._jit import Records
from gridwar_env.agents.compiled import Choose
from gridwar_env.agents.rng import single_rng
from gridwar_env.agents.scripted import greedy, random
from gridwar_env.game.rounds import play
from gridwar_env.game.starts import next_seeds, start
from gridwar_env.game.state import States, unpack

BOTS = {"random": random.choose, "greedy": greedy.choose}
OPENING_ROUNDS = 10
_OPENINGS = 16


def whole_games(name: str, choose: Choose, size: int) -> Subject:
    """One bot plays both sides in compiled code, with no observation."""
    game, rngs, env_ids = gw.Game(size, seed=0), single_rng(0), np.arange(1)

    @numba.njit(_nrt=False)  # type: ignore[untyped-decorator]
    def play_to_the_end(states: States, rngs: Records) -> int:
        header, cells = unpack(states, 0)
        while not header.over:
            play(header, cells, choose(header, cells, rngs[0], ()), 1.0, True)
        return header.moves[0] + header.moves[1]

    def restart() -> None:
        start(game, env_ids, next_seeds(game, env_ids))

    return Subject(name, lambda: play_to_the_end(game._states, rngs), 0, restart)


def local_steps(name: str, size: int) -> Subject:
    """A large batch would never leave its first round, so its games begin after an opening."""
    openings = gw.GameBatch(_OPENINGS, seed=0, size=size)
    while openings.round.min() <= OPENING_ROUNDS:
        openings.play_out("random", seed=int(openings.round.sum()), moves=size)
    env = gw.BatchEnv(BATCH, size=size, observation="local")
    env.reset(seed=0, options={"start": openings})
    return batch_steps(name, env)
