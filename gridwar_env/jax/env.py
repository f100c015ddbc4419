"""The pgx interface."""

from typing import Any

import jax
import jax.numpy as jnp
import pgx
from jax import Array
from pgx._src.struct import dataclass

from gridwar_env.checks import InputError, one_of
from gridwar_env.encoding.observations import refuse_terrain
from gridwar_env.encoding.rewards import checked_weights
from gridwar_env.game import game as engine
from gridwar_env.game.actions import checked_fractions, count_actions
from gridwar_env.game.games import Games, checked_games, holds_terrain
from gridwar_env.game.moves import HOLD
from gridwar_env.game.rules import Rules, as_board
from gridwar_env.jax import game as rules
from gridwar_env.jax.conversion import from_engine, to_engine
from gridwar_env.jax.game import Game
from gridwar_env.jax.observations import OBSERVATIONS
from gridwar_env.jax.starts import start
from gridwar_env.options import takes
from gridwar_env.sim.options import LearningOptions

ID = "gridwar"


@dataclass
class State(pgx.State):  # type: ignore[misc]
    """A `pgx.State`. Player 0 is always the player on the left.

    Attributes:
        current_player: The player to move. It is often the player who has just moved.
        observation: What that player sees.
        rewards: Each player's reward for the last step. Shape `(2,)`.
        terminated: Whether the game has ended.
        truncated: Always false, as the round limit is a rule.
        legal_action_mask: Shape `(actions,)`. After the end, every action is legal.

    Example:
        >>> import jax, gridwar_env.jax
        >>> state = jax.eval_shape(gridwar_env.jax.make(size=4).init, jax.random.key(0))
        >>> state.observation.shape, state.game.units.shape
        ((17, 4, 4), (4, 4))
    """

    current_player: Array
    observation: Array
    rewards: Array
    terminated: Array
    truncated: Array
    legal_action_mask: Array
    _step_count: Array
    _game: Game

    @property
    def game(self) -> Game:
        """The true position, with the arrays and `rules` of a `gw.Game`. Fog hides nothing."""
        return self._game

    @property
    def env_id(self) -> str:
        return ID

    def _repr_html_(self) -> None:
        """No HTML picture: pgx can draw only its own games."""


@takes(LearningOptions)
def make(given: LearningOptions) -> "GridWar":
    """Make the game as a `pgx.Env` in pure JAX.

    Returns:
        A `GridWar` env.

    Raises:
        ValueError: For a wrong option, or a generated map, which only the Numba engine can draw.

    Example:
        >>> import gridwar_env.jax
        >>> gridwar_env.jax.make(size=6, observation="local").observation_shape
        (232,)
    """
    options = Rules(**given.given_rules())
    if options.map and not options.map.layout:
        raise InputError(
            f"the JAX env does not generate maps. Start from the engine's, as in "
            f"env.from_game(gw.GameBatch(1024, map={str(options.map)!r}))"
        )
    weights = checked_weights(given.reward, given.shaping, options, [])[0].tolist()
    observation = str(one_of("observation", given.observation, OBSERVATIONS))
    refuse_terrain(observation, options.has_terrain)
    return GridWar(options, observation, checked_fractions(given.fractions), weights)


