"""Many games as arrays: what the envs hold, and what a user's search plays on."""

import dataclasses
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridwar_env._jit import kernel
from gridwar_env._jit.buffers import pooled
from gridwar_env.checks import InputError, flag, shown, whole_number, whole_numbers
from gridwar_env.game import chance
from gridwar_env.game.actions import Masks, checked_fractions, count_actions, play_actions
from gridwar_env.game.editing import CHANGEABLE, replaced
from gridwar_env.game.events import Events, events_of
from gridwar_env.game.fog import observer_of
from gridwar_env.game.game import Game, game_at
from gridwar_env.game.games import Games, above, checked_games, headers_of, with_room
from gridwar_env.game.rules import RANGED, RuleOptions, Rules, as_board, ends_of, largest_batch
from gridwar_env.game.starts import blank_states, start
from gridwar_env.game.state import NOBODY, EnvIds, Flags, Seats, States, unpack
from gridwar_env.game.streams import WORLD, consecutive_seeds, hashed_seeds
from gridwar_env.game.worth import known_lead
from gridwar_env.options import method_takes, with_help_of

Index = slice | list[int] | range | NDArray[Any]
Shares = tuple[float, ...]


@dataclasses.dataclass(frozen=True)
class _Arguments(RuleOptions):
    num_games: int
    seed: int | None = None


