"""A job: some games of one pairing, which one process plays as a batch."""

import dataclasses
import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridwar_env.agents.players import ObjectPlayer
from gridwar_env.agents.protocol import BatchAgent, BatchPlayer, agent_seeds
from gridwar_env.agents.user_class import AgentError
from gridwar_env.evaluation.entrants import Entrant
from gridwar_env.evaluation.execution.subprocess_agent import SubprocessAgent
from gridwar_env.evaluation.execution.timeout import TimedAgent, TimedObject
from gridwar_env.evaluation.records.record import GameRecord, Key
from gridwar_env.game.games import headers_of, log_moves
from gridwar_env.game.move_log import NO_LOG
from gridwar_env.game.rules import Rules
from gridwar_env.game.starts import blank_states, start
from gridwar_env.game.state import NOBODY
from gridwar_env.replays.recorder import recording_of
from gridwar_env.sim.game_batch import GameBatch

MAX_CAUSE = 500  # characters
_RESULT = ("winner", "owned", "round_number", "moves")

Fixture = tuple[int, int]  # a game's seed, and the first entrant's seat


class Pairing(NamedTuple):
    entrants: tuple[Entrant, Entrant]
    rules: Rules
    move_timeout: float
    recorded: bool = False

    @property
    def has_users_agent(self) -> bool:
        return any(entrant.is_users for entrant in self.entrants)

    def key(self, seed: int, seat: int) -> Key:
        versions = self.entrants[seat].version, self.entrants[1 - seat].version
        return self.rules, self.move_timeout if self.has_users_agent else None, versions, seed


class Job(NamedTuple):
    pairing: Pairing
    fixtures: list[Fixture]


class Runner:
    """Plays one process's jobs. It keeps users' classes loaded from one to the next."""

    def __init__(self) -> None:
        self._subprocesses: dict[tuple[int, str, float], SubprocessAgent] = {}
        self._warm: set[str] = set()

    def run(self, jobs: Iterator[Job]) -> Iterator[list[GameRecord]]:
        return map(self.play, jobs)

    def play(self, job: Job) -> list[GameRecord]:
        pairing = job.pairing
        if pairing.has_users_agent:  # it is one object, so it plays one game at a time
            return [each for one in job.fixtures for each in self._play_batch(pairing, [one])]
        return self._play_batch(pairing, job.fixtures)

    def close(self) -> None:
        while self._subprocesses:
            self._subprocesses.popitem()[1].close()

    def _agents(self, pairing: Pairing) -> list[BatchAgent | TimedAgent]:
        agents: list[BatchAgent | TimedAgent] = []
        timeout, seated = pairing.move_timeout, {}
        for side, entrant in enumerate(pairing.entrants):
            if isinstance(entrant.agent, BatchAgent):
                if entrant.version not in self._warm:  # so that compiling it is not timed
                    GameBatch(1, 0, **pairing.rules.rule_options()).play_out(entrant.agent, moves=1)
                    self._warm.add(entrant.version)
                agents.append(entrant.agent)
            elif isinstance(entrant.agent, str):
                key = (side, f"{entrant.name} {entrant.version}", timeout)
                fresh = SubprocessAgent(entrant.name, timeout, entrant.agent, entrant.source)
                seated[key] = self._subprocesses.pop(key, fresh)
                agents.append(seated[key])
            else:
                agents.append(TimedObject(entrant.name, timeout, entrant.agent))
        if seated:
            self.close()
            self._subprocesses = seated
        for subprocess in seated.values():
            subprocess.start()
        return agents

    def _play_batch(self, pairing: Pairing, fixtures: list[Fixture]) -> list[GameRecord]:
        agents = self._agents(pairing)
        seeds = np.array([seed for seed, _ in fixtures], np.uint64)
        first_seats = np.array([seat for _, seat in fixtures], np.int8)
        seats, env_ids = (first_seats, 1 - first_seats), np.arange(len(fixtures))
        games = GameBatch._holding(blank_states(len(seeds), pairing.rules), pairing.rules)
        start(games, env_ids, seeds)
        starts, log = (games.copy(), log_moves(games)) if pairing.recorded else (games, NO_LOG)
        players = [_seat(agent, games) for agent in agents]
        seconds, forfeit = [0.0, 0.0], None
        try:
            for side, player in enumerate(players):
                player.reset(env_ids, agent_seeds(seeds, seats[side]))
            moves = 1
            while moves:
                moves = 0
                for side, player in enumerate(players):
                    began = time.perf_counter()
                    moves += player.play_turns(seats[side])
                    seconds[side] += time.perf_counter() - began
        except AgentError as error:
            forfeit = int(seats[side][0]), str(error)[:MAX_CAUSE]

        milliseconds = []
        for side, agent in enumerate(agents):
            spent = agent.seconds if isinstance(agent, TimedAgent) else seconds[side]
            made = headers_of(games)["moves"][env_ids, seats[side]].sum()
            milliseconds.append(float(f"{1000 * spent / max(made, 1):.3g}"))
        records = _records(pairing, fixtures, games, milliseconds, forfeit)
        if not pairing.recorded:
            return records
        note = f"A forfeit: {forfeit[1]}" if forfeit else ""
        return [
            dataclasses.replace(record, recording=recording_of(*played, record.names, note))
            for record, played in zip(records, zip(starts, log, games, strict=True), strict=True)
        ]


def _seat(agent: BatchAgent | TimedAgent, games: GameBatch) -> BatchPlayer:
    if isinstance(agent, BatchAgent):
        return agent.player(games)
    agent.seconds = 0.0
    return ObjectPlayer(agent.name, [agent], games)


def _records(
    pairing: Pairing,
    fixtures: list[Fixture],
    games: GameBatch,
    milliseconds: list[float],
    forfeit: tuple[int, str] | None,
) -> list[GameRecord]:
    records, batched = [], not pairing.has_users_agent
    results = zip(*(headers_of(games)[name].tolist() for name in _RESULT), strict=True)
    for (seed, seat), (winner, owned, rounds, moves) in zip(fixtures, results, strict=True):
        if forfeit:
            winner, ending = 1 - forfeit[0], "forfeit"
        elif winner == NOBODY:
            winner, ending = None, "round_limit"
        else:
            ending = "tiebreak" if min(owned) else "conquest"
        rules, timeout, versions, _ = pairing.key(seed, seat)
        names = pairing.entrants[seat].name, pairing.entrants[1 - seat].name
        cause, times = forfeit[1] if forfeit else None, (milliseconds[seat], milliseconds[1 - seat])
        result = (winner, ending, cause, rounds, tuple(moves), times, batched)
        records.append(GameRecord(rules, timeout, names, versions, seed, *result))
    return records
