"""Allocations: for each of a group of stacks, the neighbour that it attacks, or none.

The group is the active stack and the pending ones that share targets with it, directly or through
others. Stacks outside it cannot change what its attacks are worth.
"""

import math
from collections.abc import MutableSequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gridwar_env.bots.compiled import Options
from gridwar_env.bots.mind import Mind, draw
from gridwar_env.checks import whole_number
from gridwar_env.core.activation import count_retreats
from gridwar_env.core.combat import resolve_combat
from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.state import (
    DIRECTIONS,
    HOLD,
    Cells,
    Header,
    Records,
    enemy_of,
    neighbour,
    record_dtype,
)
from gridwar_env.core.streams import uniform
from gridwar_env.core.worth import capture_gain

MAX_STACKS = 12  # the nearest ones, on a long front
MAX_CAP = 2**20
MAX_KEEP = 1024
SIDES = len(DIRECTIONS)
MOVES_ON = 4.0  # the worth of capturing a pending cell, from which the stack moves again
SPREAD = 0.1  # an allocation worth this much less is drawn e times less often
NEGLIGIBLE = 1e-6


class Target(Protocol):
    """A team is a set of the target's attackers, with one bit for each."""

    gains: Annotated[MutableSequence[float], (np.float64, 2**SIDES)]  # expected, by team
    forces: Annotated[MutableSequence[float], (np.float64, SIDES)]  # by bit
    cell: Annotated[int, np.int64]
    attackers: Annotated[int, np.int64]
    led: Annotated[bool, np.bool_]  # bit 0 is the active stack, which is sure to go first
    team: Annotated[int, np.int64]  # in the allocation being built


class Stack(Protocol):
    """The three arrays list its attacks."""

    directions: Annotated[MutableSequence[int], (np.int64, SIDES)]
    targets: Annotated[MutableSequence[int], (np.int64, SIDES)]
    bits: Annotated[MutableSequence[int], (np.int64, SIDES)]
    attacks: Annotated[int, np.int64]
    cell: Annotated[int, np.int64]
    choice: Annotated[int, np.int64]  # in the allocation being built; `attacks` means none


class AllocationKit(NamedTuple):
    cap: int
    stacks: Records
    targets: Records
    order: NDArray[np.intp]  # of the stacks, the most constrained first
    best_gains: NDArray[np.float64]  # the best allocations so far, in falling order
    best_moves: NDArray[np.intp]  # and the active stack's move in each


@dataclass(frozen=True)
class AllocationOptions(Options):
    cap: int = 1024  # allocations to build
    keep: int = 4  # of them, to draw one from

    def __post_init__(self) -> None:
        whole_number("cap", self.cap, 1, MAX_CAP)
        whole_number("keep", self.keep, 1, MAX_KEEP)

    def kit(self, size: int) -> AllocationKit:
        return AllocationKit(
            self.cap,
            np.zeros(MAX_STACKS, record_dtype(Stack)),
            np.zeros(MAX_STACKS * SIDES, record_dtype(Target)),
            np.zeros(MAX_STACKS, np.intp),
            np.zeros(self.keep),
            np.zeros(self.keep, np.intp),
        )


@inlined
def _place_of(records: Records, count: int, cell: int) -> int:
    """Where a cell is among the first `count` records, or else `count`."""
    for place in range(count):
        if records[place].cell == cell:
            return place
    return count


@compiled
def _list_attacks(game: Header, cells: Cells, kit: AllocationKit) -> tuple[int, int]:
    """Gather the group outward from the active stack. Count its stacks and its targets."""
    kit.stacks[0].cell = game.active
    stacks, targets, done = 1, 0, 0
    while done < stacks:
        stack = kit.stacks[done]
        stack.attacks = 0
        for direction in DIRECTIONS:
            cell = neighbour(game, stack.cell, direction)
            if cells[cell].owner != enemy_of(game.player):
                continue
            place = _place_of(kit.targets, targets, cell)
            target = kit.targets[place]
            if place == targets:
                target.cell, target.attackers, target.team, target.led = cell, 0, 0, done == 0
                targets += 1
                for side in DIRECTIONS:
                    other = neighbour(game, cell, side)
                    ready = cells[other].pending and cells[other].units > 0
                    joins = ready and cells[other].owner == game.player and stacks < MAX_STACKS
                    if joins and _place_of(kit.stacks, stacks, other) == stacks:
                        kit.stacks[stacks].cell = other
                        stacks += 1
            stack.directions[stack.attacks], stack.targets[stack.attacks] = direction, place
            stack.bits[stack.attacks] = 1 << target.attackers
            stack.attacks += 1
            target.forces[target.attackers] = cells[stack.cell].units
            target.attackers += 1
        done += 1
    return stacks, targets


