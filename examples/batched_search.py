"""A Monte Carlo search in NumPy that plays many games at once. It needs no extra.

python examples/batched_search.py
"""

import gymnasium
import numpy as np
import tyro
from numpy.typing import NDArray

import gridwar_env as gw

ACTIONS = 5


def worth(games: gw.GameBatch, players: NDArray[np.int8]) -> NDArray[np.float64]:
    """Each player's units and land, less the enemy's."""
    sides = np.where(games.owner == players[:, None, None], 1, -1)
    return (sides * (games.units + 4 * games.supplied + 0.5)).sum(axis=(1, 2))


def search(games: gw.GameBatch, worlds: int, moves: int, seed: int) -> NDArray[np.intp]:
    """For each game, the action after which a quick bot's playouts end best."""
    # A world is a guess at the hidden order. Every action is tried in the same worlds.
    guesses = games[np.arange(len(games)).repeat(worlds)].determinize(seed)
    children = guesses[np.arange(len(guesses)).repeat(ACTIONS)]
    players = children.player
    children.step(np.tile(np.arange(ACTIONS), len(guesses)), advance=False)
    at_once = worth(children, players)
    children.play_out("greedy", seed, moves)

    values = (at_once + worth(children, players)).reshape(len(games), worlds, ACTIONS)
    _, masks = games.observe()
    return np.where(masks, values.mean(axis=1), -np.inf).argmax(axis=1)


def main(games: int = 200, worlds: int = 16, moves: int = 24, seed: int = 0) -> None:
    """Play the search against `greedy`, with `worlds` playouts of `moves` moves for each action."""
    envs = gymnasium.make_vec("gridwar_env:GridWar-v1", games, opponent="greedy")
    live = envs.unwrapped
    envs.reset(seed=seed * games)
    generator = np.random.default_rng(seed)
    outcomes, playing = np.zeros(games), np.ones(games, bool)
    while playing.any():
        actions = np.zeros(games, int)  # an env whose first game is over just holds
        to_move = live.games[playing]  # type: ignore[attr-defined]
        actions[playing] = search(to_move, worlds, moves, int(generator.integers(2**32)))
        _, _, terminated, _, info = envs.step(actions)
        outcomes += info["outcome"] * playing
        playing &= ~terminated
    wins, draws, losses = ((outcomes == each).sum() for each in (1, 0, -1))
    score = (outcomes.mean() + 1) / 2
    print(f"Against greedy: {score:.1%}, with {wins} wins, {draws} draws and {losses} losses")


if __name__ == "__main__":
    tyro.cli(main)
