"""The step that every env wraps: act, let the opponents reply, reward, restart, observe."""

import dataclasses
from collections.abc import Callable
from contextlib import nullcontext
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from gridwar_env._jit import bound
from gridwar_env._jit.aside import compiling_aside
from gridwar_env._jit.pickling import OwnsArrays
from gridwar_env.checks import InputError, flag, one_of, whole_number, whole_numbers
from gridwar_env.encoding.encoder import encode
from gridwar_env.encoding.observations import Observations, checked_observer, observer
from gridwar_env.encoding.orders import play_round, reopen
from gridwar_env.encoding.rewards import UNITS, checked_weights, parts_under
from gridwar_env.game.actions import Actions, checked_fractions, play_actions, refuse_masked
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.game import Game, rules_at
from gridwar_env.game.games import Games, headers_of, holds_terrain, with_room
from gridwar_env.game.move_log import NO_LOG
from gridwar_env.game.moves import HOLD
from gridwar_env.game.rules import Rules, largest_batch
from gridwar_env.game.starts import blank_states, next_seeds
from gridwar_env.game.state import BOTH, EnvIds, Flags, Seats
from gridwar_env.game.streams import MAX_SEED, SEAT, Seeds, consecutive_seeds, derive_seeds
from gridwar_env.replays.recorder import Recorder
from gridwar_env.sim.opponents import Opponents
from gridwar_env.sim.options import EnvOptions, VersusOptions, refuse_env_options
from gridwar_env.sim.rendering import Renderer
from gridwar_env.sim.starts import NO_INDEX, Starts, checked_starts, rules_of_start, seed_list
from gridwar_env.sim.step import (
    NO_ACTION,
    Episodes,
    OneStep,
    Step,
    Stepper,
    open_episodes,
    step_one_game,
)

_NO_IDS = np.arange(0)


class Restart(NamedTuple):
    """The envs that began a new episode in a step. Each field has a row for each of them."""

    env_ids: EnvIds
    finished: GameBatch
    opponents: NDArray[Any]  # their indices in the mix, in the finished games
    starts: NDArray[Any]  # the same, in the option `start`
    last: Step
    first: Step


