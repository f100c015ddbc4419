"""A policy file's network, for a user's own code."""

import os

import numpy as np
from numpy.typing import NDArray

from gridwar_env.agents.factory import network_agent
from gridwar_env.agents.neural import policy_file
from gridwar_env.agents.neural.policy import PolicyAgent
from gridwar_env.agents.registry import find_policy
from gridwar_env.agents.value.agent import ValueAgent
from gridwar_env.checks import InputError, shown
from gridwar_env.files import as_path
from gridwar_env.game.games import Games


class Policy:
    """What `load_policy` returns."""

    def __init__(self, agent: PolicyAgent | ValueAgent) -> None:
        self._agent = agent

    def values(self, games: Games) -> NDArray[np.float64]:
        """How good each game of a `GameBatch`, or one `Game`, is for player 0, in shape `(n,)`.

        A value is from -1 to 1, and no probability. A finished game has 1, 0 or -1, and a game
        that waits for a move has the value of the afterstate that the network would pick. It reads
        every stack, so under fog pass a determinized batch.
        """
        if not isinstance(self._agent, ValueAgent):
            raise InputError(f"{self._agent.name} is a policy network, which has no values")
        if not isinstance(games, Games):
            raise InputError(f"expected a Game or a GameBatch, not {shown(games)}")
        return self._agent.values(games)

    def __repr__(self) -> str:
        return repr(self._agent)


def load_policy(source: str | os.PathLike[str]) -> Policy:
    """The network of a shipped policy such as `"champion-v1"`, a run folder or a policy file."""
    shipped = find_policy(source) if isinstance(source, str) else None
    data = policy_file.load_policy(shipped or as_path("a policy", source))
    return Policy(network_agent(os.fspath(source), data))