class GameBatch(Games):
    """Many games as arrays, which compiled code plays. Game `i` is `Game(seed=seed + i)`.

    `games[3]` is a `Game`, and `games[[0, 0, 5]]`, `games[mask]` and `games[:8]` are batches. All
    are copies. `games[ids] = other` overwrites games. The arrays `owner`, `units`, `supplied`,
    `pending`, `visible`, `belief` and `terrain` are copies in the board's frame, in the shape
    `(n, rows, cols)`.

    Args:
        num_games: The number of games, `n`.
        seed: The seed of game 0. With `None`, a fresh seed is drawn.

    Raises:
        ValueError: For a wrong option. Every method also checks its input before any game changes.

    Example:
        >>> games = gw.GameBatch(100, seed=0, size=4)
        >>> games.play_out("greedy")
        >>> games.units.shape, bool(games.over.all())
        ((100, 4, 4), True)
    """

    _is_live = False  # a view of an env's games

    @method_takes(_Arguments)
    def __init__(self, options: _Arguments) -> None:
        self._rules = options.rules
        count = whole_number("num_games", options.num_games, 1, largest_batch(self._rules))
        self._states = blank_states(count, self._rules)
        start(self, np.arange(count), consecutive_seeds(options.seed, count))

    @classmethod
    def of(cls, games: "Iterable[Game | GameBatch]") -> Self:
        """Make a batch from copies of other games. Each game keeps its own rules.

        Args:
            games: `Game`s or batches, on boards of one shape.

        Raises:
            ValueError: If there are none, or their boards differ in shape.
        """
        if not isinstance(games, Iterable) or not (parts := list(games)):
            raise InputError(f"expected a list of one Game or more, not {shown(games)}")
        rules = _covering(parts)
        count = sum(len(part._states) for part in parts)
        whole_number("the number of games", count, 0, largest_batch(rules))
        return cls._holding(
            np.concatenate([with_room(part._states, rules) for part in parts]), rules
        )

    def __len__(self) -> int:
        return len(self._states)

    def __iter__(self) -> Iterator[Game]:
        return (game_at(self, place) for place in range(len(self)))

    @overload
    def __getitem__(self, index: int | np.integer[Any]) -> Game: ...
    @overload
    def __getitem__(self, index: Index) -> Self: ...
    def __getitem__(self, index: Any) -> Game | Self:
        if not (ids := self._ids(index)).ndim:
            return game_at(self, int(ids))
        states = pooled((len(ids), self._states.shape[1]), self._states.dtype)
        return self._holding(self._states.take(ids, 0, states, "clip"), self._rules)

    def __setitem__(self, index: int | Index, other: "Game | GameBatch") -> None:
        ids, rules = self._own()._ids(index).reshape(-1), _covering([self, other])
        if isinstance(other, GameBatch) and len(other) != len(ids):
            raise InputError(f"cannot overwrite {len(ids):,} games with {len(other):,}")
        self._states, self._rules = with_room(self._states, rules), rules
        self._states[ids] = with_room(other._states, rules)

    @property
    def active(self) -> NDArray[np.int64]:
        """The row and column of each cell to act, or -1 in an afterstate. Shape `(n, 2)`."""
        headers = headers_of(self)
        indices = headers["active"].astype(np.int64) * ~headers["afterstate"]
        return np.stack(np.divmod(indices, self.shape[1] + 2), axis=1) - 1

    @property
    def player(self) -> Seats:
        """The player to move, or -1 in an afterstate. Shape `(n,)`."""
        headers = headers_of(self)
        return np.where(headers["afterstate"], np.int8(NOBODY), headers["player"])

    @property
    def round(self) -> NDArray[np.int64]:
        """The number of each game's round, counted from 1. Shape `(n,)`."""
        return headers_of(self)["round_number"].astype(np.int64)

    @property
    def over(self) -> Flags:
        """Whether each game has ended. Shape `(n,)`."""
        return headers_of(self)["over"].copy()

    @property
    def winner(self) -> Seats:
        """Each game's winner, or -1 for a draw and until the game is over. Shape `(n,)`."""
        return headers_of(self)["winner"].copy()

    @property
    def rule_values(self) -> dict[str, NDArray[np.float64]]:
        """For each of the four options that take a range, the games' values, in shape `(n,)`."""
        return {name: headers_of(self)[name].copy() for name in RANGED}

    @property
    def events(self) -> Events:
        """`Game.events` as padded arrays. In an `Encoder`, they are the observer's."""
        return events_of(self)

    @property
    def lead(self) -> NDArray[np.float64]:
        """The lead of each player to move, from -1 to 1, as in the shaped reward. Shape `(n,)`."""
        _read_leads(self._states, leads := np.empty(len(self)))
        return leads

    def action_mask(self, fractions: Shares = (1.0,)) -> Masks:
        """The int8 mask of each player to move, in shape `(n, actions)`, without an observation.

        Args:
            fractions: The shares of a stack that an action can send.
        """
        return above("encoding.observations:masks_of")(self, fractions)

    def observe(
        self, observation: Any = "planes", fractions: Shares = (1.0,)
    ) -> tuple[NDArray[Any], Masks]:
        """Encode each game as an env would for the player to move.

        An afterstate is shown to the player who has just moved, and its mask allows only action 0.

        Args:
            observation: The name of an observation, or an `Encoder`.
            fractions: The shares of a stack that an action can send.

        Returns:
            The observations, in shape `(n, ...)`, and the int8 masks, in shape `(n, actions)`.

        Raises:
            ValueError: If a game has terrain that the observation cannot show.
        """
        return above("encoding.observations:observe_batch")(self, observation, fractions)

    def step(self, actions: ArrayLike, fractions: Shares = (1.0,), advance: bool = True) -> Flags:
        """Play one action in each game, in place. Finished games stay as they are.

        Args:
            actions: An action for each game, in its mover's frame. Shape `(n,)`.
            fractions: The shares of a stack that the actions send.
            advance: With `False`, each game stops in its afterstate.

        Returns:
            Which actions were masked, in shape `(n,)`. As in an env, a masked action holds.

        Raises:
            ValueError: For an action outside the action space, or a game in an afterstate.
        """
        shares, headers = np.array(checked_fractions(fractions)), headers_of(self._own())
        checked = whole_numbers("action", actions, (len(self),), 0, count_actions(shares) - 1)
        if len(waiting := (headers["afterstate"] > headers["over"]).nonzero()[0]):
            raise InputError(f"game {waiting[0]} waits for chance: call activate() first")
        return play_actions(self, self._places, checked, shares, flag("advance", advance))

    def activate(self, cells: ArrayLike | None = None) -> None:
        """Resolve chance in each afterstate, as `Game.activate` does.

        Args:
            cells: The row and column of a pending cell for each game, in shape `(n, 2)`. A game
                that gets `(-1, -1)` stays as it is, and so does a finished game. With `None`, each
                game's own order runs on to its next decision.

        Raises:
            ValueError: If a cell is not pending, or its game is in no afterstate.
        """
        if cells is None:
            chance.advance(self._own()._states)
        else:
            last = max(self.shape) - 1
            chosen = whole_numbers("cell", cells, (len(self), 2), chance.NO_CELL, last)
            for name, places, count in zip(("row", "column"), chosen.T, self.shape, strict=True):
                whole_numbers(name, places, (len(self),), chance.NO_CELL, count - 1)
            chance.activate(self._own(), chosen)

    def determinize(self, seed: int | None, memory: bool = False) -> Self:
        """Return a copy in which all that is hidden from each mover is drawn anew.

        Args:
            seed: Fixes the draws. Each game gets a different draw.
            memory: Draw the unseen stacks around `belief`, and not from the present view alone.
        """
        worlds = self.copy()
        seeds = hashed_seeds(seed, WORLD, len(self))
        chance.determinize(worlds._states, seeds, flag("memory", memory))
        return worlds

    @with_help_of(RuleOptions)
    def replace(
        self,
        *,
        units: Any = ...,
        owner: Any = ...,
        pending: Any = ...,
        max_rounds: Any = ...,
        tiebreak: Any = ...,
        fog: Any = ...,
        attacker_break: Any = ...,
        defender_break: Any = ...,
        defender_strength: Any = ...,
        reinforcement: Any = ...,
    ) -> Self:
        """Return a copy with these arrays or rule options in place of its own.

        Supply follows the new owners. Under fog, the players keep their events and estimates.

        Args:
            units: Each cell's units, in shape `(n, rows, cols)`.
            owner: Each cell's owner, in the same shape. Mountains and the active cell keep theirs.
            pending: The cells that are still to act in this round, in the same shape.

        Raises:
            ValueError: For a wrong shape, or a position that is impossible.

        Example:
            >>> games = gw.GameBatch(3, seed=0, fog="blind")
            >>> bool(games.replace(units=games.belief, fog=None).visible.all())
            True
        """
        given = locals()
        return replaced(self, {k: given[k] for k in CHANGEABLE if given[k] is not ...})

    def play_out(self, agent: Any, seed: int | None = 0, moves: int | None = None) -> None:
        """Let one agent play both sides of each game, in place. A bot plays in compiled code.

        Args:
            agent: An agent, or its spec.
            seed: Fixes the agent's random choices. Each game keeps its own order of activation.
            moves: The number of moves to make in each game. By default, play to the end.

        Raises:
            ValueError: If the agent cannot be loaded, or fails.
        """
        above("agents.play_out:play_out")(self._own(), agent, seed, moves)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_is_live": False}

    def __repr__(self) -> str:
        return f"<GameBatch of {len(self):,} games on {as_board(self.shape)}>"

    @cached_property
    def _places(self) -> EnvIds:
        return np.arange(len(self))

    def _own(self) -> Self:
        """Call it before any change: it refuses an env's live games, and drops the cached grids."""
        if self._is_live:
            raise InputError("an env's games change only through the env: play on games.copy()")
        self._grids = None
        return self

    def _ids(self, index: Any) -> EnvIds:
        try:
            ids = self._places[index]
        except (IndexError, OverflowError, TypeError, ValueError) as error:
            raise InputError(f"cannot index {len(self):,} games so: {error}") from None
        if ids.ndim > 1 or ids.size > largest_batch(self._rules):
            most = largest_batch(self._rules)
            raise InputError(f"expected a flat list of at most {most:,} games, not {ids.shape}")
        return ids


@kernel
def _read_leads(states: States, leads: NDArray[np.float64]) -> None:
    for env_id in range(len(leads)):
        header, _ = unpack(states, env_id)
        leads[env_id] = known_lead(header, observer_of(header))


def _covering(parts: list[Any]) -> Rules:
    """The rules of a batch that holds all these games. It has fog if any game has fog."""
    for part in parts:
        if checked_games(part).shape != parts[0].shape:
            raise InputError(f"a batch has one board shape, not {parts[0].shape} and {part.shape}")
    distinct = list({part._rules for part in parts})
    if len(distinct) == 1:
        return distinct[0]
    rules = max((part._rules for part in parts), key=lambda each: bool(each.fog))
    changes: dict[str, Any] = {}
    for name in RANGED:
        ends = [end for each in distinct for end in ends_of(getattr(each, name))]
        changes[name] = min(ends), max(ends)
    if any((each.map, each.terrain) != (rules.map, rules.terrain) for each in distinct):
        changes |= {"map": None, "terrain": 0.0}
    return dataclasses.replace(rules, **changes)