@compiled
def _value_teams(game: Header, cells: Cells, target: Target) -> None:
    """Each team's mean gain over the orders in which its attacks may come."""
    can_retreat = count_retreats(game, cells, target.cell) > 0
    prize = math.nan  # costly, and needed only if some team captures
    target.gains[0] = 0.0
    for team in range(1, 1 << target.attackers):
        first = int(target.led and team & 1 == 1)  # attacks whose place is fixed
        size = 0
        for bit in range(SIDES):
            size += team >> bit & 1
        orders = 1
        for factor in range(2, size - first + 1):
            orders *= factor
        total = 0.0
        for order in range(orders):
            waiting, code, defenders = team, order, cells[target.cell].units
            for left in range(size, 0, -1):
                choices = 1 if first and left == size else left
                bit = _nth_bit(waiting, code % choices)
                waiting, code = waiting ^ 1 << bit, code // choices
                fight = resolve_combat(target.forces[bit], defenders, can_retreat)
                total += (defenders - fight.defenders) - (target.forces[bit] - fight.attackers)
                defenders = fight.defenders
                if fight.captured:  # those that come later find it taken
                    if math.isnan(prize):
                        prize = capture_gain(game, cells, target.cell)
                        prize += MOVES_ON * cells[target.cell].pending
                    total += prize
                    break
        target.gains[team] = total / orders


@inlined
def _nth_bit(bits: int, skip: int) -> int:
    for bit in range(SIDES):
        skip -= bits >> bit & 1
        if skip < 0:
            return bit
    return 0


@compiled
def _drop_useless_attacks(stack: Stack, targets: Records) -> None:
    """Keep the attacks that add something to at least one team."""
    kept = 0
    for attack in range(stack.attacks):
        target, bit = targets[stack.targets[attack]], stack.bits[attack]
        for team in range(1 << target.attackers):
            if target.gains[team | bit] > target.gains[team] + NEGLIGIBLE:
                stack.directions[kept], stack.bits[kept] = stack.directions[attack], bit
                stack.targets[kept] = stack.targets[attack]
                kept += 1
                break
    stack.attacks = kept


@inlined
def _order_stacks(kit: AllocationKit, stacks: int) -> int:
    """List the stacks that have an attack, those with the fewest first, and count them."""
    count = 0
    for attacks in range(1, SIDES + 1):
        for place in range(stacks):
            if kit.stacks[place].attacks == attacks:
                kit.order[count] = place
                count += 1
    return count


@inlined
def _toggle(stack: Stack, targets: Records) -> None:
    """Add the stack's chosen attack to its target's team, or take it out again."""
    if 0 <= stack.choice < stack.attacks:
        targets[stack.targets[stack.choice]].team ^= stack.bits[stack.choice]


@inlined
def _keep_if_among_best(kit: AllocationKit, targets: int) -> None:
    gain = 0.0
    for target in kit.targets[:targets]:
        gain += target.gains[target.team]
    place = len(kit.best_gains)
    while place > 0 and gain > kit.best_gains[place - 1] + NEGLIGIBLE:
        if place < len(kit.best_gains):
            kit.best_gains[place] = kit.best_gains[place - 1]
            kit.best_moves[place] = kit.best_moves[place - 1]
        place -= 1
    if place < len(kit.best_gains):
        active = kit.stacks[0]
        move = active.directions[active.choice] if active.choice < active.attacks else HOLD
        kit.best_gains[place], kit.best_moves[place] = gain, move


@compiled
def _build(kit: AllocationKit, stacks: int, targets: int, idle: int, room: int) -> int:
    """Build and score up to `room` allocations in which exactly `idle` stacks stay out."""
    level, built = 0, 0
    kit.stacks[kit.order[0]].choice = -1
    while level >= 0:
        stack = kit.stacks[kit.order[level]]
        _toggle(stack, kit.targets)
        idle += stack.choice == stack.attacks
        must_idle = idle == stacks - level
        stack.choice = max(stack.choice + 1, stack.attacks if must_idle else 0)
        if stack.choice >= stack.attacks + (idle > 0) or built == room:
            level -= 1
            continue
        _toggle(stack, kit.targets)
        idle -= stack.choice == stack.attacks
        if level + 1 < stacks:
            level += 1
            kit.stacks[kit.order[level]].choice = -1
        else:
            _keep_if_among_best(kit, targets)
            built += 1
    return built


@compiled
def find_best_allocations(game: Header, cells: Cells, kit: AllocationKit) -> int:
    """Fill the kit's list of the best, and return how many were built.

    Allocations with more attacks come first, so the cap drops those with few.
    """
    for place in range(len(kit.best_gains)):
        kit.best_gains[place], kit.best_moves[place] = -math.inf, HOLD
    stacks, targets = _list_attacks(game, cells, kit)
    for target in kit.targets[:targets]:
        _value_teams(game, cells, target)
    for stack in kit.stacks[:stacks]:
        _drop_useless_attacks(stack, kit.targets)
    if kit.stacks[0].attacks == 0:
        return 0
    stacks, built = _order_stacks(kit, stacks), 0
    for idle in range(stacks + 1):
        built += _build(kit, stacks, targets, idle, kit.cap - built)
    return built


@compiled
def allocated_attack(game: Header, cells: Cells, mind: Mind, kit: AllocationKit) -> int:
    """The active stack's part in an allocation drawn from the best, which may be `HOLD`."""
    if cells[game.active].front_distance > 1 or find_best_allocations(game, cells, kit) == 0:
        return HOLD
    if kit.best_gains[0] < 0:
        return HOLD  # the cap has left only allocations that lose
    move, total = HOLD, 0.0
    for place, gain in enumerate(kit.best_gains):
        weight = math.exp((gain - kit.best_gains[0]) / SPREAD)
        total += weight
        if uniform(draw(mind)) * total < weight:
            move = kit.best_moves[place]
    return move
