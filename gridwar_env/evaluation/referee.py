"""Plays a job, some games of one pairing, in this process, and decides which are forfeits."""

import itertools
from collections.abc import Callable, Generator, Iterator
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from gridwar_env.agents.agent import Agent, Player, agent_seeds
from gridwar_env.agents.compiled import warming_up
from gridwar_env.agents.user_code import AgentError, TooSlowError
from gridwar_env.checks import InputError
from gridwar_env.evaluation.pairing import Fixture, Pairing
from gridwar_env.evaluation.records.record import GameRecord
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.games import headers_of, log_moves
from gridwar_env.game.starts import blank_states
from gridwar_env.game.state import NOBODY, EnvIds
from gridwar_env.identity import modification
from gridwar_env.parallel.stopwatch import Stopwatch
from gridwar_env.parallel.workers import TICK
from gridwar_env.replays.recorder import recording_of

MAX_CAUSE = 500  # characters
_PARTS = 8  # into which a batch is split when an agent fails in it
_KEPT_PLAYERS = 8  # in each process, as one may take long to load
_RESULT = ("winner", "owned", "round_number", "moves")

Played = Generator[list[GameRecord], None, None]


class Job(NamedTuple):
    pairing: Pairing
    fixtures: list[Fixture]


class Runner:
    """Plays one process's jobs, and keeps their players between jobs."""

    def __init__(self) -> None:
        self._players: dict[tuple[object, ...], Player] = {}  # the last used is last
        self._watch = Stopwatch()

    def run(self, jobs: Iterator[Job]) -> Played:
        """Play the jobs, and yield the records of the newly finished games every `TICK`."""
        for pairing, fixtures in jobs:
            if modification() != pairing.modified:
                raise InputError("a worker has another version of the game than this process")
            self._watch.limit = pairing.setup.move_timeout
            with self._watch.running(alarm=pairing.may_fail):
                for batch in [fixtures] if pairing.is_batched else [[one] for one in fixtures]:
                    yield from Referee(pairing, batch, self._seated, self._watch).play()

    def close(self) -> None:
        while self._players:
            self._players.popitem()[1].close()

    def _seated(self, agent: Agent, games: GameBatch, is_twin: bool) -> Player:
        if not agent.may_fail:
            (player := agent.player(games)).warm_up()
            return player
        if kept := self._players.pop(key := (agent.name, agent.version, is_twin), None):
            kept.sit(games)
        self._players[key] = kept or agent.player(games, self._watch)
        if len(self._players) > _KEPT_PLAYERS:
            self._players.pop(next(iter(self._players))).close()
        return self._players[key]


_workers_runner = cache(Runner)  # a worker gets one job at a time, and has nowhere else to keep it


def play_in_worker(job: Job) -> list[GameRecord]:
    return [game for games in _workers_runner().run(iter([job])) for game in games]


