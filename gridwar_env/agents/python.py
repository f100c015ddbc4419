"""Players that decide in Python. A user's object is shown only determinized copies of the games."""

import math
import secrets
import threading
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import numpy as np

from gridwar_env._jit import Records, inlined, kernel
from gridwar_env._jit.buffers import pooled
from gridwar_env.agents.agent import NO_LIMIT, ActionValues, Agent, Player
from gridwar_env.agents.user_class import UserClass
from gridwar_env.agents.user_code import (
    AgentError,
    TooSlowError,
    blamed_on,
    checked_answer,
    copy_of,
    describe,
    explained,
)
from gridwar_env.checks import InputError, prefixed
from gridwar_env.game.actions import Actions, play_actions
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.chance import determinize_game
from gridwar_env.game.game import Game, game_at, play_checked
from gridwar_env.game.games import Games
from gridwar_env.game.moves import Move
from gridwar_env.game.state import EnvIds, Seats, States, copy_row, is_to_move, unpack
from gridwar_env.game.streams import Seeds
from gridwar_env.parallel.stopwatch import OutOfTime, Stopwatch

_BORROWER = "_gridwar_player"  # on an object that cannot be copied: the player that has its memory
_borrowing = threading.RLock()


@kernel
def _list_waiting(states: States, seats: Seats, last_round: int, env_ids: EnvIds) -> int:
    count = 0
    for env_id, seat in enumerate(seats):
        header, _ = unpack(states, env_id)
        env_ids[count] = env_id
        count += int(is_to_move(header, seat) and header.round_number <= last_round)
    return count


@inlined
def _world_seed(seed: Any, draw: Any) -> Any:
    return seed << 32 | draw


@kernel
def _draw_worlds(
    states: States, rows: EnvIds, env_ids: EnvIds, rngs: Records, worlds: States
) -> None:
    for place, env_id in enumerate(env_ids):
        copy_row(states, rows[place], worlds, place)
        header, cells = unpack(worlds, place)
        rng = rngs[env_id]
        rng.draws += 1
        determinize_game(header, cells, _world_seed(rng.seed, np.uint64(rng.draws)), False)


class PythonPlayer(Player):
    """Returns to Python for each move, and makes it in all the waiting games at once."""

    def play_turns(self, seats: Seats, most: int = NO_LIMIT, last_round: int = NO_LIMIT) -> int:
        moves, env_ids = 0, np.empty(len(seats), np.intp)
        for _ in range(most):
            if not (count := _list_waiting(self.games._states, seats, last_round, env_ids)):
                break
            self._play_once(env_ids[:count])
            moves += count
        return moves

    def actions(self, games: Games, env_ids: EnvIds) -> Actions:
        return self._choose(games, np.arange(len(env_ids)), env_ids)

    def _choose(self, games: Games, rows: EnvIds, env_ids: EnvIds) -> Actions:
        """An action for each of `games[rows]`."""
        raise NotImplementedError

    def _play_once(self, env_ids: EnvIds) -> None:
        actions = self._choose(self.games, env_ids, env_ids)
        masked = play_actions(self.games, env_ids, actions, self._shares)
        if self._watch:
            self.masked[env_ids] += masked

    def _in_time(self, method: str, call: Callable[..., Any], *arguments: Any) -> Any:
        """Call what may fail. Under a watch it has a time limit, and a move's time counts."""
        if not self._watch:
            return call(*arguments)
        try:
            result, seconds = self._timed(self._watch, call, arguments)
        except OutOfTime:
            seconds = math.inf
        if seconds > (limit := self._watch.limit):
            raise TooSlowError(f"{self.agent.name} took more than {limit:g} s in {method}")
        self.seconds += seconds * method.startswith("act")
        return result

    def _timed(self, watch: Stopwatch, call: Any, arguments: tuple[Any, ...]) -> tuple[Any, float]:
        return watch.timed(call, *arguments)


