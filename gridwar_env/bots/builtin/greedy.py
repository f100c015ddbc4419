"""`greedy`: the one-ply reference. It plays the move that leaves the best position."""

from gridwar_env.bots.compiled import Bot, NoKit
from gridwar_env.bots.mind import Mind, draw
from gridwar_env.core.front import nears_front
from gridwar_env.core.jit import compiled, inlined
from gridwar_env.core.state import DIRECTIONS, HOLD, Cells, Header, enemy_of, neighbour
from gridwar_env.core.streams import uniform
from gridwar_env.core.worth import attack_gain

STEP_TO_FRONT = 0.1
ONTO_PENDING = 0.05  # the stack gets to move again
TIE_BREAK = 1e-3


@inlined
def score_move(game: Header, cells: Cells, direction: int) -> float:
    """How much better the position is after a move than after holding."""
    target = neighbour(game, game.active, direction)
    if cells[target].owner == enemy_of(game.player):
        return attack_gain(game, cells, cells[game.active].units, target)
    if nears_front(game, cells, game.active, direction):
        return STEP_TO_FRONT + ONTO_PENDING * cells[target].pending
    return 0.0


@compiled
def choose(game: Header, cells: Cells, mind: Mind, kit: NoKit) -> int:
    best, best_score = HOLD, TIE_BREAK
    for direction in DIRECTIONS:
        score = score_move(game, cells, direction)
        if score > TIE_BREAK:
            score += TIE_BREAK * uniform(draw(mind))
            if score > best_score:
                best, best_score = direction, score
    return best


BOT = Bot(
    "greedy", "Takes the move that gains most at once, and brings rear stacks to the front.", choose
)
