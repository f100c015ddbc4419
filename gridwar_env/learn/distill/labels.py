"""Turns positions into training examples: observations, labelled with action values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env.agents.agent import Agent
from gridwar_env.agents.neural.dense import Array
from gridwar_env.game.batch import GameBatch
from gridwar_env.game.games import cells_of, headers_of
from gridwar_env.game.moves import DOWN, UP
from gridwar_env.game.state import Flags
from gridwar_env.game.streams import Seeds
from gridwar_env.learn.distill.leaves import Leaves, Playouts
from gridwar_env.learn.distill.settings import DistillSettings
from gridwar_env.learn.distill.value import ValueNetwork

SCALE = 30.0  # label units per unit of lead on 8x8, so that a plain capture is about 0.5
LARGEST_LABEL = 2.0  # or the rare moves that cut supply would dominate the loss
WON_LEAD = 0.6
ADVANCE_BONUS = 0.1
CELLS_IN_A_JOB = 2**15


class Positions(NamedTuple):
    games: GameBatch
    wanted: Flags  # (positions, actions): the candidate actions to play out
    seeds: Seeds  # one for each position, from which its worlds are derived


class Search(NamedTuple):
    config: DistillSettings
    policy: Agent
    value: ValueNetwork | None


class Examples(NamedTuple):
    observations: NDArray[np.float16]
    labels: Array  # (examples, actions): action values, centred over the `known` actions
    known: Flags


def split_up(config: DistillSettings, positions: Positions) -> list[Positions]:
    """Split positions into jobs of one size for any cores, as torch's rounding depends on it."""
    size = max(1, CELLS_IN_A_JOB // (config.rules.area * config.worlds))
    parts = (slice(first, first + size) for first in range(0, len(positions.games), size))
    return [Positions(*(field[part] for field in positions)) for part in parts]  # type: ignore[arg-type]


def label(search: Search, positions: Positions) -> Examples:
    config, (games, wanted, seeds) = search.config, positions
    playouts = Playouts(
        search.policy, config.size, config.fractions, config.playout_radius, config.worlds
    )
    leaves = playouts.leaves(games, wanted, seeds)
    labels = np.zeros(wanted.shape, np.float32)
    labels[wanted] = _worths(search, leaves, wanted.sum(axis=1)).reshape(-1, config.worlds).mean(1)
    labels -= wanted * labels.sum(axis=1, keepdims=True) / wanted.sum(axis=1, keepdims=True)
    labels /= np.maximum(abs(labels).max(axis=1, keepdims=True) / LARGEST_LABEL, 1)
    examples = Examples(_observed(config, games), labels, wanted)
    if not config.mirror:
        return examples
    swap = _upside_down_actions(wanted.shape[1])
    mirrored = _observed(config, _upside_down(games)), labels[:, swap], wanted[:, swap]
    return Examples(*map(np.concatenate, zip(examples, mirrored, strict=True)))  # type: ignore[arg-type]


def _worths(search: Search, leaves: Leaves, actions: NDArray[np.intp]) -> Array:
    """Each playout's value, in label units: the value network's estimate, or else the lead.

    Near a lead of 1, all moves have the same value, and a policy that learns this never finishes a
    won game. So if the mean lead of a position's playouts is beyond ±`WON_LEAD`, the value is
    atanh(0.98 × lead) / 2, which is steep there, and a step to the front earns `ADVANCE_BONUS`.
    """
    scale = SCALE * (search.config.rules.area / 64)
    playouts = actions * search.config.worlds
    mean_leads = np.add.reduceat(leaves.leads, playouts.cumsum() - playouts) / playouts
    finishing = scale * np.arctanh(0.98 * leaves.leads) / 2 + ADVANCE_BONUS * leaves.advanced
    values = search.value.values(leaves) if search.value else leaves.leads
    return np.where((abs(mean_leads) > WON_LEAD).repeat(playouts), finishing, scale * values)


def _observed(config: DistillSettings, games: GameBatch) -> NDArray[np.float16]:
    return games.observe(config.observation, config.fractions)[0].astype(np.float16)


def _upside_down(games: GameBatch) -> GameBatch:
    """Copies flipped vertically, only for observing: the order of activation is not flipped."""
    flipped, stride = games.copy(), games.shape[1] + 2
    rows = cells_of(flipped).view(np.uint8).reshape(len(games), games.shape[0] + 2, -1)
    rows[:] = rows[:, ::-1]
    row, col = np.divmod(headers_of(games)["active"], stride)
    headers_of(flipped)["active"] = (games.shape[0] + 1 - row) * stride + col
    return flipped


def _upside_down_actions(count: int) -> NDArray[np.intp]:
    actions = np.arange(count)
    actions[UP::4] += DOWN - UP
    actions[DOWN::4] -= DOWN - UP
    return actions
