"""The one loop that plays pairings. Its games are chosen in advance, and all are finished."""

import dataclasses
import itertools
import math
import re
import secrets
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from typing import Any

from gridwar_env.agents.agent import Agent
from gridwar_env.checks import InputError
from gridwar_env.evaluation.pairing import Fixture, Match, Pairing
from gridwar_env.evaluation.records.archive import Archive, open_archive
from gridwar_env.evaluation.records.record import GameRecord, Key
from gridwar_env.evaluation.referee import Job, Runner, play_in_worker
from gridwar_env.evaluation.setup import OnProgress, Setup
from gridwar_env.game.move_log import most_logged_games
from gridwar_env.game.streams import MATCH, hashed_seeds
from gridwar_env.identity import modification
from gridwar_env.parallel.processes import holding_ctrl_c
from gridwar_env.parallel.workers import Processes
from gridwar_env.replays.recorder import ReplayFolder, outcome_for

# Job sizes, in cells over all games. A slow agent's jobs are small, so that a stop loses little.
FAST_JOB_CELLS = 2**14
SLOW_JOB_CELLS = 2**8
USERS_JOB_CELLS = 2**16  # a call of a user's network costs much the same for few games as for many
SECRET_SEEDS = 2**63  # a drawn seed is at least this


class Schedule(ExitStack):
    """A context manager for one command. It reuses stored games, and stores the new ones."""

    def __init__(
        self,
        records: Mapping[Setup, Path | None],
        agents: Iterable[Agent],
        progress: OnProgress | None = None,
        replays: ReplayFolder | None = None,
    ) -> None:
        """`records` has a place for each set of rules. `agents` are all that may play."""
        super().__init__()
        setup, agents = next(iter(records)), list(agents)
        if setup.resume and not all(records.values()):
            raise InputError("resume needs out, the folder of the stopped command")
        with ExitStack() as opened:  # if one cannot be opened, the others are closed
            self.archives = {
                each.identity: opened.enter_context(open_archive(path, each.identity))
                for each, path in records.items()
            }
            self.enter_context(opened.pop_all())
        self._progress, self._replays, self.modified = progress, replays, modification()
        self.new_games = self._total = 0

        self._unknown = unknown = {agent.version for agent in agents if not agent.is_known}
        last, last_seed = _last_command(self.archives.values(), unknown)
        self._number = max(last, 1) if setup.resume else last + 1
        self._start_workers = cache(lambda: self.enter_context(closing(_workers(setup, unknown))))

        self.seed = last_seed if setup.resume and setup.seed is None else setup.seed
        has_secret = any(agent.needs_secret_seed for agent in agents)
        if self.seed is None and has_secret:
            self.seed = SECRET_SEEDS + secrets.randbelow(SECRET_SEEDS)
        self._secret = self.seed if has_secret else None
        # A drawn seed is only for those who need it. The others keep their stored and test games.
        self.has_one_seed = self.seed is not None and not (has_secret and self.seed >= SECRET_SEEDS)

    def play(self, pairings: Iterable[Pairing], seeds: int = 0, stream: int = MATCH) -> list[Match]:
        """Play or look up each pairing's first `seeds` seeds, by default all, from both seats."""
        wanted, jobs = [], []
        seats: dict[tuple[Archive, Key], int] = {}  # the first agent's seat in each new game
        for pairing in map(self._settled, pairings):
            archive, missing = self.archives[pairing.setup.identity], []
            own = hashed_seeds(pairing.seed, stream, seeds or pairing.setup.games // 2)
            for fixture, key in (keys := pairing.keys(own.tolist())).items():
                # An agent against itself has the same game from both seats.
                if key not in archive.games and (archive, key) not in seats:
                    seats[archive, key] = fixture[1]
                    missing.append(fixture)
            wanted.append((pairing, archive, list(keys.values())))
            jobs += _jobs(pairing, missing)
        self._total += len(seats)
        if jobs:
            for archive in self.archives.values():
                archive.mark(set(map(self._number_of, self._unknown)), self._secret)
            self._run(jobs, seats)
        return [Match(pairing, archive.pairs(keys)) for pairing, archive, keys in wanted]

    def numbered(self, agent: Agent) -> Agent:
        """If its version cannot cover its play, an agent counts as a new one in each command."""
        return dataclasses.replace(agent, version=self._number_of(agent.version))

    def _number_of(self, version: str) -> str:
        is_numbered = version in self._unknown and self._number > 1
        return f"{version}#{self._number}" if is_numbered else version

    def _settled(self, pairing: Pairing) -> Pairing:
        is_given = self.has_one_seed or pairing.needs_secret_seed
        seed = self.seed if is_given and self.seed is not None else pairing.setup.public_seed
        agents = self.numbered(pairing.agents[0]), self.numbered(pairing.agents[1])
        return Pairing(agents, pairing.setup, seed, self.modified, self._replays is not None)

    def _run(self, jobs: list[Job], seats: dict[tuple[Archive, Key], int]) -> None:
        results: Any = self.enter_context(closing(self._start_workers().run(iter(jobs))))
        # A list is empty if no game ended within a short wait.
        for played in itertools.chain([list[GameRecord]()], results):
            if played:
                self._keep(played, seats)
            if self._progress:
                self._progress(self.new_games, self._total)

    def _keep(self, played: list[GameRecord], seats: dict[tuple[Archive, Key], int]) -> None:
        """Save each game's replay and record together, so that a resume repeats neither."""
        archive = self.archives[played[0].rules]
        for games in [[game] for game in played] if self._replays else [played]:
            with holding_ctrl_c():
                if self._replays and (game := games[0]).recording:
                    outcome = outcome_for(seats[archive, game.key], game.winner)
                    self._replays.add(game.recording, outcome)
                    games = [dataclasses.replace(game, recording=None)]
                archive.add(games)
                self.new_games += len(games)


def _last_command(archives: Iterable[Archive], versions: set[str]) -> tuple[int, int | None]:
    """The number and the secret seed of the last command that played any of these versions."""
    commands: dict[int, int | None] = {0: None}
    for archive in archives if versions else ():
        for stored, seed in archive.commands():
            numbered = re.fullmatch(r"(.*)#([0-9]{1,9})", stored)
            version, number = (numbered[1], int(numbered[2])) if numbered else (stored, 1)
            if version in versions and commands.get(number) is None:
                commands[number] = seed
    return max(commands), commands[max(commands)]


def _jobs(pairing: Pairing, fixtures: list[Fixture]) -> list[Job]:
    cells = SLOW_JOB_CELLS if any(agent.is_slow for agent in pairing.agents) else FAST_JOB_CELLS
    if pairing.may_fail:
        cells = USERS_JOB_CELLS if pairing.is_batched else SLOW_JOB_CELLS
    most = cells // pairing.setup.rules.area
    if pairing.recorded:
        most = min(most, most_logged_games(pairing.setup.rules))
    step = max(1, min(most, math.ceil(len(fixtures) / pairing.setup.workers)))
    return [Job(pairing, fixtures[first : first + step]) for first in range(0, len(fixtures), step)]


def _workers(setup: Setup, unknown: set[str]) -> Any:
    if setup.ray:
        from gridwar_env.parallel.cluster import Cluster

        return Cluster(setup.ray, setup.workers, play_in_worker, new_workers=bool(unknown))
    return Processes(setup.workers, play_in_worker) if setup.workers > 1 else Runner()
