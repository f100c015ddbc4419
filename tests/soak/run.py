"""Plays on mixed sizes, options and agents, with the invariants checked: `make soak`."""

import itertools
import random
import time
from collections import Counter

import numpy as np
import tyro

import gridwar_env as gw
from gridwar_env.agents.load import load
from gridwar_env.agents.registry import BUILT_INS
from gridwar_env.game.maps.choice import SHIPPED
from gridwar_env.game.rules import Rules
from gridwar_env.game.starts import next_seeds, start
from tests.soak.invariants import Inspector

SIZES = (2, 3, 4, 5, 6, 7, 8, 8, 8, 9, 11, 12, 16, 17, 33, 64, 100)
EVERY_MOVE_UP_TO = 17  # on a larger board, a check costs hundreds of moves
ROUNDS_A_BOUT = 40
SEARCHES = ("rollout", "expectimax", "planner")
RANGES = {
    "attacker_break": (0, 0.999),
    "defender_break": (0, 0.999),
    "defender_strength": (0.01, 10),
    "reinforcement": (0.01, 100),
}


def draw_rules(chance):
    start = chance.choice([None, None, None, "train", "test", chance.choice(SHIPPED)])
    size = chance.choice(SIZES)
    ranges = {name: ends for name, ends in RANGES.items() if chance.random() < 0.4}
    return ranges | {
        "size": None if start in SHIPPED else (chance.choice([size, chance.choice(SIZES)]), size),
        "terrain": 0 if start in SHIPPED else chance.choice([0, 0, 0.2, 0.5]),
        "map": start,
        "max_rounds": chance.choice([1, 3, 20, 100, 100, 1000]),
        "tiebreak": chance.choice([None, "territory"]),
        "fog": chance.choice([None, None, 1, 2, 5, "blind"]),
    }


def games_at_once(rules, activations):
    return max(1, activations // (ROUNDS_A_BOUT * rules.area))


def bout_of_agents(rules, names, seed, activations, tally):
    """On a large board, the games are checked after each agent's run of moves, now and then."""
    is_slow = any(name in SEARCHES for name in names)
    env_ids = np.arange(2 if is_slow else games_at_once(rules, activations))
    batch = gw.GameBatch(len(env_ids), **rules.rule_options())
    seeds = np.random.default_rng(seed).integers(2**63, size=len(batch), dtype=np.uint64)
    start(batch, env_ids, seeds)
    players, inspector = [load(name).player(batch) for name in names], Inspector(batch)
    for player in players:
        player.reset(env_ids, seeds)
    is_small, made = max(rules.shape) <= EVERY_MOVE_UP_TO, 0
    if is_slow or (rules.fog and not is_small):
        activations //= 500
    for turn in itertools.count():
        seats = ((env_ids + turn) % 2).astype(np.int8)
        moves = players[turn % 2].play_turns(seats, 1 if is_small else 100)
        made += moves
        if is_small or turn % max(rules.shape) == 0:
            inspector.check()
            tally["checks"] += moves if is_small else len(batch)
        if len(ended := np.flatnonzero(batch.over)):
            inspector.check()
            start(batch, ended, next_seeds(batch, ended))
            tally["games"] += len(ended)
        if made >= activations:
            tally["activations"] += made
            return


def bout_of_env(rules, chance, activations, tally):
    """Random actions, masked ones too."""
    checked = Rules(**rules)
    size, kinds = max(checked.shape), ["planes", "local-v1", "board", "local"]
    count, is_small = games_at_once(checked, activations), size <= EVERY_MOVE_UP_TO
    env = gw.BatchEnv(
        count,
        threads=chance.choice([1, 1, 2, 3]),
        observation=chance.choice(kinds[:2] if checked.has_terrain else kinds),
        reward=chance.choice(["outcome", "shaped"]),
        fractions=chance.choice([(1.0,), (0.5, 1.0), (1e-9, 0.3, 0.999999)]),
        **rules,
    )
    generator, space = np.random.default_rng(chance.getrandbits(63)), env.single_observation_space
    step = env.reset(seed=chance.getrandbits(63))
    inspector = Inspector(env._simulator.games)
    for _ in range(max(1, activations // (1 if is_small else size) // count)):
        actions = generator.integers(env.single_action_space.n, size=count)
        was_masked = step.action_mask[np.arange(count), actions] == 0
        step = env.step(actions)
        inspector.check()
        assert (step.illegal == was_masked).all()
        assert (step.rewards[:, 0] == -step.rewards[:, 1]).all()
        assert (step.observation.min(axis=0) >= space.low).all()
        assert (step.observation.max(axis=0) <= space.high).all()
        tally.update(activations=count, checks=count, games=len(step.final_observation))


def soak(activations, bout, seed=0, agents=BUILT_INS, fog=True):
    chance, tally = random.Random(seed), Counter()
    while tally["activations"] < activations:
        rules = draw_rules(chance) | ({} if fog else {"fog": None})
        if chance.random() < 0.3:
            bout_of_env(rules, chance, bout, tally)
        else:
            names = chance.choices(agents, k=2)
            bout_of_agents(Rules(**rules), names, chance.getrandbits(63), bout, tally)
        tally["bouts"] += 1
    return tally


def main(activations: int = 100_000_000, seed: int = 0):
    began, tally = time.monotonic(), soak(activations, 200_000, seed)
    counts = ", ".join(f"{count:,} {what}" for what, count in tally.most_common())
    print(f"No flaw in {counts}, in {(time.monotonic() - began) / 60:.0f} minutes.")


if __name__ == "__main__":
    tyro.cli(main)
