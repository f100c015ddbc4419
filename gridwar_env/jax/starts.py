"""Start positions. They have the engine's distribution, but not its random numbers."""

import operator
from functools import partial, reduce
from itertools import combinations

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gridwar_env.game import rules as engine
from gridwar_env.game.maps.landscape import MOUNTAIN_CHANCE
from gridwar_env.game.state import MOUNTAIN, NOBODY
from gridwar_env.game.terrain import Terrain
from gridwar_env.jax.bitboards import Boards, packed, shifted, unpacked, until_settled
from gridwar_env.jax.compiling import games_last, once
from gridwar_env.jax.game import Game, Rules, find_front, find_supply, hashed, run_to_next_decision

_RING = ((-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1))


def start(options: engine.Rules, key: Array) -> Game:
    for_rules, for_terrain, for_centre = jax.random.split(key, 3)
    shape = options.shape
    # A fixed start is worked out here, once. `auto_reset` would do it at each step of each game.
    with jax.ensure_compile_time_eval():
        if options.map and options.map.layout:
            grids = options.map.layout.grids()
            owner, units, terrain = (jnp.array(grids[key]) for key in ("owner", "units", "terrain"))
        else:
            owner, units, terrain = _halves(shape, for_centre), jnp.zeros(shape), jnp.zeros(shape)
    if options.terrain:
        terrain = _draw_terrain(shape, options.terrain, for_terrain)
    with jax.ensure_compile_time_eval():
        owner = jnp.int8(jnp.where(terrain == Terrain.MOUNTAIN, MOUNTAIN, owner))
        supplied, front_distance = jax.jit(find_supply)(owner), jax.jit(find_front)(owner)
    game = Game(
        rules=_draw_rules(options, for_rules),
        terrain=jnp.int8(terrain),
        owner=owner,
        units=jnp.float32(units),
        supplied=supplied,
        pending=jnp.zeros(shape, bool),
        front_distance=front_distance,
        active=jnp.zeros(2, jnp.int32),
        player=jnp.int8(0),
        round=jnp.int32(0),
        over=jnp.bool_(False),
        winner=jnp.int8(NOBODY),
    )
    return run_to_next_decision(game, key)


def _draw_rules(options: engine.Rules, key: Array) -> Rules:
    ends = [engine.ends_of(getattr(options, name)) for name in engine.RANGED]
    low, high = np.array(ends, np.float32).T
    values = low if (low == high).all() else jax.random.uniform(key, (4,), jnp.float32, low, high)
    fog = engine.header_value(options, "fog")
    fixed = jnp.int32(options.max_rounds), jnp.bool_(bool(options.tiebreak)), jnp.int16(fog)
    return Rules(*fixed, *jnp.array(values))


def _halves(shape: tuple[int, int], key: Array) -> Array:
    rows, cols = 2 * np.indices(shape) + 1 - np.reshape(shape, (2, 1, 1))
    side = np.where(cols, cols, rows)  # 0 at a centre cell
    return (
        jnp.array(side > 0) if side.all() else (side > 0) | (side == 0) & jax.random.bernoulli(key)
    )


def _draw_terrain(shape: tuple[int, int], share: float, key: Array) -> Array:
    """Draw terrain that is symmetric under a 180° rotation, with no mountain at a bottleneck."""
    order, area = _order(shape), shape[0] * shape[1]
    luck, gate = hashed(key, order), hashed(key, np.uint32(area)) % shape[0] * shape[1]
    is_drawn, is_city = luck >> 8 < np.uint32(share * 2**24), luck & 1
    may_rise = is_drawn & (luck >> 1 & 127 < np.uint32(128 * MOUNTAIN_CHANCE))
    may_rise &= order != jnp.int32(
        jnp.minimum(gate, area - 1 - gate)
    )  # the gate keeps the home edges open
    rises = unpacked(games_last(partial(_mountains, shape))(packed(once(may_rise))), shape)
    return once(jnp.int8(jnp.where(rises, Terrain.MOUNTAIN, is_drawn * (Terrain.FORT + is_city))))


def _order(shape: tuple[int, int]) -> Array:
    """The order in which the engine draws the cells, each together with its twin."""
    places = jnp.arange(shape[0] * shape[1]).reshape(shape)
    return jnp.minimum(places, places.size - 1 - places)


def _mountains(shape: tuple[int, int], may_rise: Array) -> Array:
    """Deciding all cells at once, until none changes, gives the same as deciding them in order."""
    (rows, cols), order = shape, _order(shape)
    around = jnp.pad(order, 1, constant_values=-1)
    ring = jnp.array([around[1 + row :, 1 + col :][:rows, :cols] for row, col in _RING])
    inside, earlier, twins = map(jax.vmap(packed), (ring >= 0, ring < order, ring == order))

    def decide(boards: Boards) -> Boards:
        beside = [shifted(boards[0], -row * cols - col) for row, col in _RING]
        is_open = [inside[place] & ~(each & earlier[place]) for place, each in enumerate(beside)]
        with_twin = [each & ~twins[place] for place, each in enumerate(is_open)]
        return (once(may_rise & ~_is_bottleneck(is_open) & ~_is_bottleneck(with_twin)),)

    return until_settled(decide, (may_rise,))[0]


def _is_bottleneck(ring: list[Array]) -> Array:
    """Whether the open cells of the ring, clockwise from above, fall into two groups or more."""
    ends = [ring[side] & ~(ring[side + 1] & ring[(side + 2) % 8]) for side in (0, 2, 4, 6)]
    return reduce(operator.or_, (one & other for one, other in combinations(ends, 2)))
