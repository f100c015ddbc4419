"""Observations and masks, for one game or a batch."""

import copy
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import bound, brief, specialised, variant
from gridwar_env._jit.buffers import pooled
from gridwar_env.checks import InputError, one_of
from gridwar_env.encoding.encoder import Encoder, encode
from gridwar_env.encoding.kinds import DEFAULT, KINDS, kind_of
from gridwar_env.game.actions import (
    WHOLE_STACKS,
    Masks,
    checked_fractions,
    count_actions,
    write_mask,
)
from gridwar_env.game.game import Game, checked_game
from gridwar_env.game.games import Games, headers_of, holds_terrain
from gridwar_env.game.memory import belief_of
from gridwar_env.game.rule_checks import Size, shape_of
from gridwar_env.game.state import OFFSETS, Cells, EnvIds, Header, Seats, States, unpack

Observations = NDArray[Any]
FLOAT, _BYTE = np.dtype(np.float32), np.dtype(np.int8)

write: Any = None  # `specialised` replaces it with each observation kind's writer


def _observe(
    states: States, env_ids: EnvIds, players: Seats, observations: Observations, masks: Masks
) -> None:
    for place, env_id in enumerate(env_ids):
        header, cells = unpack(states, env_id)
        write(header, cells, players[place], observations[place])
        write_mask(header, cells, players[place], masks[place])


@brief
def _observe_one(states: States, player: int, observation: Observations, mask: Masks) -> None:
    header, cells = unpack(states, 0)
    write(header, cells, player, observation.reshape(-1))
    write_mask(header, cells, player, mask)


def _write_belief(header: Header, cells: Cells, player: int, observation: Observations) -> None:
    if header.has_memory:
        header, cells = belief_of(header, cells, player)
    write(header, cells, player, observation)


@cache
def _believing(own: Callable[..., None]) -> Callable[..., None]:
    return variant(_write_belief, write=own)


class Observer:
    """Makes new observations and masks of one kind, for boards of one size. See `observer`.

    `shape` and `length` describe the kernels' output. It is empty for an `Encoder`, and for `None`,
    which asks for masks alone. With `memory`, it observes the player's belief in place of the game.
    """

    def __init__(self, name: str | Encoder | None, size: Size, actions: int, memory: bool) -> None:
        self.name, self.kind, self.size, self.actions = name, kind_of(name), size, actions
        self._memory = memory
        self._write = _believing(self.kind.write) if memory else self.kind.write
        self.encoder = name if isinstance(name, Encoder) else None
        self._low, self._high = self.kind.bounds(shape_of(size))
        self.shape, self.length = self._low.shape, self._low.size
        self._many = specialised(_observe, write=self._write)
        self._one: Callable[..., None] | None = None  # a cached property is slower to read

    def __reduce__(self) -> tuple[Any, ...]:
        return observer, (self.name, self.size, self.actions, self._memory)

    def space(self) -> gymnasium.Space[Any]:
        if self.encoder:
            return copy.deepcopy(self.encoder.space)
        return gymnasium.spaces.Box(self._low, self._high)

    def refuse_terrain(self, games: Games) -> None:
        """Raise if the games have terrain that this kind of observation cannot show."""
        if not self.kind.shows_terrain:
            refuse_terrain(self.name, holds_terrain(games))

    def many(
        self, games: Games, env_ids: EnvIds, players: Seats, empty: Callable[..., Any] = np.empty
    ) -> tuple[Observations, Masks]:
        """What `players[i]` sees of the game in `env_ids[i]`."""
        count = len(env_ids)
        observations = empty((count, self.length), FLOAT)
        masks = empty((count, self.actions), _BYTE)
        self._many(games._states, env_ids, players, observations, masks)
        if self.encoder:
            return encode(self.encoder, games, env_ids, players), masks
        return observations.reshape(count, *self.shape), masks

    def one(self, games: Games, player: int) -> tuple[Observations, Masks]:
        """What `player` sees of the first game."""
        if self.encoder:
            observations, masks = self.many(games, np.arange(1), np.array([player], _BYTE))
            return observations[0], masks[0]
        observation, mask = np.empty(self.shape, FLOAT), np.empty(self.actions, _BYTE)
        (self._one or self.compile_one())(games._states, player, observation, mask)
        return observation, mask

    def compile_one(self) -> Callable[..., None]:
        example = np.empty((1, 1), _BYTE), 0, np.empty(self.shape, FLOAT), np.empty(1, _BYTE)
        self._one = bound(specialised(_observe_one, write=self._write), (), *example)
        return self._one


def refuse_terrain(name: object, has_terrain: bool) -> None:
    if has_terrain and (other := kind_of(name).on_terrain):
        raise InputError(f"the observation {name!r} cannot show terrain: use observation={other!r}")


@lru_cache(maxsize=64)
def observer(
    name: str | Encoder | None, size: Size, actions: int, memory: bool = False
) -> Observer:
    return Observer(name, size, actions, memory)


def observe_movers(seeing: Observer, games: Games, env_ids: EnvIds) -> tuple[Observations, Masks]:
    players = games._states[:, OFFSETS["player"]].take(env_ids).view(_BYTE)
    return seeing.many(games, env_ids, players, pooled)


def checked_name(observation: Any) -> str | Encoder:
    is_own = isinstance(observation, Encoder)
    return observation if is_own else one_of("observation", observation, KINDS)


def checked_observer(observation: Any, games: Games, fractions: Any) -> Observer:
    actions = count_actions(checked_fractions(fractions))
    seeing = observer(checked_name(observation), games._rules.size, actions)
    seeing.refuse_terrain(games)
    if seeing.kind.needs_fog and not games._rules.fog:
        raise InputError(
            f"the observation {observation!r} needs fog, as only then are events recorded"
        )
    return seeing


def observe_batch(games: Games, observation: Any, fractions: Any) -> tuple[Observations, Masks]:
    seeing = checked_observer(observation, games, fractions)
    return observe_movers(seeing, games, np.arange(len(games._states)))


def masks_of(games: Games, fractions: Any) -> Masks:
    seeing = observer(None, games._rules.size, count_actions(checked_fractions(fractions)))
    return observe_movers(seeing, games, np.arange(len(games._states)))[1]


def observe(
    game: Game, observation: str | Encoder = DEFAULT, fractions: tuple[float, ...] = WHOLE_STACKS
) -> tuple[Observations, Masks]:
    """Encode one game as an env would for the player to move.

    Args:
        game: The game.
        observation: The name of an observation, or an `Encoder`.
        fractions: The shares of a stack that an action can send.

    Returns:
        The observation, and the int8 action mask in shape `(1 + 4 * len(fractions),)`.

    Raises:
        ValueError: If the game has terrain that the observation cannot show.

    Example:
        >>> observation, mask = gw.observe(gw.Game(seed=0))
        >>> observation.shape, mask.shape
        ((17, 8, 8), (5,))
    """
    player = headers_of(checked_game(game))["player"].item()  # in an afterstate, the last mover
    return checked_observer(observation, game, fractions).one(game, player)
