"""What a user's own loop, search or encoder costs, on public names alone. Each is beside a peer."""

import random
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
from loops import BATCH, batch_steps, random_legal, started
from numpy.typing import NDArray
from timing import Subject

import gridwar_env as gw

CALLS = 1000
OPENING_MOVES = 40


def single_env(name: str, env_id: str) -> Subject:
    """With `make`'s wrappers and the resets. The actions are drawn beforehand."""
    env: Any = gymnasium.make(env_id)
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(env.action_space.n, size=CALLS).tolist()

    def run() -> int:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()
        return CALLS

    return Subject(name, run)


def vector_env(name: str, env_id: str, num_envs: int) -> Subject:
    env: Any = gymnasium.make_vec(env_id, num_envs, "vector_entry_point")
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(env.single_action_space.n, size=(CALLS, num_envs))

    def run() -> int:
        for each in actions:
            env.step(each)
        return actions.size

    return Subject(name, run)


def repeated(name: str, call: Callable[[], object]) -> Subject:
    def run() -> int:
        for _ in range(CALLS):
            call()
        return CALLS

    return Subject(name, run)


def tree_calls(go: Any) -> dict[str, list[Subject]]:
    """`go` is an OpenSpiel game. Both are some random moves into a game."""
    state, game, choose = go.new_initial_state(), gw.Game(seed=0), random.Random(0).choice
    for _ in range(OPENING_MOVES):
        state.apply_action(choose(state.legal_actions()[:-1]))  # the last one passes
        game.move(choose(game.legal_directions()))
    action, direction = state.legal_actions()[0], game.legal_directions()[-1]
    return {
        "A child node": [
            repeated("`game.copy()` and a `move`", lambda: game.copy().move(direction)),
            repeated("OpenSpiel Go 9×9, `child`", lambda: state.child(action)),
        ],
        "The legal moves": [
            repeated("`game.legal_directions()`", game.legal_directions),
            repeated("OpenSpiel Go 9×9, `legal_actions`", state.legal_actions),
        ],
    }


def expansions(name: str) -> Subject:
    """Gather games from mid-game, some more than once, and step and observe them."""
    games, generator = gw.GameBatch(BATCH, seed=0), np.random.default_rng(0)
    games.play_out("random", moves=10 * OPENING_MOVES)
    masks = games.observe()[1]
    ids, actions = np.zeros((2, BATCH), np.intp)

    def choose() -> None:
        ids[:] = generator.integers(BATCH, size=BATCH)
        actions[:] = random_legal(masks[ids], generator)

    def run() -> int:
        children = games[ids]
        children.step(actions)
        return len(children.observe()[0])

    return Subject(name, run, prepare=choose)


def _three_planes(games: gw.GameBatch, players: NDArray[np.int8]) -> NDArray[np.float32]:
    planes = games.owner == players[:, None, None], games.units, games.supplied
    return np.stack(planes, axis=1, dtype=np.float32)


def batches() -> dict[str, list[Subject]]:
    def env(name: str, observation: Any) -> Subject:
        steps = batch_steps(name, started(BATCH, observation=observation))
        return Subject(name, steps.run, prepare=steps.prepare)

    encoder = gw.Encoder(_three_planes, gymnasium.spaces.Box(0, np.inf, (3, 8, 8)))
    return {
        f"{BATCH:,} games": [
            env("`BatchEnv.step`", "planes"),
            expansions("`GameBatch`: gather, `step`, `observe`"),
            env("`BatchEnv.step`, three planes from an `Encoder`", encoder),
        ],
    }