class Simulator(OwnsArrays):
    """Episodes in `count` envs. Between calls, each game waits for the caller or is over.

    The caller plays both seats, unless the options give an opponent and the caller's seat. The
    reward for the opponent's moves before the caller's first move comes with that first step, even
    if they end the game.
    """

    reset_options: tuple[str, ...] = ("start",)  # the keys that the env takes
    max_steps = 0  # the steps after which `step` truncates an episode, or 0 for no limit
    _between_rounds: GameBatch | None = None  # after `step_round`

    def __init__(
        self,
        options: EnvOptions,
        count: int = 1,
        autoreset: AutoresetMode = AutoresetMode.DISABLED,
        threads: int = 1,
    ) -> None:
        given = options.given_rules()
        self.rules = rules = Rules(**rules_of_start(options.start) | given)
        self._given = set(given)  # these replace the rules of a start
        self.env_ids = np.arange(count := whole_number("num_envs", count, 1, largest_batch(rules)))
        self.games = GameBatch._holding(blank_states(count, rules), rules)
        self.fractions = np.array(checked_fractions(options.fractions))
        self.observer = checked_observer(options.observation, self.games, self.fractions)
        self.actions = self.observer.actions
        self._action_shape: tuple[int, ...] = (count,)
        self.parts = parts_under(rules) if flag("reward_parts", options.reward_parts) else []
        self._weights = checked_weights(options.reward, options.shaping, rules, self.parts)
        self.strict = flag("strict", options.strict)
        self.renderer = Renderer(options.render_mode)
        self._autoreset, self._threads = autoreset, threads
        self._restarts_at_once = autoreset == AutoresetMode.SAME_STEP  # an enum is slow to compare
        self._seat: int | str = BOTH
        self.seats: Seats = np.full(count, BOTH, np.int8)
        self.opponents = Opponents(self.games, self.observer, self.fractions, self.strict)
        self._most_rounds = 0 if options.replays is None else rules.max_rounds  # of the move log

        self.starts = Starts(self.games, rules, self._given)
        self.starts.pool = pool = self.checked_starts(options.start)
        shows_terrain = self.observer.kind.shows_terrain and not self.observer.encoder
        whole = "planes" if shows_terrain or holds_terrain(pool or self.games) else "board"
        self.state_observer = observer(whole, rules.size, self.actions)
        if isinstance(options, VersusOptions):
            self._seat = one_of("seat", options.seat, (0, 1, "random"))
            self.opponents.change(options.opponent, pool)
        self._recorder = None if options.replays is None else Recorder(options.replays, self.games)
        self._is_watched = bool(self._recorder) or self.renderer.mode == "human"
        self._potentials = np.zeros((count, len(self._weights)))
        self.last_rewards = np.zeros((len(self._weights), 2))  # of `step_one`, by kind and player
        self._finished = np.zeros(count, np.bool_)  # and not yet restarted
        self._steps, self.truncated = np.zeros(count, np.int32), np.zeros(count, np.bool_)
        self.has_started = False
        self.is_ready = False  # stays False if a step or reset raises half-way

    def reset(self, seed: Any, options: Any = None, env_ids: EnvIds | None = None) -> None:
        """Start new episodes. An env without a seed goes on to the next of its own games."""
        env_ids, count = self.env_ids if env_ids is None else env_ids, len(self.env_ids)
        if len(env_ids) < count:
            self.ready()
        if not self.has_started:
            headers_of(self.games)["seed"] = consecutive_seeds(None, count)
        given = zip(seed_list(seed, count), next_seeds(self.games, self.env_ids), strict=True)
        seeds = np.array([own if new is None else new & MAX_SEED for new, own in given], np.uint64)
        starts = self.starts_of_reset(options)
        is_first = count == 1 and not (self.has_started or self.observer.encoder)
        with compiling_aside(self.observer.compile_one) if is_first else nullcontext():
            self._start(env_ids, seeds[env_ids], starts)
        self._finished[env_ids] = False

    def to_reset(self, options: Any) -> EnvIds:
        """The envs that the option `reset_mask` of a reset names, by default all."""
        if (given := (options or {}).get("reset_mask")) is None:
            return self.env_ids
        if (mask := np.asarray(given)).shape != self.env_ids.shape or mask.dtype != np.bool_:
            raise InputError(f"reset_mask must be a boolean array of shape {self.env_ids.shape}")
        return np.flatnonzero(mask)

    def starts_of_reset(self, options: Any) -> GameBatch | None:
        refuse_env_options(options or {}, self.reset_options)
        return self.checked_starts((options or {}).get("start"))

    def set_next_start(self, env_ids: ArrayLike, levels: Any) -> None:
        ids = self.starts.checked_ids(env_ids)
        if isinstance(levels, list | tuple) and any(isinstance(each, Games) for each in levels):
            levels = GameBatch.of(levels)
        if not isinstance(levels, Games):
            self.starts.choose(ids, *self.starts.from_pool(levels, len(ids)))
        elif isinstance(levels, GameBatch) and len(levels) != len(ids):
            raise InputError(f"expected a level for each of {len(ids)} envs, not {len(levels)}")
        elif ids and (own := self.checked_starts(levels)):
            self.starts.choose(ids, own._states, [NO_INDEX] * len(ids))

    def checked_starts(self, start: Any) -> GameBatch | None:
        """Check the positions, and prepare for any fog that they bring."""
        if not (starts := checked_starts(start, self.rules, self._given)):
            return None
        self.observer.refuse_terrain(starts)
        self.opponents.refuse_unfit(starts)
        if (
            self._most_rounds
            and (rounds := headers_of(starts)["max_rounds"].max()) > self._most_rounds
        ):
            raise InputError(f"to record starts of {rounds} rounds, make the env with max_rounds=")
        if starts._rules.fog and not self.games._rules.fog and headers_of(starts)["fog"].any():
            if self._weights[:, UNITS].any():
                raise InputError(
                    "the starts have fog, under which neither reward nor reward_parts has the part "
                    "'units': make the env with fog="
                )
            self.games._rules = dataclasses.replace(self.rules, fog=start._rules.fog)
            self.games._states = with_room(self.games._states, self.games._rules)
            for cached in ("_stepper", "_step_one"):
                vars(self).pop(cached, None)
            if held := vars(self).get("live_game"):
                held._states = self.games._states
            self._live_games._states, self._live_games._rules = (
                self.games._states,
                self.games._rules,
            )
            self.opponents.follow_rules()
        return starts

    def first_step(self, env_ids: EnvIds) -> Step:
        """The `Step` at the start of these envs' episodes, before the caller has moved."""
        players, count = self.players()[env_ids], len(env_ids)
        if len(self.games) == count == 1:  # so that a single env compiles only one observation
            observations, masks = (
                each[None] for each in self.observer.one(self.games, players.item())
            )
        else:
            observations, masks = self.observer.many(self.games, env_ids, players)
        rewards, flags = np.zeros((count, len(self._weights), 2)), np.zeros((2, count), np.bool_)
        return Step(
            observations, masks, players, rewards, flags[0], flags[1], self.games.winner[env_ids]
        )

    def step(self, actions: ArrayLike) -> tuple[Step, Restart | None]:
        """Step every env. For an env that restarts, the observation and mask are the new game's."""
        self.ready()
        checked = whole_numbers("action", actions, self._action_shape, 0, self.actions - 1)
        at_once = self._restarts_at_once
        if len(restarting := _NO_IDS if at_once else self._finished.nonzero()[0]):
            if self._autoreset == AutoresetMode.DISABLED:
                raise ResetNeeded(f"the game in env {restarting[0]} is over: use reset_mask")
            checked[restarting] = HOLD
        if self.strict:
            self._refuse_masked(checked)
        self.is_ready = False
        if self._seat == BOTH:
            step = self._stepper.step(checked)
        else:
            step = self._stepper.step(illegal=self._play(checked))
        if encoder := self.observer.encoder:
            step = Step(encode(encoder, self.games, self.env_ids, step.players), *step[1:])
        self._settle()
        ended = (
            step.terminated | self._truncate(step, restarting)
            if self.max_steps
            else step.terminated
        )
        if at_once:
            restarting = ended.nonzero()[0]
        else:
            step.terminated[restarting] = ended[restarting] = False
            self._finished = ended.copy()
        return step, self._restart(restarting, step) if len(restarting) else None

    def step_one(self, action: Any) -> OneStep:
        """`step` for a single env, on scalars and not arrays. It neither restarts nor observes."""
        if type(action) is not int or not 0 <= action < self.actions or not self.is_ready:
            self.ready()
            action = whole_number("action", action, 0, self.actions - 1)
        if self.strict:
            self._refuse_masked(np.array([action]))
        result = self._step_one(action)
        if result[-1]:
            self.is_ready = False
            self.opponents.play_turns()
            result, self.is_ready = result[:1] + self._step_one(NO_ACTION)[1:], True
        if self._is_watched:
            self._settle()
        return result

    def step_round(self, orders: NDArray[np.int64]) -> Flags:
        """Play a round of checked orders. Return, by player, whether a masked order was played."""
        self.ready()
        illegal, self._between_rounds = play_round(self.games, orders, self.fractions)
        self._step_one(NO_ACTION)
        self._settle()
        return illegal

    def before_any_turn(self) -> GameBatch:
        """A copy of the game that hides which cell acts first, as orders must not depend on it."""
        if between := self.ready()._between_rounds:
            return between
        reopen((games := self.games.copy())._states, self._is_whole_round)
        return games

    def players(self) -> Seats:
        """The observing player in each game: the caller's seat, or else the mover."""
        return (headers_of(self.games)["player"] if self._seat == BOTH else self.seats).copy()

    def states(self, games: GameBatch | None = None, player: int | None = None) -> Observations:
        """Whole boards without fog. By default, the games in play, in the caller's frame."""
        games = (games or self.ready().games).copy()
        if not self.state_observer.kind.shows_terrain and holds_terrain(games):
            raise InputError("state() cannot show terrain, as the env was made without any")
        headers_of(games)["fog"] = 0
        players = self.players() if player is None else np.full(len(games), player, np.int8)
        return self.state_observer.many(games, self.env_ids, players)[0]

    def live_games(self) -> GameBatch:
        return self.ready()._live_games

    def close(self) -> None:
        self.renderer.close()
        if self._recorder:
            self._recorder.save(self.env_ids)

    def ready(self) -> Self:
        if not self.is_ready:
            why = "the last step or reset failed" if self.has_started else "no game has started"
            raise ResetNeeded(f"{why}: call reset()")
        return self

    def _refuse_masked(self, actions: Actions) -> None:
        refuse_masked(self.games, self.env_ids, actions, self.fractions)

    def _play(self, actions: Actions) -> Flags:
        """Play the caller's actions and the opponents' replies. Return which were masked."""
        illegal = play_actions(self.games, self.env_ids, actions, self.fractions)
        self.opponents.play_turns()
        return illegal

    def _truncate(self, step: Step, restarting: EnvIds) -> Flags:
        """Count a step, and return the truncated envs. A step that only restarts does not count."""
        self._steps += 1
        self.truncated = self._steps >= self.max_steps
        self.truncated[restarting], step.rewards[restarting] = False, 0.0
        if self._recorder:
            self._recorder.save(np.flatnonzero(self.truncated))
        return self.truncated

    def _restart(self, env_ids: EnvIds, step: Step) -> Restart:
        finished = (
            self.games[env_ids],
            self.opponents.indices[env_ids],
            self.starts.indices[env_ids],
        )
        last = Step._make([each[env_ids] for each in step])
        self._start(env_ids, next_seeds(self.games, env_ids), None)
        first = self.first_step(env_ids)
        step.observations[env_ids], step.masks[env_ids] = first.observations, first.masks
        return Restart(env_ids, *finished, last, first)

    def _start(self, env_ids: EnvIds, seeds: Seeds, given: GameBatch | None) -> None:
        self.is_ready = False
        if self._recorder:
            self._recorder.save(env_ids)
        if kept := vars(self).pop("live_game", None):  # a held `env.game` keeps the old game
            kept._states, kept._log = kept._states.copy(), NO_LOG
        self._is_whole_round = not self.starts.begin(env_ids, seeds, given)
        open_episodes(self.games._states, env_ids, self._weights, self._potentials)
        self.has_started, self._steps[env_ids], self._between_rounds = True, 0, None
        if self._seat != BOTH:
            is_drawn = self._seat == "random"
            self.seats[env_ids] = derive_seeds(seeds, SEAT) % 2 if is_drawn else self._seat
            self.opponents.take_seats(env_ids, seeds, 1 - self.seats[env_ids])
        if self._recorder:
            self._recorder.begin(env_ids, self.seats, self.opponents.names)
        self.opponents.play_turns()
        self._settle()

    def _settle(self) -> None:
        """Finish a start or a step: save finished replays, update the window, and mark as ready."""
        if self._is_watched:
            self.is_ready = False
            if self._recorder:
                self._recorder.save(np.flatnonzero(self.games.over))
            self.renderer.show(self.games)
        self.is_ready = True

    @cached_property
    def live_game(self) -> Game:
        """The game in play. Only for an env that holds one game."""
        game = Game._holding(self.games._states, rules_at(self.games, 0))
        game._log = self.games._log
        return game

    @cached_property
    def _live_games(self) -> GameBatch:
        live = GameBatch._holding(self.games._states, self.games._rules)
        live._is_live = True
        return live

    def _episodes(self) -> Episodes:
        states, log = self.games._states, self.games._log
        return Episodes(states, log, self.fractions, self._weights, self._potentials, self.seats)

    @cached_property
    def _stepper(self) -> Stepper:
        return Stepper(self._episodes(), self.observer, self._threads)

    @cached_property
    def _step_one(self) -> Callable[[int], OneStep]:
        return bound(step_one_game, (self._episodes(), self.last_rewards), 0)
