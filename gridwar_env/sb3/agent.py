"""A stable-baselines3 model as an agent."""

import threading
from functools import partial
from typing import Any

import gymnasium
import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.vec_env import VecEnvWrapper, VecNormalize

from gridwar_env.agents.handle import Handle
from gridwar_env.agents.neural.function import InEvaluation, own_network
from gridwar_env.agents.neural.logits import Network
from gridwar_env.checks import InputError, shown
from gridwar_env.encoding.encoder import Encoder
from gridwar_env.encoding.kinds import KINDS
from gridwar_env.encoding.observations import Observations
from gridwar_env.game.actions import WHOLE_STACKS, checked_fractions, count_actions

_asking = threading.Lock()


def as_agent(
    model: BaseAlgorithm,
    observation: str | Encoder | None = None,
    fractions: tuple[float, ...] = WHOLE_STACKS,
    sample: bool = False,
) -> Handle:
    """Make a batched agent that plays as `model.predict` does on the env that it trained on.

    Under `VecNormalize`, it gets observations that are normalised by the current statistics.

    Args:
        model: A MaskablePPO, PPO, A2C, TRPO or DQN. Only MaskablePPO knows the masks. As in an
            env, the others may pick a masked action, and the stack then holds.
        observation: The observation that the model was trained on. By default, its space tells.
        fractions: The shares of a stack that its actions send.
        sample: Draw each action from the softmax, instead of taking the best.

    Returns:
        An agent with `act` and `act_batch`, which uses the model's current weights.

    Raises:
        ValueError: If the model is recurrent, if its spaces do not fit the options, or if it was
            trained on observations that a wrapper changed in a way that cannot be repeated.

    Example:
        >>> from sb3_contrib import MaskablePPO
        >>> from gridwar_env.sb3 import GridWarVecEnv, as_agent
        >>> model = MaskablePPO("MlpPolicy", GridWarVecEnv(8))
        >>> gw.match(as_agent(model), "greedy", games=2).games
        2
    """
    policy, fractions = getattr(model, "policy", None), checked_fractions(fractions)
    has_logits = hasattr(policy, "get_distribution") or hasattr(policy, "q_net")
    if not isinstance(policy, BasePolicy) or not has_logits or hasattr(policy, "lstm_actor"):
        raise InputError(
            f"as_agent takes a MaskablePPO, PPO, A2C, TRPO or DQN, not {shown(model)}. "
            "For another model, write a class with act_batch"
        )
    if policy.action_space != gymnasium.spaces.Discrete(count_actions(fractions)):
        raise InputError(
            f"the model's actions are {policy.action_space}, and the fractions {fractions} make "
            f"{count_actions(fractions)}: pass the fractions that it was trained with"
        )
    logits: Any = InEvaluation([policy], partial(_logits, policy))
    if normaliser := model.get_vec_normalize_env():
        logits = partial(_normalised, logits, normaliser)
    else:
        _refuse_lost_normaliser(model, isinstance(observation, Encoder))
    if not isinstance(observation, Encoder):
        _refuse_wrappers(model)
    observation = _observation_of(policy.observation_space) if observation is None else observation
    knows_masks = isinstance(policy, MaskableActorCriticPolicy)
    network = Network(logits, observation, sample, policy.observation_space.shape, knows_masks)
    return own_network(type(model).__name__, network, fractions)


def _observation_of(space: gymnasium.Space[Any]) -> str:
    shape = space.shape or ()
    for name, kind in KINDS.items():
        if space == gymnasium.spaces.Box(*kind.bounds(shape[1:] if len(shape) == 3 else (2, 2))):
            return name
    raise InputError(
        f"the model's observations, of shape {shape}, are none of GridWar's own: pass the "
        "observation or the gw.Encoder that it was trained on"
    )


def _logits(policy: Any, inputs: torch.Tensor) -> torch.Tensor:
    if hasattr(policy, "q_net"):
        return policy.q_net(inputs)
    with _asking:  # the policy keeps its last distribution, for all threads
        before = dict(vars(policy.action_dist))
        logits = policy.get_distribution(inputs).distribution.logits
        policy.action_dist.__dict__ = before
    return logits


def _normalised(logits: InEvaluation, normaliser: VecNormalize, observations: Observations) -> Any:
    return logits(np.asarray(normaliser.normalize_obs(observations)))


def _refuse_lost_normaliser(model: Any, has_encoder: bool) -> None:
    """A saved model keeps no wrappers, but it keeps its last observations, raw and scaled."""
    if (last := model._last_obs) is None or has_encoder:
        is_lost = isinstance(model, OnPolicyAlgorithm) and model._last_original_obs is not None
    else:  # each of our observations has flags that are exactly 1, and a scaled one has none
        is_lost = not (last == 1).any()
    if is_lost:
        raise InputError(
            "the model seems to have been trained under VecNormalize. Load it with its normaliser, "
            "as in PPO.load(path, env=VecNormalize.load(stats_path, env))"
        )


def _refuse_wrappers(model: Any) -> None:
    env = model.get_env()
    is_wrapped = env and any(env.env_is_wrapped(gymnasium.ObservationWrapper))
    while isinstance(env, VecEnvWrapper):  # SB3's own keep the observations, or change their shape
        is_wrapped, env = is_wrapped or "stable_baselines3" not in type(env).__module__, env.venv
    if is_wrapped or not model.observation_space.is_bounded("below"):
        raise InputError(
            "a wrapper may have changed the observations that the model was trained on. Pass a "
            "gw.Encoder that makes the same ones, or give model.set_env an env without that wrapper"
        )