class ObjectPlayer(PythonPlayer):
    """Plays a user's `act` or `act_batch`. `agent.parts` is the object, or its `UserClass`.

    An object with a memory is never shared: each player has its own, and for `act` each game.
    """

    has_memory = True
    _loan = ""  # the mark of this player, if it plays on the user's own object

    def __init__(self, agent: Agent, games: Games, watch: Stopwatch | None) -> None:
        self._objects: list[Any] = []
        super().__init__(agent, games, watch)

    def sit(self, games: Games) -> None:
        super().sit(games)
        self._objects = self._objects or [self._new_object()]
        if not self.agent.is_batched and hasattr(self._objects[0], "reset"):
            self._objects += [self._new_object() for _ in self.rngs[len(self._objects) :]]

    def reset(self, env_ids: EnvIds, seeds: Seeds) -> None:
        super().reset(env_ids, seeds)
        if self._loan and len(env_ids) == len(self.rngs):  # it needs none of its earlier memory
            self._borrow()
        if not self.agent.is_batched:
            for env_id, seed in zip(env_ids.tolist(), seeds.tolist(), strict=True):
                self._call(env_id, "reset", seed)
        elif len(env_ids):
            self._call(0, "reset_batch", env_ids.copy(), seeds.astype(np.int64))

    def move(self, game: Game) -> Move:
        return super().move(game) if self.agent.is_batched else self._act(game, 0)

    def action_values(self, game: Game) -> ActionValues | None:
        seed, draws = self.rngs[0].item()
        return self._explained(game.determinize(_world_seed(seed, draws + 1)))  # its next world

    def close(self) -> None:
        with _borrowing:
            if self._loan and vars(self._objects[0]).get(_BORROWER) == self._loan:
                del vars(self._objects[0])[_BORROWER]

    def _explained(self, world: Game) -> ActionValues | None:
        return explained(self.agent.name, self._objects[0], world)

    def _choose(self, games: Games, rows: EnvIds, env_ids: EnvIds) -> Actions:
        worlds = pooled((len(rows), games._states.shape[1]), games._states.dtype)
        _draw_worlds(games._states, rows, env_ids, self.rngs, worlds)
        return self._call(0, "act_batch", GameBatch._holding(worlds, games._rules), env_ids.copy())

    def _play_once(self, env_ids: EnvIds) -> None:
        if self.agent.is_batched:
            super()._play_once(env_ids)
            return
        for env_id in env_ids.tolist():
            move = self._act(game_at(self.games, env_id), env_id)
            with prefixed(f"{self.agent.name} made an illegal move: ", AgentError):
                play_checked(self.games, env_id, *move)

    def _act(self, game: Game, env_id: int) -> Move:
        self.rngs["draws"][env_id] += 1
        return self._call(env_id, "act", game.determinize(_world_seed(*self.rngs[env_id].item())))

    def _call(self, env_id: int, method: str, *arguments: Any) -> Any:
        own, name = self._objects[env_id % len(self._objects)], self.agent.name
        if not (function := getattr(own, method, None)):
            return None
        count = len(arguments[1]) if method == "act_batch" else 1
        with _borrowing if self._loan else nullcontext():
            if self._loan and vars(own).get(_BORROWER) != self._loan:
                raise self._cannot_copy("another env or side has used it since")
            with blamed_on(f"{name}, in {method},"):
                answer = self._in_time(method, function, *arguments)
                return checked_answer(name, method, answer, count, self.agent.fractions)

    def _new_object(self) -> Any:
        if isinstance(given := self.agent.parts, UserClass):
            return given.build()
        if not hasattr(given, "reset_batch" if self.agent.is_batched else "reset"):
            return given
        try:
            return copy_of(given)
        except Exception as error:
            if self._objects or not hasattr(given, "__dict__"):
                raise self._cannot_copy(describe(error)) from error
        self._borrow()
        return given

    def _borrow(self) -> None:
        with _borrowing:
            self._loan = vars(self.agent.parts)[_BORROWER] = secrets.token_hex(8)

    def _cannot_copy(self, why: str) -> InputError:
        return InputError(
            f"each game needs its own copy of {self.agent.name}, which cannot be copied ({why}). "
            "Name its class instead, as in my_bot.py:MyBot"
        )
