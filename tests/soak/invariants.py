"""What is true of every position, worked out from scratch and compiled, to check very many."""

import numba
import numpy as np

from gridwar_env.game.games import cells_of, headers_of
from gridwar_env.game.state import unpack

FLAWS = (
    None,
    "the border or a mountain is touched, or a search has left its list behind",
    "a cell has no owner, or a stack is negative or not finite",
    "supply differs from a fresh flood fill",
    "a total differs from the cells",
    "a distance to the front is wrong",
    "the end or the winner is wrong",
    "the active cell cannot act",
    "the pending cells are not the rest of the round's order",
    "units appeared within a round, or cells changed hands without a move",
)


@numba.njit
def _supply_is_true(cells, rows, cols, queue, reached):
    stride, count = cols + 2, 0
    reached[:] = False
    for row in range(1, rows + 1):
        for player, col in ((0, 1), (1, cols)):
            if cells[row * stride + col].owner == player:
                queue[count], reached[row * stride + col] = row * stride + col, True
                count += 1
    while count:
        count -= 1
        here = queue[count]
        for there in (here - stride, here - 1, here + 1, here + stride):
            if cells[there].owner == cells[here].owner and not reached[there]:
                queue[count], reached[there] = there, True
                count += 1
    for index in range(len(cells)):  # noqa: SIM110 (Numba compiles no generator)
        if reached[index] != cells[index].supplied:
            return False
    return True


@numba.njit
def _front_is_true(cells, cols):
    """Only the true distances are each one more than the least beside them."""
    stride = cols + 2
    for here in range(len(cells)):
        if cells[here].owner >= 0:
            least = 1000
            for there in (here - stride, here - 1, here + 1, here + stride):
                if cells[there].owner >= 0:
                    is_own = cells[there].owner == cells[here].owner
                    least = min(least, cells[there].front_distance * is_own)
            if cells[here].front_distance != least + 1:
                return False
    return True


@numba.njit
def _flaw(game, cells, last, owners, queue, reached, totals):
    rows, cols = np.intp(game.rows), np.intp(game.cols)
    totals[:] = 0
    pending = changed = 0
    for row in range(rows + 2):
        for col in range(cols + 2):
            index = row * (cols + 2) + col
            cell = cells[index]
            is_border = not (1 <= row <= rows and 1 <= col <= cols)
            kind = cell.packed >> 14
            if cell.link or (is_border and kind):
                return 1
            if is_border or kind == 1:
                if cell.owner != -1 - is_border or cell.units or cell.pending:
                    return 1
            else:
                if cell.owner not in (0, 1) or not 0 <= cell.units < np.inf:
                    return 2
                totals[cell.owner, 0] += cell.units
                totals[cell.owner, 1] += 1
                totals[cell.owner, 2] += cell.supplied
                totals[cell.owner, 3] += cell.supplied and kind == 3
                pending += cell.pending
                changed += cell.owner != owners[index]
                owners[index] = cell.owner
    if not _supply_is_true(cells, rows, cols, queue, reached):
        return 3
    all_units = totals[0, 0] + totals[1, 0]
    for player in range(2):
        units, owned, supplied, cities = totals[player]
        if game.supplied_cities[player] != cities:
            return 4
        if abs(game.units[player] - units) > 1e-6 * (1 + all_units):
            return 4
        if (game.owned[player], game.supplied[player], game.pending) != (owned, supplied, pending):
            return 4
    is_conquest = min(game.owned[0], game.owned[1]) == 0
    if not is_conquest and not _front_is_true(cells, cols):
        return 5

    leader = -1 if game.owned[0] == game.owned[1] else int(game.owned[1] > game.owned[0])
    is_decided = is_conquest or (game.over and game.tiebreak)
    at_limit = game.round_number == game.max_rounds and pending == 0
    at_limit |= all_units == 0 and totals[0, 2] + totals[1, 2] == 0
    if game.winner != (leader if is_decided else -1) or game.round_number > game.max_rounds:
        return 6
    if (is_conquest and not game.over) or (game.over and not is_conquest and not at_limit):
        return 6
    active = cells[game.active]
    if not game.over and (active.owner != game.player or active.pending or active.units <= 0):
        return 7
    reached[:] = False
    for turn in range(rows * cols):
        index = cells[turn].packed & (2**14 - 1)
        is_due = turn >= game.turn and cells[index].owner >= 0
        if reached[index] or cells[index].pending != is_due:
            return 8
        reached[index] = True

    moves = game.moves[0] + game.moves[1]
    if last.seed == game.seed:
        grew = last.round_number == game.round_number and all_units > last.units * (1 + 1e-12)
        if grew or changed > moves - last.moves:
            return 9
    last.seed, last.round_number, last.units, last.moves = (
        game.seed,
        game.round_number,
        all_units,
        moves,
    )
    return 0


@numba.njit
def _first_flaw(states, lasts, owners):
    queue, reached = np.empty(owners.shape[1], np.intp), np.empty(owners.shape[1], np.bool_)
    totals = np.empty((2, 4))
    for env_id in range(len(states)):
        header, cells = unpack(states, env_id)
        flaw = _flaw(header, cells, lasts[env_id], owners[env_id], queue, reached, totals)
        if flaw:
            return env_id, flaw
    return 0, 0


class Inspector:
    """Checks each game of a batch, and how it has changed since the last check."""

    def __init__(self, batch):
        self._batch = batch
        fields = [("seed", "u8"), ("round_number", "i8"), ("units", "f8"), ("moves", "i8")]
        self._lasts = np.zeros(len(batch), fields)
        self._lasts["seed"] = ~headers_of(batch)["seed"]
        self._owners = cells_of(batch)["owner"].copy()

    def check(self):
        batch = self._batch
        env_id, flaw = _first_flaw(batch._states, self._lasts, self._owners)
        assert not flaw, (
            f"{FLAWS[flaw]}, on {batch[env_id].rules}, seed {headers_of(batch)['seed'][env_id]}"
        )
