"""Under fog a bot decides on a copy of the game, whose unseen stacks are a guess."""

from functools import cache
from typing import Any, NamedTuple

from gridwar_env.bots.mind import Mind, draw
from gridwar_env.core.batch import Batch
from gridwar_env.core.fog import draw_unseen
from gridwar_env.core.jit import variant
from gridwar_env.core.rules import Rules
from gridwar_env.core.state import Cells, Header, Records, copy_game


class FogKit(NamedTuple):
    own: Any  # the bot's
    games: Records
    boards: Records


choose: Any = None  # each variant has its own


def _choose_in_fog(game: Header, cells: Cells, mind: Mind, kit: FogKit) -> int:
    copy_game(game, cells, kit.games, kit.boards[0])
    draw_unseen(kit.games[0], kit.boards[0], draw(mind))
    return choose(kit.games[0], kit.boards[0], mind, kit.own)


@cache
def in_fog(choose: Any) -> Any:
    return variant(_choose_in_fog, choose=choose)


def fog_kit(own: Any, size: int) -> FogKit:
    scratch = Batch(1, Rules(size))
    return FogKit(own, scratch.games, scratch.boards)
