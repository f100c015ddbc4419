"""Flood fills on bitboards, with 32 cells in a word. A board is a column of words."""

from collections.abc import Callable
from functools import partial

import jax
import jax.numpy as jnp
from jax import Array

from gridwar_env.game.front import FAR
from gridwar_env.jax.compiling import games_last, once

Shape = tuple[int, ...]
Boards = tuple[Array, ...]


def joined_to_edges(left: Array, right: Array) -> Array:
    """The cells of each region that are connected through it to the edge of that name."""
    joined = games_last(partial(_flood, left.shape))(_pair(left, right))
    return unpacked(joined, left.shape) > 0


def _flood(shape: Shape, regions: Array) -> Array:
    grown, cols = jax.vmap(_growing(shape)), jnp.indices(shape)[1]
    edges = jnp.array([packed(cols == 0), packed(cols == shape[1] - 1)])
    left, right = until_settled(lambda pair: (grown(pair[0]) & regions,), (edges & regions,))[0]
    return left | right


def steps_between(first: Array, second: Array) -> Array:
    """For each cell of two regions, the steps within them to the nearest cell of the other."""
    digits = games_last(partial(_steps, first.shape))(_pair(first, second))
    return jnp.uint8(sum(unpacked(each, first.shape) << n for n, each in enumerate(digits)))


def _steps(shape: Shape, regions: Array) -> Array:
    """A board for each binary digit of the steps."""
    (one, other), grown = regions, _growing(shape)
    places = jnp.arange(min(shape[0] * shape[1], FAR).bit_length(), dtype=jnp.uint32)[:, None, None]

    def grow(carry: Boards) -> Boards:
        reached, digits, steps = carry
        further = grown(reached) & (one | other)
        digits |= (further & ~reached) * (jnp.minimum(steps, FAR) >> places & 1)
        return further, digits, steps + 1

    touching = one & grown(other) | other & grown(one)
    return until_settled(grow, (touching, touching * (places == 0), jnp.uint32(2)))[1]


def until_settled(step: Callable[[Boards], Boards], boards: Boards) -> Boards:
    """Repeat `step` until it leaves the first board as it was. That test costs more than a step."""

    def twice(carry: tuple[Boards, Array]) -> tuple[Boards, Array]:
        after = step(before := step(carry[0]))
        return after, (after[0] != before[0]).any()

    return jax.lax.while_loop(lambda carry: carry[1], twice, (boards, jnp.bool_(True)))[0]


def _pair(first: Array, second: Array) -> Array:
    return jnp.array(once([packed(first), packed(second)]))


def packed(cells: Array) -> Array:
    padded = jnp.pad(cells.ravel(), (0, -cells.size % 32)).reshape(-1, 32)
    return (padded.astype(jnp.uint32) << jnp.arange(32, dtype=jnp.uint32)).sum(
        axis=1, dtype=jnp.uint32, keepdims=True
    )


def unpacked(words: Array, shape: Shape) -> Array:
    return (
        (words >> jnp.arange(32, dtype=jnp.uint32) & 1)
        .ravel()[: shape[0] * shape[1]]
        .reshape(shape)
    )


def _growing(shape: Shape) -> Callable[[Array], Array]:
    """A function that adds each set cell's four neighbours. Bits past the last cell may get set."""
    cols = jnp.indices(shape)[1]
    not_first, not_last = packed(cols > 0), packed(cols < shape[1] - 1)

    def grown(words: Array) -> Array:
        sideways = shifted(words, 1) & not_first | shifted(words, -1) & not_last
        return words | sideways | shifted(words, shape[1]) | shifted(words, -shape[1])

    return grown


def shifted(words: Array, cells: int) -> Array:
    whole, part = divmod(cells, 32)
    pads = ([(by, -by, 0), (0, 0, 0)] for by in (whole, whole + 1))
    low, high = (jax.lax.pad(words, jnp.uint32(0), each) for each in pads)
    return low << part | high >> 32 - part if part else low
