"""All that the page needs to draw one step of a game, as JSON. What the fog hides is not sent."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridwar_env.game.game import Game
from gridwar_env.game.games import belief_held_by, visible_to
from gridwar_env.game.playback import step_of
from gridwar_env.render.words import Totals, totals_of
from gridwar_env.viewer.credits import moves_by
from gridwar_env.viewer.plan import Plan
from gridwar_env.viewer.previews import preview
from gridwar_env.viewer.timeline import Timeline

CHART_POINTS = 200
MOST_TOLD = 40  # events


def frame_of(timeline: Timeline, step: int, plan: Plan) -> dict[str, Any]:
    before, game = timeline.around(step)
    latest, seer = timeline.latest, plan.seer(game)
    visible = np.ones_like(game.supplied) if seer is None else visible_to(game, seer)[0]
    ended = game.over or (timeline.sealed and step == latest.step)
    awaits_human = not ended and step == latest.step and plan.mover(game) is None
    last = None
    if step and visible[before.active]:
        last = {"cell": before.active, "direction": timeline.direction(step - 1)}
    return {
        "rows": game.shape[0],
        "cols": game.shape[1],
        "step": step,
        "length": latest.step,
        "over": game.over,
        "ended": ended,
        "winner": game.winner,
        "active": game.active,
        "player": game.player,
        "awaits_human": awaits_human,
        "last": last,
        "played": timeline.direction(step) if step < latest.step and visible[game.active] else None,
        "names": [_credited(timeline, game, seat) for seat in (0, 1)],
        "moves": [
            {"direction": way, "preview": awaits_human and preview(game, way, plan.fraction)}
            for way in game.legal_directions()
        ],
        "totals": _known(totals_of(game), seer),
        "history": [_known(totals, seer) for totals in (*_thinned(timeline.rounds), latest)],
        "witnessed": _told(timeline, game) if awaits_human and seer == game.player else None,
        "cells": _cells(game, visible, seer is None),
    }


def _credited(timeline: Timeline, game: Game, seat: int) -> str:
    """The names of all who have moved for a side, and of its next mover if that is known."""
    is_next = not game.over and game.player == seat
    return timeline.credits.joined(seat, max(moves_by(game, seat) + is_next, 1))


def _thinned(rounds: list[Totals]) -> list[Totals]:
    return rounds[:: 1 + len(rounds) // CHART_POINTS]


def _known(totals: Totals, seer: int | None) -> dict[str, Any]:
    units = [each if seer in (None, player) else None for player, each in enumerate(totals.units)]
    return totals._asdict() | {"units": units}


def _told(timeline: Timeline, game: Game) -> dict[str, Any]:
    """The latest fights and enemy skips, and the enemy's other turns, which were unseen moves."""
    events = timeline.witnessed(step_of(game), game.player)
    theirs = [each for each in events if each.player != game.player and not each.target]
    told = [each for each in events if each.target or (each.skipped and each.player != game.player)]
    return {
        "events": [each._asdict() for each in told[-MOST_TOLD:]],
        "earlier": max(len(told) - MOST_TOLD, 0),
        "moved": [each.cell for each in theirs if not each.skipped][-MOST_TOLD:],
        "moves": sum(not each.skipped for each in theirs),
    }


def _cells(game: Game, visible: NDArray[np.bool_], sees_all: bool) -> dict[str, str]:
    grids = {
        "owner": game.owner % 3,  # a mountain is last among the colours
        "terrain": game.terrain,
        "supplied": game.supplied,
        "pending": game.pending,
        "visible": visible,
        "units": (game.units * visible).astype(np.dtype("<f4")),
    }
    if game.fog and sees_all and not game.over:  # each stack as the other side estimates it
        views = [
            np.where(visible_to(game, seat), -1, belief_held_by(game, seat)) for seat in (0, 1)
        ]
        grids["belief"] = np.maximum(*views).astype(np.dtype("<f4"))
    return {name: base64.b64encode(grid.tobytes()).decode() for name, grid in grids.items()}
