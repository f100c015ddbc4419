import itertools
import statistics

import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.agents.scripted import allocations
from gridwar_env.game.games import cells_of, headers_of
from tests.boards import drawn, moves_of, worth_lead
from tests.reference import STEPS

HOLD, UP, RIGHT, DOWN, LEFT = gw.Direction


def allocate(game, **options):
    """How many allocations are built, and the kit that holds the best."""
    workspace = allocations.BotOptions(**options).workspace(game.size)
    return allocations.find_best_allocations(
        headers_of(game)[0], cells_of(game)[0], workspace
    ), workspace


def gain_on_target(game, target, attacks):
    """Play the attacks in this order in the real engine, until the target falls."""
    owner, units, spare = game.owner, game.units, (0, game.size - 1)
    pending = np.zeros_like(owner)
    pending[spare] = 1  # keeps the round from ending
    for source, direction in attacks:
        step = gw.Game.from_position(owner, units, source, pending)
        step.move(direction)
        owner, units = step.owner, step.units
        if owner[target] == 0:
            bonus = allocations.MOVES_ON * game.pending[target]
            return worth_lead(step) - worth_lead(game) + bonus
    return worth_lead(step) - worth_lead(game)


def brute_force(game, stacks):
    def value(allocation):
        teams = {}
        for source, direction in zip(stacks, allocation, strict=True):
            if direction:
                teams.setdefault(beside(source, direction), []).append((source, direction))
        return sum(
            statistics.mean(
                gain_on_target(game, target, order)
                for order in itertools.permutations(team)
                if game.active not in [source for source, _ in order[1:]]
            )
            for target, team in teams.items()
        )

    def beside(cell, direction):
        return cell[0] + STEPS[direction][0], cell[1] + STEPS[direction][1]

    choices = [[0, *(way for way in STEPS if game.owner[beside(s, way)])] for s in stacks]
    return max(map(value, itertools.product(*choices)))


def test_two_stacks_take_a_cell_that_neither_can_take_alone():
    game = drawn(
        """
        x.  x.    x13* o99
        x.  [x9]  o10  o30
        x.  x.    o30  o.
        x.  x.    o.   o.
        """
    )
    assert moves_of("greedy", game) == {HOLD}
    allocator = gw.make_agent("allocator")
    for expected in (RIGHT, DOWN):
        assert allocator.act(game).direction == expected
        game.move(expected)
    assert game.owner[1, 2] == 0


@pytest.mark.parametrize("seed", range(12))
def test_the_best_allocation_equals_brute_force(seed):
    generator = np.random.default_rng(seed)
    stacks = [(2, 3), (1, 2), (2, 1), (3, 2), (3, 4)]
    owner, units = np.zeros((6, 6), int), np.zeros((6, 6))
    owner[[2, 3, 0], [2, 3, 5]] = 1
    units[[2, 3, 0], [2, 3, 5]] = generator.uniform(3, 7, 3)
    units[tuple(zip(*stacks, strict=True))] = generator.uniform(2, 7, 5)
    units[stacks[0]] = 1.05 * units[2, 2]  # so that the active stack has an attack to plan
    game = gw.Game.from_position(owner, units, stacks[0])
    built, workspace = allocate(game)
    assert built > 0
    assert workspace.best_gains[0] == pytest.approx(brute_force(game, stacks))
    assert workspace.best_gains.tolist() == sorted(workspace.best_gains, reverse=True)


def test_the_cap_bounds_the_allocations_and_keeps_those_with_most_attacks():
    owner = np.diag([0, 1, 1, 1, 0])
    game = gw.Game.from_position(owner, 5.0 - owner, active=(1, 2))
    (everything, whole), (capped, part) = allocate(game, cap=5000), allocate(game)
    assert (everything, capped) == (2**4 * 3**4, 1024)
    assert part.best_gains[0] == whole.best_gains[0]
    assert allocate(game, cap=1)[1].best_moves[0] != HOLD


def test_allocator_draws_among_equally_good_allocations():
    game = drawn("x.  o1  x. \n x.  [x5]  x. \n x.  o1  x.")
    assert moves_of("allocator", game) == {UP, DOWN}
    assert len(moves_of("allocator:keep=1", game)) == 1


def test_a_front_of_a_hundred_linked_stacks_is_cut_to_the_nearest():
    owner = np.triu(np.ones((100, 100), int), 1)
    game = gw.Game.from_position(owner, 5.0 - 2 * owner, active=(50, 50))
    assert allocate(game)[0] == 1024
    assert moves_of("allocator", game) <= {UP, RIGHT}


@pytest.mark.parametrize(("gap", "first_step"), [(0, UP), (2, DOWN)])
def test_sector_fills_a_gap_in_its_line(gap, first_step):
    owner, units, pending = np.zeros((3, 4, 4))
    owner[:, 3], units[:, 2:], units[gap, 2], units[1, 1] = 1, 6, 0, 4
    pending[gap, 1] = 1
    game = gw.Game.from_position(owner, units, (1, 1), pending)
    assert moves_of("greedy", game) == {RIGHT}
    assert moves_of("sector", game) == {first_step}
    game.move(first_step)
    assert moves_of("sector", game) == {RIGHT}


def test_sector_sends_reserves_to_headquarters_and_cut_off_stacks_back():
    owner = np.zeros((12, 12), int)
    owner[:, 9:] = 1
    reserve = gw.Game.from_position(owner, np.ones((12, 12)), active=(7, 1))
    assert moves_of("sector", reserve) == {UP, RIGHT}
    cut_off = drawn("x. o9 o9 o9 \n x. o9 x. [x2] \n x. o9 o9 o9 \n x. o9 o9 o9")
    assert moves_of("sector", cut_off) == {LEFT}
