"""Under fog a bot decides on a copy of the game, whose unseen stacks are a guess."""

from functools import cache
from typing import Any, NamedTuple

from gridwar_env._jit import variant
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.game.fog import draw_unseen
from gridwar_env.game.games import Batch
from gridwar_env.game.rules import Rules
from gridwar_env.game.state import Cells, Header, Records, copy_game


class FogWorkspace(NamedTuple):
    own: Any  # the bot's
    games: Records
    boards: Records


choose: Any = None  # each variant has its own


def _choose_in_fog(header: Header, cells: Cells, rng: Rng, workspace: FogWorkspace) -> int:
    copy_game(header, cells, workspace.games, workspace.boards[0])
    draw_unseen(workspace.games[0], workspace.boards[0], draw(rng))
    return choose(workspace.games[0], workspace.boards[0], rng, workspace.own)


@cache
def in_fog(choose: Any) -> Any:
    return variant(_choose_in_fog, choose=choose)


def fog_workspace(own: Any, size: int) -> FogWorkspace:
    scratch = Batch(1, Rules(size))
    return FogWorkspace(own, scratch.games, scratch.boards)
