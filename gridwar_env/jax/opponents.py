"""Bots for one state. Use `jax.vmap` for a batch."""

from collections.abc import Sequence

import jax
import jax.numpy as jnp
from jax import Array

from gridwar_env.agents.scripted.greedy import ONTO_PENDING, STEP_TO_FRONT, TIE_BREAK
from gridwar_env.checks import InputError
from gridwar_env.game.actions import count_actions
from gridwar_env.game.state import MOUNTAIN
from gridwar_env.jax import game as rules
from gridwar_env.jax.env import State
from gridwar_env.jax.game import OFFSETS, Game, at


def random(state: State, key: Array, fractions: Sequence[float] = (1.0,)) -> Array:
    """The bot `random`: hold or take a legal direction, with equal chance.

    Args:
        state: One state. Use `jax.vmap` for a batch.
        key: A JAX random key.
        fractions: The env's option. The bot sends the largest of these shares.

    Returns:
        The action, as an int32 scalar.

    Raises:
        ValueError: For a batch of states, or fractions that are not the env's.

    Example:
        >>> import jax, gridwar_env.jax
        >>> state = jax.eval_shape(gridwar_env.jax.make(size=4).init, key := jax.random.key(0))
        >>> jax.eval_shape(gridwar_env.jax.random, state, key).shape
        ()
    """
    direction = jax.random.categorical(key, jnp.where(state.legal_action_mask[:5], 0.0, -jnp.inf))
    return _action(state, direction, fractions)


def greedy(state: State, key: Array, fractions: Sequence[float] = (1.0,)) -> Array:
    """The bot `greedy`: make the attack that gains most at once, or step towards the front.

    In blind play it assumes that the enemy's units are evenly spread.

    Args:
        state: One state. Use `jax.vmap` for a batch.
        key: A JAX random key, which breaks ties.
        fractions: The env's option. The bot sends the largest of these shares.

    Returns:
        The action, as an int32 scalar.

    Raises:
        ValueError: For a batch of states, or fractions that are not the env's.

    Example:
        >>> import jax, gridwar_env.jax
        >>> state = jax.eval_shape(gridwar_env.jax.make(size=4).init, key := jax.random.key(0))
        >>> jax.eval_shape(gridwar_env.jax.greedy, state, key).shape
        ()
    """
    game = state.game
    targets = game.active + jnp.array(OFFSETS)[rules.mirrored(game.player, jnp.arange(1, 5))]
    scores = jax.vmap(_score_move, (None, 0))(game, targets)
    drawn = jnp.where(scores > TIE_BREAK, scores + TIE_BREAK * jax.random.uniform(key, (4,)), 0)
    return _action(state, jnp.where(drawn.any(), drawn.argmax() + 1, 0), fractions)


def _score_move(game: Game, target: Array) -> Array:
    force, defenders = at(game.units, game.active), at(rules.assumed_units(game), target)
    fight = rules.foresee_fight(game, force, target, defenders)
    gain = rules.fight_gain(game, target, force, defenders, fight)
    step = rules.nears_front(game, target) * (
        STEP_TO_FRONT + ONTO_PENDING * at(game.pending, target)
    )
    return jnp.where(at(game.owner, target, MOUNTAIN) == 1 - game.player, gain, step)


def _action(state: State, direction: Array, fractions: Sequence[float]) -> Array:
    """The action that sends the largest share of the stack in `direction`."""
    shares = tuple(fractions)
    if state.legal_action_mask.shape != (count_actions(shares),):
        raise InputError(
            f"expected one state of an env with the fractions {shares}, but its mask has the shape "
            f"{state.legal_action_mask.shape}: pass the env's fractions, and vmap a batch"
        )
    return jnp.int32(direction + 4 * shares.index(max(shares)) * (direction > 0))
