"""Under fog a bot decides on a copy of the game, whose unseen stacks are a guess."""

from functools import cache
from typing import Any, NamedTuple

from gridwar_env._jit import variant
from gridwar_env.agents.rng import Rng, draw
from gridwar_env.game.fog import draw_unseen
from gridwar_env.game.state import Cells, Header, States, copy_game, unpack


class FogWorkspace(NamedTuple):
    own: Any  # the bot's
    states: States  # room for one game


choose: Any = None  # each variant has its own


def _choose_in_fog(header: Header, cells: Cells, rng: Rng, workspace: FogWorkspace) -> int:
    copy_game(header, cells, workspace.states)
    guess, guessed_cells = unpack(workspace.states, 0)
    if guess.fog:  # a batch may mix games with and without
        draw_unseen(guess, guessed_cells, draw(rng))
    return choose(guess, guessed_cells, rng, workspace.own)


@cache
def in_fog(choose: Any) -> Any:
    return variant(_choose_in_fog, choose=choose)
