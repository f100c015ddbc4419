"""Turns positions into examples: what the policy sees, and what each action is worth."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridwar_env.agents.neural.dense import Array
from gridwar_env.game.games import cells_of, headers_of
from gridwar_env.game.moves import DOWN, UP
from gridwar_env.game.state import Flags
from gridwar_env.game.streams import Seeds
from gridwar_env.learn.config import TrainConfig
from gridwar_env.learn.distill.leaves import Leaves, PlayoutPolicy, Playouts
from gridwar_env.learn.distill.value import ValueNetwork
from gridwar_env.sim.game_batch import GameBatch

SCALE = 30.0  # from a lead on 8x8 to a label, so that a plain capture is worth about a half
LARGEST_LABEL = 2.0  # a rare cut of supply would otherwise drown the rest
WON_LEAD = 0.6
ADVANCE_BONUS = 0.1


class Positions(NamedTuple):
    games: GameBatch
    wanted: Flags  # (positions, actions): which to play out
    seeds: Seeds  # of the worlds


class Search(NamedTuple):
    config: TrainConfig
    policy: PlayoutPolicy
    value: ValueNetwork | None


class Examples(NamedTuple):
    observations: NDArray[np.float16]
    labels: Array  # (examples, actions), with a mean of 0 over those that are `known`
    known: Flags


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
    """Near a lead of 1, all moves are worth the same, and a policy that learns that never wins.

    So where the game is as good as won or lost, the lead is stretched, and advancing is paid.
    """
    scale = SCALE * (search.config.rules.area / 64)
    playouts = actions * search.config.worlds
    mean_leads = np.add.reduceat(leaves.leads, playouts.cumsum() - playouts) / playouts
    finishing = scale * np.arctanh(0.98 * leaves.leads) / 2 + ADVANCE_BONUS * leaves.advanced
    values = search.value.values(leaves) if search.value else leaves.leads
    return np.where((abs(mean_leads) > WON_LEAD).repeat(playouts), finishing, scale * values)


def _observed(config: TrainConfig, games: GameBatch) -> NDArray[np.float16]:
    return games.observe(config.observation, config.fractions)[0].astype(np.float16)


def _upside_down(games: GameBatch) -> GameBatch:
    """Fit to be observed, but not played on: the order of the round is not turned over."""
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
