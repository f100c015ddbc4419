"""Positions for tests: drawn as text, or reached by play."""

import random

import numpy as np

import gridwar_env as gw

WIDE_RANGES = {
    "attacker_break": (0.3, 0.95),
    "defender_break": (0.1, 0.9),
    "defender_strength": (0.25, 4.0),
    "reinforcement": (0.1, 10.0),
}


def drawn(text, last=False, **options):
    """A game from a drawing such as `[x3] o.`: player 0 is x, and brackets mark the active cell.

    A star marks a pending cell. With no stars, all the others are pending, or with `last` none.
    """
    tokens = np.array([line.split() for line in text.strip().splitlines()])
    cells = np.char.strip(tokens, "[]*")
    owner = np.char.startswith(cells, "o")
    units = [[float(cell[1:].rstrip(".") or 0) for cell in row] for row in cells]
    (active,) = np.argwhere(np.char.startswith(tokens, "["))
    stars = np.char.endswith(tokens, "*")
    pending = stars if last or stars.any() else None
    return gw.Game.from_position(owner, units, tuple(active), pending, **options)


def rebuilt(game, seed=0):
    """The same public position, with another hidden order."""
    rules = {"max_rounds": game.max_rounds, "tiebreak": game.tiebreak}
    return gw.Game.from_position(
        game.owner, game.units, game.active, game.pending, game.round, seed, **rules
    )


def mirrored(game):
    """The same position with the sides swapped."""
    row, col = game.active
    return gw.Game.from_position(
        1 - game.owner[:, ::-1],
        game.units[:, ::-1],
        (row, game.shape[1] - 1 - col),
        game.pending[:, ::-1],
        game.round,
    )


def snapshot(game):
    """All that is public, in a form that `==` compares."""
    grids = (game.owner, game.units, game.supplied, game.pending)
    return (*(grid.tolist() for grid in grids), game.round, game.active, game.over, game.winner)


def future(game, moves=150):
    """The cells that activate next if everyone holds, which shows the hidden order."""
    game, order = game.copy(), []
    while not game.over and len(order) < moves:
        order.append(game.active)
        game.move(gw.Direction.HOLD)
    return order


def mid_game(seed=0, moves=200, size=8):
    """A ragged position: mostly `greedy`'s moves, and some at random."""
    game, agent, chance = gw.Game(size, seed), gw.make_agent("greedy", seed), random.Random(seed)
    for _ in range(moves):
        after = game.copy()
        if chance.random() < 0.3:
            after.move(chance.choice(game.legal_directions()))
        else:
            after.move(*agent.act(game))
        if after.over:
            break
        game = after
    return game


def random_legal(masks, generator):
    return (generator.random(np.shape(masks)) + masks).argmax(axis=-1)


def moves_of(spec, game, seeds=12):
    """The directions that a bot takes here, over several of its seeds."""
    return {gw.make_agent(spec, seed).act(game).direction for seed in range(seeds)}


def worth_lead(game):
    """Player 0's worth less player 1's."""
    return ((game.units + 4 * game.supplied + 0.5) * (1 - 2 * game.owner)).sum()
