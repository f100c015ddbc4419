"""The engine's four observations. `docs/environments.md` lists their features."""

import functools
import operator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gridwar_env.encoding import local as layout
from gridwar_env.encoding.local import REACH
from gridwar_env.encoding.planes import ENEMY_UNITS, FIRST_RULE, NEARNESS, OWN_UNITS, ROUND
from gridwar_env.encoding.scales import BOUND, KNEE, RULE_VALUES, UNITS_SCALE
from gridwar_env.game.fog import BLIND
from gridwar_env.game.moves import HOLD
from gridwar_env.game.state import MOUNTAIN
from gridwar_env.game.terrain import Terrain
from gridwar_env.jax import game as rules
from gridwar_env.jax.compiling import once
from gridwar_env.jax.game import OFFSETS, Game, at, total

_SQUARE = np.argwhere(np.ones((2 * REACH + 1,) * 2)).astype(np.int32) - REACH
_WINDOW = _SQUARE[np.abs(_SQUARE).sum(axis=1) <= REACH]
_KINDS = (Terrain.MOUNTAIN, Terrain.FORT, Terrain.CITY)


def board(game: Game, player: Array) -> Array:
    factors = {ROUND: game.round / game.rules.max_rounds}
    units = UNITS_SCALE * jnp.sqrt(game.units)
    return _stacked(player, _board_marks(game, player), factors, {(OWN_UNITS, ENEMY_UNITS): units})


def planes(game: Game, player: Array) -> Array:
    targets = game.active + OFFSETS[1:]
    force = at(game.units, game.active) * (_is_to_move(game, player) & (game.rules.fog != BLIND))
    fights = jax.vmap(rules.foresee_fight, (None, None, 0, 0))(
        game, once(force), targets, at(game.units, targets)
    )
    takes = fights.captured & (at(game.owner, targets, MOUNTAIN) == 1 - player)
    taken = once(jnp.where(takes, rules.index_of(game, targets), -1))
    captures = functools.reduce(operator.or_, (rules.indices(game) == each for each in taken))
    terrain = [game.terrain == kind for kind in _KINDS]
    marks = [
        *_board_marks(game, player),
        *terrain,
        game.owner >= 0,
        captures,
        *[True] * RULE_VALUES,
    ]
    factors = {
        ROUND: game.round / game.rules.max_rounds,
        **dict(enumerate(_rule_values(game), FIRST_RULE)),
    }
    grids = {
        (OWN_UNITS, ENEMY_UNITS): _bounded(_scaled(game, game.units)),
        (NEARNESS,): 1 / jnp.maximum(jnp.float32(game.front_distance), 1),
    }
    return _stacked(player, marks, factors, grids)


def local(game: Game, player: Array) -> Array:
    own, enemy, seen = game.owner == player, game.owner == 1 - player, rules.visible(game, player)
    marks = [own, enemy, own, enemy & seen, (own | enemy) & ~game.supplied, game.pending, ~seen]
    cells, numbers = rules.in_frame(game, player, _WINDOW), np.arange(len(marks), dtype=np.int32)
    units = _scaled(game, at(game.units, cells))[:, None]
    values = jnp.where(np.isin(numbers, (layout.OWN_UNITS, layout.ENEMY_UNITS)), units, 1)
    window = jnp.where(at(_as_bits(marks), cells)[:, None] >> numbers & 1, values, 0)
    directions = rules.mirrored(player, jnp.arange(len(OFFSETS)))
    moves = jax.vmap(_move, (None, 0))(game, directions) * _is_to_move(game, player)
    parts = window, moves, _summary(game, player)
    return jnp.concatenate([each.ravel() for each in parts])


def local_v1(game: Game, player: Array) -> Array:
    terrain = at(game.terrain, rules.in_frame(game, player, _WINDOW))[:, None] == np.array(_KINDS)
    return jnp.concatenate(
        [_bounded(local(game, player)), terrain.ravel(), jnp.array(_rule_values(game))]
    )


OBSERVATIONS = {"board": board, "local": local, "planes": planes, "local-v1": local_v1}


def _is_to_move(game: Game, player: Array) -> Array:
    return (game.player == player) & ~game.over


def _scaled(game: Game, units: Array) -> Array:
    return UNITS_SCALE * jnp.sqrt(units / game.rules.reinforcement)


