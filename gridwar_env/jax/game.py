"""The rules once more, for JAX, under the names that they have in `gridwar_env.game`."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import ArrayLike, NDArray

from gridwar_env.game.fog import BLIND
from gridwar_env.game.moves import HOLD
from gridwar_env.game.state import MOUNTAIN, NOBODY
from gridwar_env.game.terrain import CITY_REINFORCEMENT, FORT_STRENGTH, Terrain
from gridwar_env.game.worth import CELL_WORTH, SUPPLIED_CELL_WORTH
from gridwar_env.jax.bitboards import joined_to_edges, steps_between
from gridwar_env.jax.compiling import once

TIE_MARGIN = 2e-6  # a few float32 rounding errors
OFFSETS = np.array([(0, 0), (-1, 0), (0, 1), (1, 0), (0, -1)], np.int32)  # by direction


class Rules(NamedTuple):
    max_rounds: Array
    tiebreak: Array
    fog: Array  # 0 for none, or BLIND
    attacker_break: Array
    defender_break: Array
    defender_strength: Array
    reinforcement: Array


class Game(NamedTuple):
    """One position. It holds no activation order: each next cell is drawn from a random key."""

    rules: Rules
    terrain: Array  # this and the next five are (rows, cols), in the board's frame
    owner: Array
    units: Array
    supplied: Array
    pending: Array
    front_distance: Array
    active: Array  # (row, col)
    player: Array
    round: Array
    over: Array
    winner: Array


class Fight(NamedTuple):
    captured: Array
    attackers: Array  # the survivors of each side
    defenders: Array


def at(grid: Array, cell: Array, outside: float = 0) -> Array:
    """The grid's values at cells of shape (..., 2), which may be off the board."""
    rows, cols = cell[..., 0], cell[..., 1]
    is_inside = (jnp.uint32(rows) < grid.shape[0]) & (jnp.uint32(cols) < grid.shape[1])
    values = grid.ravel().take(rows * grid.shape[1] + cols, mode="clip")
    return jnp.where(is_inside, values, grid.dtype.type(outside))


def indices(game: Game) -> NDArray[np.int32]:
    return np.arange(game.owner.size, dtype=np.int32).reshape(game.owner.shape)


def index_of(game: Game, cell: Array) -> Array:
    return cell[..., 0] * game.owner.shape[1] + cell[..., 1]


def steps_from(game: Game, cell: Array) -> Array:
    rows, cols = np.indices(game.owner.shape, np.int32)
    return jnp.abs(rows - cell[0]) + jnp.abs(cols - cell[1])


def mirrored(player: Array, direction: Array) -> Array:
    return jnp.where((player == 1) & (direction % 2 == 0), -direction % 6, direction)


def in_frame(game: Game, player: Array, offsets: NDArray[np.int32]) -> Array:
    """The cells at these offsets from the active cell, in the player's frame."""
    return game.active + offsets * jnp.array([1, 1 - 2 * player])


def legal_directions(game: Game) -> Array:
    """In the frame of the player to move."""
    return at(game.owner, once(in_frame(game, game.player, OFFSETS)), MOUNTAIN) >= 0


def force_to_tie(
    rules: Rules, defenders: Array, can_retreat: Array | bool, in_fort: Array
) -> Array:
    def endurance(breaks_at: Array) -> Array:
        return jnp.sqrt((100 - 100 * breaks_at) * (100 + 100 * breaks_at))

    ratio = endurance(rules.defender_break * can_retreat) / endurance(rules.attacker_break)
    return jnp.sqrt(_strength(rules, in_fort)) * ratio * defenders


