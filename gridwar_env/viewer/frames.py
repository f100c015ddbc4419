"""All that the page needs to draw one step of a game, as JSON."""

import base64
from typing import Any

import numpy as np

from gridwar_env.core.game import Game
from gridwar_env.render.style import shades
from gridwar_env.viewer.plan import Plan
from gridwar_env.viewer.previews import preview
from gridwar_env.viewer.timeline import Timeline, totals_of

CHART_POINTS = 200


def frame_of(timeline: Timeline, step: int, plan: Plan) -> dict[str, Any]:
    before, game = timeline.around(step)
    latest = timeline.latest
    mover = None if game.over else plan.mover(game._batch)
    awaits_human = not game.over and mover is None and step == latest.step
    history = [*timeline.rounds[:: -(-len(timeline.rounds) // CHART_POINTS)], latest]
    last = {"cell": before.active, "direction": int(timeline.moves(step)["direction"][-1:].sum())}
    return {
        "size": game.size,
        "step": step,
        "length": latest.step,
        "over": game.over,
        "winner": game.winner,
        "active": game.active,
        "player": game.player,
        "mover": mover,
        "awaits_human": awaits_human,
        "last": last if step else None,
        "moves": [
            {
                "direction": way,
                "preview": preview(game, way, plan.fraction) if awaits_human else None,
            }
            for way in game.legal_directions()
        ],
        "totals": totals_of(game._batch)._asdict(),
        "history": [totals._asdict() for totals in history],
        "cells": _cells(game),
    }


def _cells(game: Game) -> dict[str, str]:
    grids = {
        "owner": game.owner,
        "supplied": game.supplied,
        "pending": game.pending,
        "shade": shades(game),
        "units": game.units.astype(np.dtype("<f4")),
    }
    return {name: base64.b64encode(grid.tobytes()).decode() for name, grid in grids.items()}
