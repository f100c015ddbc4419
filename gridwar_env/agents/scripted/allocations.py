"""Allocations: for each of a group of stacks, the neighbour that it attacks, or none.

The group is the active stack and the pending stacks that share targets with it, directly or through
other stacks. Stacks outside the group cannot change what its attacks are worth.
"""

import math
from collections.abc import MutableSequence
from dataclasses import dataclass
from typing import Annotated, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gridwar_env._jit import Records, compiled, inlined, record_dtype
from gridwar_env.agents.compiled import Options
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.checks import whole_number
from gridwar_env.game.activation import defence_at
from gridwar_env.game.combat import resolve_combat
from gridwar_env.game.grid import neighbour
from gridwar_env.game.moves import DIRECTIONS, HOLD
from gridwar_env.game.rule_checks import Size
from gridwar_env.game.state import Cells, Header, enemy_of
from gridwar_env.game.streams import uniform
from gridwar_env.game.worth import capture_gain, exchange_gain

MAX_STACKS = 12  # on a long front, only the nearest stacks join the group
MAX_CAP = 2**20
MAX_KEEP = 1024
SIDES = len(DIRECTIONS)
MOVES_ON = 4.0  # the worth of capturing a pending cell, from which the stack moves again
SPREAD = 0.1  # an allocation worth this much less is drawn e times less often
NEGLIGIBLE = 1e-6


class Target(Protocol):
    """An enemy cell that the group can attack. A team is a bit set of some of its attackers."""

    gains: Annotated[MutableSequence[float], (np.float64, 2**SIDES)]  # expected, by team
    forces: Annotated[MutableSequence[float], (np.float64, SIDES)]  # by bit
    cell: Annotated[int, np.int64]
    attackers: Annotated[int, np.int64]
    led: Annotated[bool, np.bool_]  # bit 0 is the active stack, which is sure to go first
    team: Annotated[int, np.int64]  # in the allocation being built


class Stack(Protocol):
    """A stack in the group. The three arrays have an entry for each attack that it can make."""

    directions: Annotated[MutableSequence[int], (np.int64, SIDES)]
    targets: Annotated[MutableSequence[int], (np.int64, SIDES)]
    bits: Annotated[MutableSequence[int], (np.int64, SIDES)]
    attacks: Annotated[int, np.int64]
    cell: Annotated[int, np.int64]
    choice: Annotated[int, np.int64]  # in the allocation being built; `attacks` means none


class AllocationWorkspace(NamedTuple):
    cap: int
    stacks: Records
    targets: Records
    order: NDArray[np.intp]  # the stacks' indices, the most constrained first
    best_gains: NDArray[np.float64]  # the best allocations so far, in falling order
    best_moves: NDArray[np.intp]  # and the active stack's move in each