def resolve_combat(
    rules: Rules, attackers: Array, defenders: Array, can_retreat: Array, in_fort: Array
) -> Fight:
    def survivors(force: Array, before: Array, after: Array, strength: Array) -> Array:
        left = jnp.sqrt(jnp.maximum(force**2 - strength * (before - after) * (before + after), 0))
        return jnp.where(before == after, force, left)

    strength = _strength(rules, in_fort)
    captured = attackers > force_to_tie(rules, defenders, can_retreat, in_fort) * (1 + TIE_MARGIN)
    to_the_last = attackers >= force_to_tie(rules, defenders, False, in_fort) * (1 - TIE_MARGIN)
    retreating = rules.defender_break * defenders * can_retreat
    returning = rules.attacker_break * attackers
    holding = jnp.where(to_the_last, 0, survivors(defenders, attackers, returning, 1 / strength))
    return Fight(
        captured,
        jnp.where(captured, survivors(attackers, defenders, retreating, strength), returning),
        jnp.where(captured, retreating, holding),
    )


def _strength(rules: Rules, in_fort: Array) -> Array:
    return rules.defender_strength * jnp.where(in_fort, FORT_STRENGTH, 1.0)


def count_retreats(game: Game, target: Array) -> Array:
    return (at(game.owner, target + OFFSETS[1:], MOUNTAIN) == 1 - game.player).sum()


def foresee_fight(game: Game, force: Array, target: Array, defenders: Array) -> Fight:
    in_fort = at(game.terrain, target) == Terrain.FORT
    can_retreat = count_retreats(game, target) > 0
    return resolve_combat(game.rules, force, *once((defenders, can_retreat, in_fort)))


def find_supply(owner: Array) -> Array:
    return joined_to_edges(owner == 0, owner == 1)


def find_front(owner: Array) -> Array:
    return steps_between(owner == 0, owner == 1)


def carry_out(game: Game, direction: Array, fraction: Array) -> Game:
    """Hold, merge or fight. The move must be legal."""
    target = game.active + jnp.array(OFFSETS)[direction]
    force = fraction * at(game.units, game.active) * (direction != HOLD)
    there, attacks = at(game.units, target), at(game.owner, target) != game.player
    fight = foresee_fight(game, force, target, there)
    captured = attacks & fight.captured
    returning = jnp.where(attacks & ~captured, fight.attackers, 0)
    staying = jnp.where(
        captured, fight.attackers, jnp.where(attacks, fight.defenders, there + force)
    )
    share = captured * fight.defenders / jnp.maximum(count_retreats(game, target), 1)
    left = at(game.units, game.active) - force + returning
    target, captured, left, staying, share = once((target, captured, left, staying, share))

    steps = steps_from(game, target)
    units = jnp.where(steps_from(game, game.active) == 0, left, game.units)
    units = jnp.where(steps == 0, staying, units)
    units += jnp.where((steps == 1) & (game.owner == 1 - game.player), share, 0)
    owner, units = once((jnp.where(captured & (steps == 0), game.player, game.owner), units))
    has_won = ~(owner == 1 - game.player).any()
    front_distance = jnp.where(has_won, game.front_distance, find_front(owner))
    supplied, front_distance = once((find_supply(owner), front_distance))
    return game._replace(
        owner=owner,
        units=units,
        supplied=supplied,
        front_distance=front_distance,
        over=has_won,
        winner=jnp.where(has_won, game.player, game.winner),
    )


def forfeit_if(game: Game, loses: Array) -> Game:
    """End the game as the mover's loss, if `loses` is true."""
    winner = jnp.where(loses, 1 - game.player, game.winner)
    return game._replace(over=game.over | loses, winner=winner)


def gains(game: Game) -> Array:
    """What each cell gains each round, in multiples of the reinforcement."""
    return game.supplied * jnp.where(game.terrain == Terrain.CITY, CITY_REINFORCEMENT, 1.0)


