"""The rules once more, in plain and slow Python. It imports nothing from the package."""

import math

STEPS = {1: (-1, 0), 2: (0, 1), 3: (1, 0), 4: (0, -1)}
_MASK = 2**64 - 1
_GOLDEN = 0x9E3779B97F4A7C15


def _split_mix(bits):
    bits &= _MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _MASK
    return bits ^ bits >> 31


def _derive(seed, label):
    return _split_mix(_split_mix(seed + _GOLDEN) + _GOLDEN * (label + 1))


def _below(bits, count):
    return (bits >> 32) * count >> 32


def round_order(seed, size, round_number):
    stream = _derive(_derive(seed, 0), round_number)
    order = []
    for number in range(size * size):
        order.append(divmod(number, size))
        swap = _below(_derive(stream, number), number + 1)
        order[number], order[swap] = order[swap], order[number]
    return order


def fight(attackers, defenders, can_retreat):
    """Whether the cell falls, and the survivors of each side."""
    if defenders == 0:
        return True, attackers, 0.0
    threshold = defenders * (4 if can_retreat else 5) / 3
    tie = abs(attackers - threshold) <= 1e-9 * threshold
    if attackers > threshold and not tie:
        if can_retreat:
            return True, math.sqrt(attackers**2 - 0.64 * defenders**2), 0.6 * defenders
        return True, math.sqrt(attackers**2 - defenders**2), 0.0
    if tie and not can_retreat:
        return False, 0.8 * attackers, 0.0
    return False, 0.8 * attackers, math.sqrt(defenders**2 - 0.36 * attackers**2)


class Reference:
    def __init__(self, size, seed, max_rounds=100, tiebreak=None):
        self.size, self.seed, self.max_rounds, self.tiebreak = size, seed, max_rounds, tiebreak
        cells = [(row, col) for row in range(size) for col in range(size)]
        self.owner = {cell: self._first_owner(*cell) for cell in cells}
        self.units = dict.fromkeys(cells, 0.0)
        self.round, self.queue = 0, []
        self.over, self.winner = False, None
        self._advance()

    def neighbours(self, cell):
        around = ((cell[0] + down, cell[1] + right) for down, right in STEPS.values())
        return [other for other in around if other in self.owner]

    def supplied(self):
        homes = (0, self.size - 1)
        reached = [cell for cell, owner in self.owner.items() if cell[1] == homes[owner]]
        found = set(reached)
        for cell in reached:
            for other in self.neighbours(cell):
                if self.owner[other] == self.owner[cell] and other not in found:
                    found.add(other)
                    reached.append(other)
        return found

    def move(self, direction, fraction=1.0):
        if direction:
            down, right = STEPS[direction]
            self._send(self.active, (self.active[0] + down, self.active[1] + right), fraction)
        if len(set(self.owner.values())) == 1:
            self.over, self.winner = True, self.owner[0, 0]
        self._advance()

    def _first_owner(self, row, col):
        middle = (self.size - 1) / 2
        if col != middle:
            return int(col > middle)
        if row != middle:
            return int(row > middle)
        return _below(_derive(self.seed, 1), 2)

    def _send(self, source, target, fraction):
        force = self.units[source] * fraction
        self.units[source] -= force
        if self.owner[target] == self.owner[source]:
            self.units[target] += force
            return
        refuges = [c for c in self.neighbours(target) if self.owner[c] == self.owner[target]]
        captured, attackers, defenders = fight(force, self.units[target], bool(refuges))
        if captured:
            for refuge in refuges:
                self.units[refuge] += defenders / len(refuges)
            self.owner[target], self.units[target] = self.owner[source], attackers
        else:
            self.units[source] += attackers
            self.units[target] = defenders

    def _advance(self):
        while not self.over:
            if self.queue:
                cell = self.queue.pop(0)
                if self.units[cell] > 0:
                    self.active = cell
                    return
            elif self.round == self.max_rounds:
                self.over = True
                surplus = 2 * sum(self.owner.values()) - len(self.owner)
                if self.tiebreak and surplus:
                    self.winner = int(surplus > 0)
            else:
                self.round += 1
                for cell in self.supplied():
                    self.units[cell] += 1
                self.queue = round_order(self.seed, self.size, self.round)
