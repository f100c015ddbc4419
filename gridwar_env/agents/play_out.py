"""`GameBatch.play_out`: one agent plays both sides of many games."""

from contextlib import closing

import numpy as np

from gridwar_env.agents.agent import NO_LIMIT, agent_seeds
from gridwar_env.agents.load import AgentLike, load
from gridwar_env.checks import whole_number
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.state import BOTH
from gridwar_env.game.streams import PLAY_OUT, hashed_seeds


def play_out(games: GameBatch, agent: AgentLike, seed: int | None, moves: int | None) -> None:
    left = NO_LIMIT if moves is None else whole_number("moves", moves, 0, NO_LIMIT)
    seats = np.full(len(games), BOTH, np.int8)
    seeds = agent_seeds(hashed_seeds(seed, PLAY_OUT, len(games)), seats)
    with closing(load(agent).player(games)) as player:
        player.reset(np.arange(len(games)), seeds)
        games.activate()
        while left > 0 and player.play_turns(seats, min(left, player.moves_at_once)):
            left -= player.moves_at_once
