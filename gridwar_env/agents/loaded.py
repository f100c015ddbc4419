"""A policy file's network, for a user's own code."""

import os

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.load import load_without_code
from gridwar_env.agents.neural.logits import Network, checked_logits
from gridwar_env.agents.noise import only_network
from gridwar_env.agents.user_code import as_array
from gridwar_env.agents.value.agent import values_of
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.checks import InputError, shown
from gridwar_env.files import as_path
from gridwar_env.game.actions import count_actions
from gridwar_env.game.games import Games, checked_games


class Policy:
    """What `load_policy` returns: a policy network with `logits`, or a value network with `values`.

    Example:
        >>> observations, masks = gw.GameBatch(3, seed=0).observe("local")
        >>> gw.load_policy("champion").logits(observations).shape
        (3, 5)
    """

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._network = agent.parts if isinstance(agent.parts, Network) else None

    @property
    def observation(self) -> str | None:
        """The observation that the network takes, or `None` for a value network."""
        return str(self._network.observation) if self._network else None

    @property
    def fractions(self) -> tuple[float, ...]:
        """The shares of a stack that its actions send."""
        return self._agent.fractions

    def logits(self, observations: ArrayLike) -> NDArray[np.float32]:
        """Run a policy network.

        Args:
            observations: `n` observations of the kind `self.observation`.

        Returns:
            The logits, in shape `(n, actions)`. Masked actions have logits too.

        Raises:
            ValueError: For a value network, or observations of the wrong shape.
        """
        agent = self._agent
        if not (network := self._network):
            raise InputError(f"{agent.name} is a value network, which has values and no logits")
        given = as_array(observations)
        if not isinstance(given, np.ndarray) or given.dtype.kind not in "fiub":
            raise InputError(f"expected an array of observations, not {shown(observations)}")
        network.check_shape(agent.name, given.shape[1:], f"in an array of shape {given.shape}")
        if not given.size:
            return np.empty((0, count_actions(agent.fractions)), np.float32)
        logits = network.logits(np.array(given, np.float32, order="C"))
        return checked_logits(agent, logits, len(given))

    def values(self, games: Games) -> NDArray[np.float64]:
        """Run a value network. It reads every stack, so under fog pass a determinized batch.

        Args:
            games: A `GameBatch` of `n` games, or one `Game`.

        Returns:
            Each game's value for player 0, from -1 to 1, in shape `(n,)`. A value is an expected
            lead, and no probability. A finished game has 1, 0 or -1. A game that waits for a move
            has the value of the afterstate that the network would pick.

        Raises:
            ValueError: For a policy network.
        """
        if not isinstance(data := self._agent.weights, ValueData):
            raise InputError(f"{self._agent.name} is a policy network, which has no values")
        return values_of(data, checked_games(games))

    def __repr__(self) -> str:
        return f"<policy {self._agent.name}>"


def load_policy(source: str | os.PathLike[str]) -> Policy:
    """Load a network, to call it from your own code. Loading runs no code from the file.

    Args:
        source: A shipped policy, a run folder, a policy file or an ONNX file, as in
            "champion-v2" or "runs/demo:step=500000".

    Returns:
        The `Policy`.

    Raises:
        ValueError: For a bot, which has no network, or a file that cannot be read.

    Example:
        >>> gw.load_policy("champion-v2").values(gw.GameBatch(3, seed=0)).shape
        (3,)
    """
    agent = load_without_code(source if isinstance(source, str) else as_path("a policy", source))
    if not (agent.weights or isinstance(agent.parts, Network)):
        raise InputError(f"{agent.name} is a scripted or searching bot, which has no network")
    return Policy(only_network(agent))