def run_to_next_decision(game: Game, key: Array) -> Game:
    """Chance takes pending cells in a random order, and skips the empty ones."""
    has_stack = game.units > 0
    is_stuck = ~(has_stack | game.supplied).any()  # nobody can ever move again
    ends_round = ~(game.over | is_stuck | (game.pending & has_stack).any())
    stops = ~game.over & (is_stuck | ends_round & (game.round == game.rules.max_rounds))
    ends_round, stops = once((ends_round, stops))
    begins_round, over = ends_round & ~stops, game.over | stops
    units = game.units + begins_round * game.rules.reinforcement * gains(game)
    pending = jnp.where(ends_round, begins_round & (game.owner >= 0), game.pending)

    units, pending, turns = once((units, pending, hashed(key, indices(game))))
    first = once(jnp.where(pending & (units > 0), turns, np.uint32(2**32 - 1))).min()
    index = jnp.where(turns == first, indices(game), 0).max()
    active = jnp.where(
        over, game.active, jnp.array([index // units.shape[1], index % units.shape[1]])
    )
    cells = balance(game, 0, jnp.int32(1))
    decides = stops & game.rules.tiebreak & (cells != 0)
    player = jnp.where(over, game.player, at(game.owner, active))
    pending, active, player = once((pending & (over | (turns > first)), active, player))
    return game._replace(
        units=units,
        pending=pending,
        active=active,
        player=player,
        round=game.round + begins_round,
        over=over,
        winner=jnp.where(decides, jnp.int8(cells < 0), game.winner),
    )


def hashed(key: Array, labels: ArrayLike) -> Array:
    """A distinct random number for each label. `jax.random` would cost more than the move."""
    bits = jnp.asarray(labels, jnp.uint32)
    for seed in jax.random.key_data(key):  # each round is MurmurHash3's finaliser
        bits += seed
        bits = (bits ^ bits >> 16) * np.uint32(0x85EBCA6B)
        bits = (bits ^ bits >> 13) * np.uint32(0xC2B2AE35)
        bits ^= bits >> 16
    return bits


def total(game: Game, player: Array | int, amounts: Array) -> Array:
    return jnp.where(game.owner == player, amounts, 0).sum()


def balance(game: Game, player: Array | int, amounts: Array) -> Array:
    return (amounts * (jnp.int8(game.owner == player) - jnp.int8(game.owner == 1 - player))).sum()


def land_worth(game: Game) -> Array:
    return SUPPLIED_CELL_WORTH * gains(game) + CELL_WORTH


def known_lead(game: Game, player: Array | int) -> Array:
    worth = land_worth(game) + (game.rules.fog == 0) * game.units / game.rules.reinforcement
    own, enemy = total(game, player, worth), total(game, 1 - player, worth)
    return (own - enemy) / (own + enemy)


def outcome(game: Game) -> Array:
    """The outcome for player 0: 1 for a win, −1 for a loss, and otherwise 0."""
    return jnp.where(game.winner == NOBODY, 0.0, 1.0 - 2.0 * game.winner)


def fight_gain(game: Game, target: Array, force: Array, defenders: Array, fight: Fight) -> Array:
    """How much a fight would add to the mover's worth less the enemy's."""
    exchange = (defenders - fight.defenders) - (force - fight.attackers)
    owner = jnp.where(fight.captured & (steps_from(game, target) == 0), game.player, game.owner)
    after = game._replace(owner=owner, supplied=find_supply(owner))
    land = balance(after, game.player, land_worth(after)) - balance(
        game, game.player, land_worth(game)
    )
    return exchange / game.rules.reinforcement + land


def nears_front(game: Game, target: Array) -> Array:
    owner = at(game.owner, target, MOUNTAIN)
    is_nearer = at(game.front_distance, target) < at(game.front_distance, game.active)
    return (owner == 1 - game.player) | (owner == game.player) & is_nearer


def visible(game: Game, player: Array) -> Array:
    is_near = (game.front_distance <= game.rules.fog) & (game.owner == player).any()
    return (game.rules.fog == 0) | (game.owner != 1 - player) | is_near


def guess_enemy_units(game: Game, player: Array) -> Array:
    ratio = (total(game, 1 - player, gains(game)) + 1) / (total(game, player, gains(game)) + 1)
    return total(game, player, game.units) * jnp.sqrt(ratio)


def assumed_units(game: Game) -> Array:
    """The stacks as the mover knows them. A blind player assumes an even spread of the enemy's."""
    enemies = jnp.maximum((game.owner == 1 - game.player).sum(), 1)
    guess = (game.rules.fog == BLIND) * guess_enemy_units(game, game.player) / enemies
    return jnp.where(visible(game, game.player), game.units, guess)
