"""What an activation and a step cost on a board of some size, in mid-game."""

import numba
import numpy as np
from loops import BATCH, batch_steps, started
from timing import Subject

from gridwar_env.agents.compiled import Choose
from gridwar_env.agents.factory import batch_player
from gridwar_env.agents.rng import single_rng
from gridwar_env.agents.scripted import greedy, random
from gridwar_env.game.games import Batch
from gridwar_env.game.rounds import play
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import Records

BOTS = {"random": random.choose, "greedy": greedy.choose}
OPENING_ROUNDS = 10
_OPENINGS = 16


def whole_games(name: str, choose: Choose, size: int) -> Subject:
    """One bot plays both sides in compiled code, with no observation."""
    batch, rngs = Batch(1, Rules(size)), single_rng(0)

    @numba.njit(_nrt=False)  # type: ignore[untyped-decorator]
    def play_to_the_end(games: Records, boards: Records, rngs: Records) -> int:
        game, cells = games[0], boards[0]
        while not game.over:
            play(game, cells, choose(game, cells, rngs[0], ()), 1.0)
        return game.moves[0] + game.moves[1]

    def restart() -> None:
        batch.start(batch.env_ids, batch.next_seeds(batch.env_ids))

    return Subject(name, lambda: play_to_the_end(batch.games, batch.boards, rngs), 0, restart)


def local_steps(name: str, size: int) -> Subject:
    """A large batch would never leave its first round, so its games begin after an opening."""
    openings = Batch(_OPENINGS, Rules(size))
    openings.start(openings.env_ids, openings.env_ids.astype(np.uint64))
    bot = batch_player("random", openings)
    while openings.games["round_number"].min() <= OPENING_ROUNDS:
        bot.play_turns(openings.games["player"].copy())
    env, copies = started(BATCH, size=size, observation="local"), np.arange(BATCH) % _OPENINGS
    env._arena.batch.games[:], env._arena.batch.boards[:] = (
        openings.games[copies],
        openings.boards[copies],
    )
    env._arena.batch.games["seed"] = env._arena.batch.env_ids  # so that the copies part
    return batch_steps(name, env)
