"""Solves a tiny game with OpenSpiel, and measures how far some agents are from perfect play.

It needs the `openspiel` extra, and cvxpy, which OpenSpiel's solver imports.

python examples/openspiel_solve.py
"""

from typing import Any

import numpy as np
import pyspiel
import tyro
from open_spiel.python.algorithms import mcts, value_iteration

import gridwar_env as gw
from gridwar_env.openspiel import as_agent, to_game


def against_perfect_play(game: Any, spec: str, seat: int) -> float:
    """The agent's exact expected return against an opponent that knows its every move."""
    agent, known = gw.make_agent(spec), dict[str, float]()
    if agent.fractions != (1.0,):
        raise SystemExit(f"{spec} splits stacks, and the solved game has only whole ones")

    def value(state: Any) -> float:
        if state.is_terminal():
            return state.returns()[seat]
        if (text := str(state)) not in known:
            if state.is_chance_node():
                known[text] = sum(
                    p * value(state.child(cell)) for cell, p in state.chance_outcomes()
                )
            elif state.current_player() == seat:
                known[text] = value(state.child(int(agent.act(to_game(state)).direction)))
            else:
                known[text] = min(value(state.child(action)) for action in state.legal_actions())
        return known[text]

    return value(game.new_initial_state())


def new_mcts_bot(game: Any, player: int, seed: int) -> Any:
    random = np.random.RandomState(seed)
    return mcts.MCTSBot(game, 2, 30, mcts.RandomRolloutEvaluator(1, random), random_state=random)


def main(
    rounds: int = 2, agents: tuple[str, ...] = ("champion-v1", "planner", "greedy"), games: int = 20
) -> None:
    game = pyspiel.load_game("gridwar", {"size": 2, "max_rounds": rounds, "tiebreak": "territory"})
    # The game has no cycles, but `cyclic_game` makes the solver visit each position only once.
    values = value_iteration.value_iteration(game, depth_limit=-1, threshold=1e-9, cyclic_game=True)
    first = game.new_initial_state()
    start = sum(p * values[str(first.child(cell))] for cell, p in first.chance_outcomes())
    print(f"The value for player 0, over {len(values):,} states: {start:+.4f}")
    for spec in agents:
        returns = [against_perfect_play(game, spec, seat) for seat in (0, 1)]
        print(f"{spec} against perfect play, from either seat: {np.mean(returns):+.4f}")

    rules: dict[str, Any] = {"size": 3, "max_rounds": 3 * rounds, "tiebreak": "territory"}
    result = gw.match(as_agent(new_mcts_bot), "greedy", games=games, **rules)
    low, high = result.score_interval
    print(
        f"MCTSBot against greedy on {result.rules}: {result.score:.1%} ({low:.1%} to {high:.1%})",
        *result.forfeits,
    )


if __name__ == "__main__":
    tyro.cli(main)
