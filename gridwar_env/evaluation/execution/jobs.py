"""A job: some games of one pairing, which one process plays as a batch."""

import dataclasses
import time
from dataclasses import dataclass

import numpy as np

from gridwar_env.agents.players import ObjectPlayer
from gridwar_env.agents.protocol import BatchAgent, BatchPlayer, agent_seeds
from gridwar_env.agents.user_class import AgentError
from gridwar_env.evaluation.entrants import Entrant
from gridwar_env.evaluation.execution.subprocess_agent import SubprocessAgent
from gridwar_env.evaluation.execution.timeout import TimedAgent, TimedObject
from gridwar_env.evaluation.records.record import GameRecord, Key
from gridwar_env.game.games import Batch
from gridwar_env.game.move_log import new_move_log
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import NOBODY
from gridwar_env.replays.recorder import recording_of

MAX_CAUSE = 500  # characters

Fixture = tuple[int, int]  # a game's seed, and the first entrant's seat


@dataclass(frozen=True)
class Pairing:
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


@dataclass(frozen=True)
class Job:
    pairing: Pairing
    fixtures: list[Fixture]


class Runner:
    """Plays one process's jobs. It keeps users' classes loaded from one to the next."""

    def __init__(self) -> None:
        self._subprocesses: dict[tuple[int, str, float], SubprocessAgent] = {}
        self._warm: set[str] = set()

    def play(self, job: Job) -> list[GameRecord]:
        pairing = job.pairing
        if pairing.has_users_agent:  # it is one object, so it plays one game at a time
            return [game for one in job.fixtures for game in self._play_batch(pairing, [one])]
        return self._play_batch(pairing, job.fixtures)

    def close(self) -> None:
        while self._subprocesses:
            self._subprocesses.popitem()[1].close()

    def _agents(self, pairing: Pairing) -> list[BatchAgent | TimedAgent]:
        agents: list[BatchAgent | TimedAgent] = []
        timeout, seated = pairing.move_timeout, {}
        for side, entrant in enumerate(pairing.entrants):
            if isinstance(entrant.agent, BatchAgent):
                self._warm_up(entrant.version, entrant.agent, pairing.rules)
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
        for subprocesses in seated.values():
            subprocesses.start()
        return agents

    def _warm_up(self, version: str, agent: BatchAgent, rules: Rules) -> None:
        """Have it make a move, so that compiling it is not timed."""
        if version not in self._warm:
            batch = Batch(1, rules)
            batch.start(batch.env_ids, np.zeros(1, np.uint64))
            agent.player(batch).play_turns(batch.games["player"].copy())
            self._warm.add(version)

    def _play_batch(self, pairing: Pairing, fixtures: list[Fixture]) -> list[GameRecord]:
        agents = self._agents(pairing)
        batch = Batch(len(fixtures), pairing.rules)
        if pairing.recorded:
            batch.move_log = new_move_log(len(batch), batch.rules)
        seeds = np.array([seed for seed, _ in fixtures], np.uint64)
        first_seats = np.array([seat for _, seat in fixtures], np.int8)
        seats = (first_seats, 1 - first_seats)
        batch.start(batch.env_ids, seeds)
        players = [_seat(agent, batch) for agent in agents]
        seconds, forfeit = [0.0, 0.0], None
        try:
            for side, player in enumerate(players):
                player.reset(batch.env_ids, agent_seeds(seeds, seats[side]))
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
            made = batch.games["moves"][batch.env_ids, seats[side]].sum()
            milliseconds.append(float(f"{1000 * spent / max(made, 1):.3g}"))
        records = _records(pairing, fixtures, batch, milliseconds, forfeit)
        if not pairing.recorded:
            return records
        note = f"A forfeit: {forfeit[1]}" if forfeit else ""
        return [
            dataclasses.replace(game, recording=recording_of(batch, env_id, game.names, note))
            for env_id, game in enumerate(records)
        ]


def _seat(agent: BatchAgent | TimedAgent, batch: Batch) -> BatchPlayer:
    if isinstance(agent, BatchAgent):
        return agent.player(batch)
    agent.seconds = 0.0
    return ObjectPlayer(agent.name, [agent], batch)


def _records(
    pairing: Pairing,
    fixtures: list[Fixture],
    batch: Batch,
    milliseconds: list[float],
    forfeit: tuple[int, str] | None,
) -> list[GameRecord]:
    records, batched = [], not pairing.has_users_agent
    fields = (batch.games[name].tolist() for name in ("winner", "owned", "round_number", "moves"))
    for (seed, seat), winner, owned, rounds, moves in zip(fixtures, *fields, strict=True):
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