def _bounded(values: Array) -> Array:
    size = jnp.abs(values)
    return jnp.sign(values) * jnp.minimum(size, BOUND - KNEE**2 / jnp.maximum(size, KNEE))


def _rule_values(game: Game) -> list[Array]:
    *_, attacker_break, defender_break, strength, gain = game.rules
    return [attacker_break, defender_break, strength / (1 + strength), gain / (1 + gain)]


def _board_marks(game: Game, player: Array) -> list[Any]:
    own, seen = game.owner == player, rules.visible(game, player)
    active = (rules.indices(game) == rules.index_of(game, game.active)) & ~game.over
    return [own, own, ~own & seen, game.supplied, game.pending, active, seen, True]


def _as_bits(marks: list[Any]) -> Array:
    return jnp.asarray(sum(jnp.int32(mark) << place for place, mark in enumerate(marks)))


def _stacked(
    player: Array, marks: list[Any], factors: dict[int, Array], grids: dict[tuple[int, ...], Array]
) -> Array:
    """Each plane is 0 outside its marked cells, and in them 1, its factor or its grid's value.

    XLA makes one pass of this, where stacking the planes would take several for each plane.
    """

    numbers = np.arange(len(marks), dtype=np.int32)[:, None, None]
    both = once((_as_bits(marks), grids))
    bits, grids = once(jax.tree.map(lambda each: jnp.where(player, each[:, ::-1], each), both))
    values = jnp.array([factors.get(place, 1.0) for place in range(len(marks))])[:, None, None]
    for places, grid in grids.items():
        values = jnp.where(np.isin(numbers, places), grid, values)
    return jnp.where(bits >> numbers & 1, values, 0)


def _odds(attackers: Array, needed: Array) -> Array:
    """The attackers' odds, from 0 to 1: above a half if they exceed the force needed."""
    return jnp.where(attackers > 0, attackers / (attackers + needed), 0)


def _move(game: Game, direction: Array) -> Array:
    """The features of sending the whole active stack in one direction."""
    target, units = game.active + jnp.array(OFFSETS)[direction], rules.assumed_units(game)
    owner = at(game.owner, target, MOUNTAIN)
    force = at(units, game.active)
    there = at(units, target)
    attacks, fight = owner == 1 - game.player, rules.foresee_fight(game, force, target, there)
    gain = rules.fight_gain(game, target, force, there, fight)
    stack = jnp.where(attacks, fight.attackers, force + there * (direction != HOLD))
    arrival = jnp.where(attacks & ~fight.captured, game.active, target)

    def to_dislodge(cell: Array, defenders: Array) -> Array:
        return rules.force_to_tie(
            game.rules, defenders, True, at(game.terrain, cell) == Terrain.FORT
        )

    around = arrival + OFFSETS[1:]
    is_enemy = at(game.owner, around, MOUNTAIN) == 1 - game.player
    strongest = jnp.where(is_enemy, at(units, around), 0).max()
    weakest = jnp.where(is_enemy, to_dislodge(around, at(units, around)), jnp.inf).min()
    features = [
        attacks,
        attacks & fight.captured,
        attacks & (rules.count_retreats(game, target) == 0),
        attacks * jnp.sign(gain) * jnp.sqrt(jnp.abs(gain)) / 3,
        rules.nears_front(game, target),
        _scaled(game, stack),
        at(game.pending, arrival),
        _odds(strongest, to_dislodge(arrival, stack)),
        _odds(stack, weakest),
    ]
    return jnp.where(owner >= 0, jnp.array(features, jnp.float32), 0)


def _summary(game: Game, player: Array) -> Array:
    (rows, cols), (row, col), area = game.owner.shape, game.active, (game.owner >= 0).sum()
    sides = player, 1 - player
    own_units, enemy_units = (total(game, side, game.units) for side in sides)
    enemy_units = jnp.where(game.rules.fog, rules.guess_enemy_units(game, player), enemy_units)
    features = [
        game.round / game.rules.max_rounds,
        1 - game.pending.sum() / area,
        row / (rows - 1),
        jnp.where(player, cols - 1 - col, col) / (cols - 1),
        1 / at(game.front_distance, game.active),
        rules.known_lead(game, player),
        *((game.owner == side).sum() / area for side in sides),
        *(total(game, side, game.supplied) / area for side in sides),
        *(_scaled(game, units / area) for units in (own_units, enemy_units)),
    ]
    return jnp.array(features, jnp.float32)