class Referee:
    """Plays one batch. A side, 0 or 1, is an agent, and its seat is `seats[side][env_id]`."""

    def __init__(
        self,
        pairing: Pairing,
        fixtures: list[Fixture],
        seated: Callable[[Agent, GameBatch, bool], Player],
        watch: Stopwatch,
    ) -> None:
        self._pairing, self._watch, self._ticked = pairing, watch, watch.seconds
        seeds, seats, numbers = zip(*fixtures, strict=True)
        self._seeds, self._numbers = np.array(seeds, np.uint64), np.array(numbers)
        self._seats = np.array([seats, np.subtract(1, seats)], np.int8)
        (first, second), rules = pairing.agents, pairing.setup.rules
        self._games = games = GameBatch._holding(blank_states(len(fixtures), rules), rules)
        is_twin, is_alone = first.version == second.version, pairing.setup.workers == 1
        with warming_up(second, rules) if is_alone and not is_twin else nullcontext():
            pairing.setup.begin(games, np.arange(len(games)), self._seeds, self._numbers)
            if pairing.recorded:
                self._starts, self._log = games.copy(), log_moves(games)
            own = seated(first, games, False)
        self._players = own, seated(second, games, is_twin)
        self._forfeits: dict[int, tuple[int, str]] = {}  # by env id: the side, and the cause
        # If a batch fails and no game fails alone, one of these games is forfeited.
        self._in_doubt: list[int] = []
        # `_undone` counts each side's moves in games that were restarted.
        self._seconds, self._undone = [0.0, 0.0], [0, 0]

    def play(self) -> Played:
        reported = np.zeros(len(self._games), np.bool_)
        for _ in itertools.chain(self._play(np.arange(len(reported))), [None]):
            settled = self._games.over
            settled[self._in_doubt], settled[list(self._forfeits)] = False, True
            ended = np.flatnonzero(settled & ~reported)
            reported[ended] = True
            yield list(self._records(ended))

    def _play(self, env_ids: EnvIds) -> Iterator[None]:
        """Play these games from start to end, and yield every `TICK`.

        A failure in a batch does not say which game caused it. So the unfinished games are
        restarted in ever smaller batches, and a game is forfeited just as if it were played alone.
        """
        if not (failure := (yield from self._attempt(env_ids))):
            return
        side, error = failure
        if len(env_ids) == 1:
            self._forfeit(env_ids[0], side, str(error))
            return
        unfinished = env_ids[~self._games.over[env_ids]]
        self._restart(unfinished)
        # A whole batch may fairly exceed the limit for one move. Any other failure costs a game.
        if must_explain := not isinstance(error, TooSlowError):
            self._in_doubt.append(unfinished[0])
        for part in np.array_split(unfinished, min(_PARTS, len(unfinished))):
            yield from self._play(part)
        if must_explain and self._in_doubt:
            self._restart(unfinished[:1])
            self._forfeit(unfinished[0], side, f"In a batch, but in no game alone: {error}")

    def _attempt(self, env_ids: EnvIds) -> Generator[None, None, tuple[int, AgentError] | None]:
        seats = np.full(self._seats.shape, NOBODY, np.int8)
        seats[:, env_ids] = self._seats[:, env_ids]
        sides = list(zip((0, 1), self._players, seats, strict=True))
        try:
            for side, player, own in sides:  # noqa: B007 (the failure's side)
                player.reset(env_ids, agent_seeds(self._seeds[env_ids], own[env_ids]))
            moves, now = 1, self._watch.seconds
            while moves:
                if now > self._ticked + TICK:
                    yield
                    now = self._ticked = self._watch.seconds
                moves = 0
                for side, player, own in sides:
                    moves += player.play_turns(own, player.moves_at_once)
                    before, now = now, self._watch.seconds
                    self._seconds[side] += now - before
        except AgentError as error:
            return side, error
        return None

    def _forfeit(self, env_id: int, side: int, cause: str) -> None:
        self._forfeits[int(env_id)] = side, cause[:MAX_CAUSE]
        self._in_doubt.clear()

    def _restart(self, env_ids: EnvIds) -> None:
        for side, seats in enumerate(self._seats):
            self._undone[side] += headers_of(self._games)["moves"][env_ids, seats[env_ids]].sum()
        self._pairing.setup.begin(
            self._games, env_ids, self._seeds[env_ids], self._numbers[env_ids]
        )

    def _ms_per_move(self, side: int) -> float:
        made = headers_of(self._games)["moves"]
        moves = self._undone[side] + made[np.arange(len(made)), self._seats[side]].sum()
        spent = self._players[side].seconds or self._seconds[side]
        return float(f"{1000 * spent / max(moves, 1):.3g}")

    def _records(self, env_ids: EnvIds) -> Iterator[GameRecord]:
        pairing, games = self._pairing, self._games
        sides = [(a.name, a.version, self._ms_per_move(n)) for n, a in enumerate(pairing.agents)]
        by_seat: Any = [*zip(*sides, strict=True)], [*zip(*sides[::-1], strict=True)]
        rules, timeout, batched = pairing.setup.identity, pairing.move_timeout, pairing.is_batched
        secret = pairing.seed if pairing.needs_secret_seed else None
        masked = np.stack([player.masked for player in self._players], axis=1)
        results = [headers_of(games)[name] for name in _RESULT]
        columns = *results, masked, self._seeds, self._seats[0]
        rows = zip(env_ids.tolist(), *(each[env_ids].tolist() for each in columns), strict=True)
        for env_id, winner, cells, rounds, moves, held, seed, seat in rows:
            (names, versions, times), cause, forfeit, recording = by_seat[seat], None, None, None
            if env_id in self._forfeits:
                side, cause = self._forfeits[env_id]
                winner, ending, forfeit = 1 - (seat ^ side), "forfeit", (seat ^ side, cause)
            elif winner == NOBODY:
                winner, ending = None, "round_limit"
            else:
                ending = "tiebreak" if min(cells) else "conquest"
            if pairing.recorded:
                course = self._starts[env_id], self._log[env_id], games[env_id]
                recording = recording_of(*course, names, versions, forfeit)
            yield GameRecord(
                *(rules, timeout, names, versions, seed, winner, ending, cause, rounds),
                moves=tuple(moves),
                ms_per_move=times,
                batched=batched,
                masked=(held[seat], held[1 - seat]),
                cells=tuple(cells),
                modified=pairing.modified,
                match_seed=secret,
                recording=recording,
            )
