"""The rules once more, in plain and slow Python. It imports nothing from the package."""

import math

STEPS = {1: (-1, 0), 2: (0, 1), 3: (1, 0), 4: (0, -1)}
MOUNTAIN, FORT, CITY = 1, 2, 3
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


def round_order(seed, rows, cols, round_number):
    stream = _derive(_derive(seed, 0), round_number)
    order = []
    for number in range(rows * cols):
        order.append(divmod(number, cols))
        swap = _below(_derive(stream, number), number + 1)
        order[number], order[swap] = order[swap], order[number]
    return order


def fight(attackers, defenders, can_retreat, a=0.8, d=0.6, k=1.0):
    """Whether the cell falls, and the survivors of each side."""
    if defenders == 0:
        return True, attackers, 0.0
    d = d if can_retreat else 0
    attack, defence = attackers**2 * (1 - a**2), k * defenders**2 * (1 - d**2)
    tie = abs(attack - defence) <= 2e-9 * defence
    if attack > defence and not tie:
        return True, math.sqrt(attackers**2 - defence), d * defenders
    if tie and d == 0:
        return False, a * attackers, 0.0
    return False, a * attackers, math.sqrt(defenders**2 - attack / k)


class Reference:
    """`terrain` is a list of rows, and gives the board its shape."""

    def __init__(self, terrain, seed, rules):
        self.rows, self.cols, self.seed, self.rules = len(terrain), len(terrain[0]), seed, rules
        everywhere = [(row, col) for row in range(self.rows) for col in range(self.cols)]
        self.terrain = {(row, col): terrain[row][col] for row, col in everywhere}
        cells = [cell for cell in everywhere if self.terrain[cell] != MOUNTAIN]
        self.owner = {cell: self._first_owner(*cell) for cell in cells}
        self.units = dict.fromkeys(cells, 0.0)
        self.round, self.queue = 0, []
        self.over, self.winner = False, None
        self._advance()

    def legal_directions(self):
        row, col = self.active
        return [0, *(way for way, (r, c) in STEPS.items() if (row + r, col + c) in self.owner)]

    def neighbours(self, cell):
        around = ((cell[0] + down, cell[1] + right) for down, right in STEPS.values())
        return [other for other in around if other in self.owner]

    def supplied(self):
        homes = (0, self.cols - 1)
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
            self.over, self.winner = True, self.owner[self.active]
        elif not any(self.units.values()) and not self.supplied():
            self._stop()
        self._advance()

    def _first_owner(self, row, col):
        for place, middle in ((col, (self.cols - 1) / 2), (row, (self.rows - 1) / 2)):
            if place != middle:
                return int(place > middle)
        return _below(_derive(self.seed, 1), 2)

    def _send(self, source, target, fraction):
        force = self.units[source] * fraction
        self.units[source] -= force
        if self.owner[target] == self.owner[source]:
            self.units[target] += force
            return
        refuges = [c for c in self.neighbours(target) if self.owner[c] == self.owner[target]]
        breaks = self.rules.attacker_break, self.rules.defender_break
        k = self.rules.defender_strength * (2 if self.terrain[target] == FORT else 1)
        captured, attackers, defenders = fight(force, self.units[target], bool(refuges), *breaks, k)
        if captured:
            for refuge in refuges:
                self.units[refuge] += defenders / len(refuges)
            self.owner[target], self.units[target] = self.owner[source], attackers
        else:
            self.units[source] += attackers
            self.units[target] = defenders

    def _stop(self):
        self.over = True
        surplus = 2 * sum(self.owner.values()) - len(self.owner)
        if self.rules.tiebreak and surplus:
            self.winner = int(surplus > 0)

    def _advance(self):
        while not self.over:
            if self.queue:
                cell = self.queue.pop(0)
                if self.units[cell] > 0:
                    self.active = cell
                    return
            elif self.round == self.rules.max_rounds:
                self._stop()
            else:
                self.round += 1
                for cell in self.supplied():
                    self.units[cell] += self.rules.reinforcement * (
                        3 if self.terrain[cell] == CITY else 1
                    )
                order = round_order(self.seed, self.rows, self.cols, self.round)
                self.queue = [cell for cell in order if cell in self.owner]
