"""Converts games between the Numba engine and JAX."""

import jax
import jax.numpy as jnp
import numpy as np

from gridwar_env.checks import InputError, one_of
from gridwar_env.game import game as engine
from gridwar_env.game.games import Games, grids_of, headers_of
from gridwar_env.game.position import checked_position
from gridwar_env.game.rules import RANGED, read_rules
from gridwar_env.game.rules import Rules as EngineRules
from gridwar_env.game.state import NOBODY
from gridwar_env.jax.game import Game, Rules


def from_engine(games: Games) -> Game:
    """Convert games to one JAX `Game` with a batch axis. The activation order is dropped."""
    headers = headers_of(games)
    if (headers["afterstate"] & ~headers["over"]).any():
        raise InputError("the game waits for chance, and a state cannot: call activate() first")
    fixed = (headers[name] for name in ("max_rounds", "tiebreak", "fog"))
    game = Game(
        rules=Rules(*fixed, *(headers[name].astype(np.float32) for name in RANGED)),
        terrain=games.terrain.reshape(-1, *games.shape),
        units=grids_of(games, "units").astype(np.float32),
        active=np.stack(np.divmod(headers["active"].astype(np.int32), games.shape[1] + 2), 1) - 1,
        round=headers["round_number"],
        **{
            name: grids_of(games, name)
            for name in ("owner", "supplied", "pending", "front_distance")
        },
        **{name: headers[name] for name in ("player", "over", "winner")},
    )
    return jax.tree.map(lambda each: jnp.array(each.copy()), game)


def to_engine(game: Game, seed: int | None) -> engine.Game:
    if game.owner.ndim != 2:
        raise InputError("to_game takes one game: pick it with jax.tree.map(lambda x: x[i], state)")
    given = jax.device_get(game)
    position = given.owner, given.units, given.active.tolist(), given.pending, given.terrain
    grids, active = checked_position(*position, is_over=bool(given.over))
    max_rounds, tiebreak, fog, *ranged = given.rules
    fixed = np.int64(max_rounds), np.bool_(tiebreak), np.int64(fog)
    # The shortest decimal of a float32, so that 0.8 comes back as 0.8.
    values = (np.float64(str(each)) for each in ranged)
    rules = read_rules(EngineRules(size=given.owner.shape), *fixed, *values)
    result = engine.assembled(engine.Game, rules, grids, active, int(given.round), seed)
    if given.over:
        header, winner = headers_of(result)[0], one_of("winner", int(given.winner), (NOBODY, 0, 1))
        header.over, header.winner, header.player = True, winner, given.player == 1
    return result
