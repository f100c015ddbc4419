"""Pin the digest of the source that decides games, if it still plays the released games.

Run it as `python -m tests.pin_game`, after an edit that is meant to change no game.
"""

import sys

import gridwar_env as gw
from gridwar_env import identity
from gridwar_env.agents.load import load
from gridwar_env.evaluation.benchmark import BASELINES
from gridwar_env.evaluation.pairing import Pairing
from gridwar_env.evaluation.records.archive import PUBLISHED, RECORDS, read_records
from gridwar_env.evaluation.roster import read_roster
from gridwar_env.evaluation.schedule import Schedule
from gridwar_env.evaluation.setup import Setup
from gridwar_env.evaluation.stats.benchmark import read_rows
from tests.playthroughs import GAMES, path_of, playthrough


def differences():
    for name in GAMES:
        if playthrough(name) != path_of(name).read_text():
            yield f"the playthrough {name}"

    def course(game):
        return game.winner, game.rounds, game.moves

    stored = {(g.versions, g.seed): course(g) for g in read_records(PUBLISHED / RECORDS)[0]}
    agents = [load(line.spec) for line in read_roster(PUBLISHED / "roster.txt")]
    pairings = [
        Pairing((agent, load(other)), Setup(games=4 if agent.is_slow else 200))
        for agent in agents
        for other in ("greedy", "front_goal")
        if agent.name != other
    ]
    with Schedule({Setup(): None}, agents) as schedule:
        for match in schedule.play(pairings):
            if any(course(g) != stored[g.versions, g.seed] for g, _ in match.seated(0)):
                yield " against ".join(agent.name for agent in match.pairing.agents)

    published = read_rows(BASELINES)["front_goal"]  # on terrain, under fog and under other rules
    for task, found in gw.benchmark("front_goal", list(published)).rows[0].tasks.items():
        if found.scores != published[task].scores:
            yield f"the baseline front_goal on {task}"


if __name__ == "__main__":
    identity._first_seen = lambda: (None, 2**63)  # so that the published results open
    if found := list(differences()):
        sys.exit(
            f"The source plays another game, and is not pinned. These differ: {'; '.join(found)}"
        )
    identity.PIN.write_text(identity.source_digest() + "\n")