class GridWar(pgx.Env):  # type: ignore[misc]
    """What `make` returns: a `pgx.Env`, with `init(key)` and `step(state, action, key)`.

    `step` needs its key, from which it draws the next cell to act.

    Example:
        >>> import gridwar_env.jax
        >>> env = gridwar_env.jax.make(size=4)
        >>> env.to_game(env.from_game(gw.Game(size=4, seed=0))).round
        1
    """

    def __init__(
        self, options: Rules, observation: str, fractions: tuple[float, ...], weights: list[float]
    ) -> None:
        self._options, self._observation = options, observation
        self._fractions, self._weights = fractions, weights
        self._states_of = jax.jit(jax.vmap(self._observed))

    def step(self, state: State, action: Array | int, key: Array | None = None) -> State:
        """Play one action of any integer type. One that is masked or out of range loses."""
        dtype, shape = jnp.result_type(action), jnp.shape(action)
        if shape or not jnp.issubdtype(dtype, jnp.integer):
            raise InputError(
                f"an action is one integer, not {dtype} of the shape {shape}. "
                "For a batch, use jax.vmap"
            )
        last = min(self.num_actions - 1, jnp.iinfo(dtype).max)  # a byte cannot hold every action
        # pgx looks the action up in the mask, where JAX would clamp or wrap a wrong index.
        exists = (action >= 0) & (action <= last)
        mask = (state.legal_action_mask & exists) | state.terminated | state.truncated
        signed = jnp.int32(action * exists)  # mirroring a direction negates it
        return super().step(state.replace(legal_action_mask=mask), signed, key)

    def observe(self, state: State, player_id: Array | int | None = None) -> Array:
        """Encode a state for one player.

        Args:
            state: One state.
            player_id: The observer. By default, the player to move.
        """
        player = state.current_player if player_id is None else player_id
        return jax.lax.stop_gradient(self._observe(state, jnp.int32(player)))

    def from_game(self, game: Games) -> State:
        """Convert games of the Numba engine. Each keeps its own rules and terrain.

        Args:
            game: A `gw.Game`, which gives one state, or a `gw.GameBatch`, which gives a batch.

        Raises:
            ValueError: If the board's shape is not the env's.
        """
        if checked_games(game).shape != self._options.shape:
            raise InputError(
                f"the env plays on {as_board(self._options.shape)}, not on {as_board(game.shape)}"
            )
        refuse_terrain(self._observation, holds_terrain(game))
        states = self._states_of(from_engine(game))
        return (
            jax.tree.map(lambda each: each[0], states) if isinstance(game, engine.Game) else states
        )

    def to_game(self, state: State, seed: int | None = 0) -> engine.Game:
        """Convert a state to a `gw.Game`.

        Args:
            state: One state.
            seed: Fixes the game's order of activation from here on.
        """
        return to_engine(state.game, seed)

    @property
    def id(self) -> str:
        return ID

    @property
    def version(self) -> str:
        return "v0"

    @property
    def num_players(self) -> int:
        return 2

    @property
    def num_actions(self) -> int:
        return count_actions(self._fractions)

    @property
    def observation_shape(self) -> tuple[int, ...]:
        return jax.eval_shape(self.init, jax.random.key(0)).observation.shape

    def _init(self, key: Array) -> State:
        return self._state(start(self._options, key))

    def _step(self, state: State, action: Array, key: Array | None) -> State:
        if key is None:
            raise InputError("step needs a key, from which it draws the next cell to act")
        game, is_legal = state.game, state.legal_action_mask[action]
        sends = is_legal & (action > 0)
        direction = jnp.where(sends, rules.mirrored(game.player, (action - 1) % 4 + 1), HOLD)
        fraction = jnp.array(self._fractions, jnp.float32)[(action - 1) // 4]
        moved = rules.forfeit_if(rules.carry_out(game, direction, fraction), ~is_legal)
        after = rules.run_to_next_decision(moved, key)
        reward = self._potential(after) - self._potential(game)
        rewards = jnp.array([reward, -reward], jnp.float32)
        return self._state(after).replace(
            rewards=rewards, _step_count=state._step_count, observation=state.observation
        )

    def _observe(self, state: State, player_id: Array) -> Array:
        return OBSERVATIONS[self._observation](state.game, player_id)

    def _observed(self, game: Game) -> State:
        return (state := self._state(game)).replace(observation=self.observe(state))

    def _state(self, game: Game) -> State:
        """A state for pgx to add the observation to. As pgx expects, all is legal after the end."""
        legal = rules.legal_directions(game)
        mask = jnp.concatenate([legal[:1], jnp.tile(legal[1:], len(self._fractions))])
        return State(
            current_player=jnp.int32(game.player),
            observation=jnp.zeros(0),
            rewards=jnp.zeros(2, jnp.float32),
            terminated=game.over,
            truncated=jnp.bool_(False),
            legal_action_mask=mask | game.over,
            _step_count=jnp.int32(0),
            _game=game,
        )

    def _potential(self, game: Game) -> Any:
        """The potential, with the parts in `encoding.rewards`. Player 0's reward is its change."""
        amounts = game.units, jnp.float32(1), game.supplied
        parts = (
            rules.outcome(game),
            rules.known_lead(game, 0),
            *(rules.balance(game, 0, each) for each in amounts),
        )
        return sum(
            weight * part for weight, part in zip(self._weights, parts, strict=True) if weight
        )