@dataclass(frozen=True)
class BotOptions(Options):
    cap: Annotated[int, whole_number, 1, MAX_CAP] = 1024  # allocations to build
    keep: Annotated[int, whole_number, 1, MAX_KEEP] = 4  # the best allocations to draw from

    def workspace(self, size: Size) -> AllocationWorkspace:
        return AllocationWorkspace(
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
def _list_attacks(header: Header, cells: Cells, workspace: AllocationWorkspace) -> tuple[int, int]:
    """Gather the group outward from the active stack. Count its stacks and its targets."""
    workspace.stacks[0].cell = header.active
    stacks, targets, done = 1, 0, 0
    while done < stacks:
        stack = workspace.stacks[done]
        stack.attacks = 0
        for direction in DIRECTIONS:
            cell = neighbour(header, stack.cell, direction)
            if cells[cell].owner != enemy_of(header.player):
                continue
            place = _place_of(workspace.targets, targets, cell)
            target = workspace.targets[place]
            if place == targets:
                target.cell, target.attackers, target.team, target.led = cell, 0, 0, done == 0
                targets += 1
                for side in DIRECTIONS:
                    other = neighbour(header, cell, side)
                    ready = cells[other].pending and cells[other].units > 0
                    joins = ready and cells[other].owner == header.player and stacks < MAX_STACKS
                    if joins and _place_of(workspace.stacks, stacks, other) == stacks:
                        workspace.stacks[stacks].cell = other
                        stacks += 1
            stack.directions[stack.attacks], stack.targets[stack.attacks] = direction, place
            stack.bits[stack.attacks] = 1 << target.attackers
            stack.attacks += 1
            target.forces[target.attackers] = cells[stack.cell].units
            target.attackers += 1
        done += 1
    return stacks, targets


@compiled
def _value_teams(header: Header, cells: Cells, target: Target) -> None:
    """Each team's mean gain over the orders in which its attacks may come."""
    defence = defence_at(header, cells, target.cell)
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
                fight = resolve_combat(header, target.forces[bit], defenders, defence)
                total += exchange_gain(header, target.forces[bit], defenders, fight)
                defenders = fight.defenders
                if fight.captured:  # later attackers find the cell taken
                    if math.isnan(prize):
                        prize = capture_gain(header, cells, target.cell)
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
def _order_stacks(workspace: AllocationWorkspace, stacks: int) -> int:
    """List the stacks that have an attack, those with the fewest first, and count them."""
    count = 0
    for attacks in range(1, SIDES + 1):
        for place in range(stacks):
            if workspace.stacks[place].attacks == attacks:
                workspace.order[count] = place
                count += 1
    return count


@inlined
def _toggle(stack: Stack, targets: Records) -> None:
    """Add the stack's chosen attack to its target's team, or take it out again."""
    if 0 <= stack.choice < stack.attacks:
        targets[stack.targets[stack.choice]].team ^= stack.bits[stack.choice]


@inlined
def _keep_if_among_best(workspace: AllocationWorkspace, targets: int) -> None:
    gain = 0.0
    for target in workspace.targets[:targets]:
        gain += target.gains[target.team]
    place = len(workspace.best_gains)
    while place > 0 and gain > workspace.best_gains[place - 1] + NEGLIGIBLE:
        if place < len(workspace.best_gains):
            workspace.best_gains[place] = workspace.best_gains[place - 1]
            workspace.best_moves[place] = workspace.best_moves[place - 1]
        place -= 1
    if place < len(workspace.best_gains):
        active = workspace.stacks[0]
        move = active.directions[active.choice] if active.choice < active.attacks else HOLD
        workspace.best_gains[place], workspace.best_moves[place] = gain, move


@compiled
def _build(workspace: AllocationWorkspace, stacks: int, targets: int, idle: int, room: int) -> int:
    """Build and score up to `room` allocations in which exactly `idle` stacks stay out."""
    level, built = 0, 0
    workspace.stacks[workspace.order[0]].choice = -1
    while level >= 0:
        stack = workspace.stacks[workspace.order[level]]
        _toggle(stack, workspace.targets)
        idle += stack.choice == stack.attacks
        must_idle = idle == stacks - level
        stack.choice = max(stack.choice + 1, stack.attacks if must_idle else 0)
        if stack.choice >= stack.attacks + (idle > 0) or built == room:
            level -= 1
            continue
        _toggle(stack, workspace.targets)
        idle -= stack.choice == stack.attacks
        if level + 1 < stacks:
            level += 1
            workspace.stacks[workspace.order[level]].choice = -1
        else:
            _keep_if_among_best(workspace, targets)
            built += 1
    return built


@compiled
def find_best_allocations(header: Header, cells: Cells, workspace: AllocationWorkspace) -> int:
    """Fill the workspace's list of the best allocations, and return how many were built.

    Allocations with more attacks come first, so the cap drops the allocations with few attacks.
    """
    for place in range(len(workspace.best_gains)):
        workspace.best_gains[place], workspace.best_moves[place] = -math.inf, HOLD
    stacks, targets = _list_attacks(header, cells, workspace)
    for target in workspace.targets[:targets]:
        _value_teams(header, cells, target)
    for stack in workspace.stacks[:stacks]:
        _drop_useless_attacks(stack, workspace.targets)
    if workspace.stacks[0].attacks == 0:
        return 0
    stacks, built = _order_stacks(workspace, stacks), 0
    for idle in range(stacks + 1):
        built += _build(workspace, stacks, targets, idle, workspace.cap - built)
    return built


@compiled
def allocated_attack(header: Header, cells: Cells, rng: Rng, workspace: AllocationWorkspace) -> int:
    """Draw one of the best allocations, and return the active stack's move in it, or `HOLD`."""
    is_at_front = cells[header.active].front_distance <= 1
    if not is_at_front or find_best_allocations(header, cells, workspace) == 0:
        return HOLD
    if workspace.best_gains[0] < 0:
        return HOLD  # the cap has left only allocations that lose
    move, total = HOLD, 0.0
    for place, gain in enumerate(workspace.best_gains):
        weight = math.exp((gain - workspace.best_gains[0]) / SPREAD)
        total += weight
        if uniform(draw(rng)) * total < weight:
            move = workspace.best_moves[place]
    return move
