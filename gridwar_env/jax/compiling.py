"""Two hints to XLA, which change no result."""

from collections.abc import Callable
from typing import TypeVar

import jax
import jax.numpy as jnp
from jax import Array

Tree = TypeVar("Tree")


def once(arrays: Tree) -> Tree:
    """Compute the arrays here. XLA would repeat their whole computation inside each later use.

    It does not fuse across a loop, even one that never runs. On a CPU it ignores a plain barrier.
    """
    never = jax.lax.optimization_barrier(jnp.int32(0))
    return jax.lax.fori_loop(0, never, lambda _, each: jax.tree.map(jnp.zeros_like, each), arrays)


def games_last(function: Callable[[Array], Array]) -> Callable[[Array], Array]:
    """For a function of an array with a column for each game. `vmap` adds columns, and no axis.

    XLA vectorises over the last axis, and a loop in the function need not mask finished games.
    The function may not use a NumPy constant, which `custom_vmap` refuses inside a `cond`.
    """
    batched = jax.custom_batching.custom_vmap(function)

    def rule(size: int, is_batched: object, columns: Array) -> tuple[Array, bool]:
        result = batched(_moved(columns, 0, -1).reshape(*columns.shape[1:-1], -1))
        return _moved(result.reshape(*result.shape[:-1], -1, size), -1, 0), True

    batched.def_vmap(rule)
    return batched


def _moved(array: Array, source: int, destination: int) -> Array:
    """`moveaxis`, in memory too. XLA would pass the odd layout on to all that follows."""
    moved = jnp.moveaxis(array, source, destination)
    return once(moved.ravel()).reshape(moved.shape)
