"""One game, played from Python."""

from operator import attrgetter
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gridwar_env._jit import brief, kernel
from gridwar_env.checks import InputError, flag, shown, whole_number
from gridwar_env.game import chance
from gridwar_env.game.editing import survey_all
from gridwar_env.game.events import Event, events_of, listed_events
from gridwar_env.game.games import Games, above, cells_of, headers_of, row_bytes, write_grids
from gridwar_env.game.grid import index_of, is_legal, neighbour
from gridwar_env.game.maps.choice import MapLike
from gridwar_env.game.move_log import record_move
from gridwar_env.game.moves import LEFT, Direction, checked_parts
from gridwar_env.game.position import checked_cell, checked_position
from gridwar_env.game.rounds import play
from gridwar_env.game.rule_checks import Fog, Ranged, Size
from gridwar_env.game.rules import IN_HEADER, RULE_NAMES, RuleOptions, Rules, as_board, read_rules
from gridwar_env.game.starts import blank_states, draw_rules, start
from gridwar_env.game.state import BOTH, MOUNTAIN, NOBODY, OFFSETS, States, is_to_move, unpack
from gridwar_env.game.streams import checked_seed, consecutive_seeds
from gridwar_env.options import with_help_of

AnyGame = TypeVar("AnyGame", bound="Game")
_DIRECTIONS_BY_BITS = [[way for way in Direction if bits >> way & 1] for bits in range(32)]


@kernel
@brief
def _play_if_legal(states: States, env_id: int, way: int, fraction: float, advance: bool) -> bool:
    header, cells = unpack(states, env_id)
    may_play = is_to_move(header, BOTH) and is_legal(header, cells, way)
    if may_play:
        play(header, cells, way, fraction, advance)
    return may_play


@kernel
@brief
def _legal_bits(states: States) -> int:
    header, cells = unpack(states, 0)
    bits = 0
    for direction in range(LEFT + 1):
        bits += int(is_legal(header, cells, direction)) << direction
    return bits if is_to_move(header, BOTH) else 0


def play_checked(
    games: Games, env_id: int, direction: object, fraction: object, advance: bool = True
) -> None:
    """Play a move that comes from a user, or raise and leave the game as it was."""
    way, share = checked_parts(direction, fraction)
    if len(games._log):
        record_move(headers_of(games)[env_id], games._log, env_id, way, share)
    if not _play_if_legal(games._states, env_id, way, share, advance):
        raise InputError(why_illegal(at_decision(game_at(games, env_id)), way))


def why_illegal(game: "Game", direction: int) -> str:
    header = headers_of(game)[0]
    beyond = cells_of(game)["owner"][0, neighbour(header, header.active, direction)]
    why = "runs into a mountain" if beyond == MOUNTAIN else "leaves the board"
    return f"{Direction(direction).name} from {game.active} {why}"


def _rule(name: str) -> Any:
    return property(attrgetter(f"_rules.{name}"), doc=f"Short for `rules.{name}`.")


class Game(Games):
    """One game of GridWar, which waits for the next move.

    Arrays such as `owner` and `units` are copies in the shape `(rows, cols)`. `copy()`, `deepcopy`
    and `pickle` keep the hidden order of activation. A pickle is only for another process of the
    same release: to store a game, save a `Replay`.

    Args:
        seed: Fixes the order of activation and any random terrain, map or rule values. With
            `None`, a fresh seed is drawn.

    Raises:
        ValueError: For an option that is out of its range, or a map that cannot be read.

    Example:
        >>> game = gw.Game(size=4, seed=0)
        >>> while not game.over:
        ...     game.move(gw.Direction.HOLD)
        >>> game
        <Game 4x4, round 100, drawn>
    """

    _shown = 0

    size: int | Any = _rule("size")  # a pair on a rectangle
    max_rounds: int = _rule("max_rounds")
    tiebreak: str | None = _rule("tiebreak")
    fog: Fog | None = _rule("fog")

    @with_help_of(RuleOptions)
    def __init__(
        self,
        size: Size | None = None,
        seed: int | None = None,
        max_rounds: int = Rules.max_rounds,
        tiebreak: str | None = None,
        fog: Fog | None = None,
        map: MapLike | None = None,
        *,
        terrain: float = Rules.terrain,
        attacker_break: Ranged = Rules.attacker_break,
        defender_break: Ranged = Rules.defender_break,
        defender_strength: Ranged = Rules.defender_strength,
        reinforcement: Ranged = Rules.reinforcement,
    ) -> None:
        given = locals()
        self._rules = Rules(**{name: given[name] for name in RULE_NAMES})
        self._states = blank_states(1, self._rules)
        start(self, np.arange(1), consecutive_seeds(seed, 1))
        self._rules = rules_at(self, 0)

    @classmethod
    @with_help_of(RuleOptions)
    def from_position(
        cls,
        owner: ArrayLike,
        units: ArrayLike,
        active: tuple[int, int],
        pending: ArrayLike | None = None,
        round: int = 1,
        seed: int | None = 0,
        *,
        max_rounds: int = Rules.max_rounds,
        tiebreak: str | None = None,
        fog: Fog | None = None,
        terrain: ArrayLike | None = None,
        attacker_break: Ranged = Rules.attacker_break,
        defender_break: Ranged = Rules.defender_break,
        defender_strength: Ranged = Rules.defender_strength,
        reinforcement: Ranged = Rules.reinforcement,
    ) -> Self:
        """Make a game in mid-round, in which the cell `active` is to move.

        Args:
            owner: Each cell's owner, 0 or 1, or -1 for a mountain. Shape `(rows, cols)`.
            units: Each cell's units, in the same shape.
            active: The `(row, col)` of the cell to act. It must hold units.
            pending: Marks the cells that are still to act in this round. By default, all others.
            round: The number of the round, counted from 1.
            seed: Fixes the order of activation from here on.
            terrain: Each cell's `Terrain`, in the same shape. By default, all plains.

        Raises:
            ValueError: For a position that is impossible, or in which the game is over.
        """
        given = locals()
        grids, cell = checked_position(owner, units, active, pending, terrain)
        rules = Rules(size=grids["owner"].shape, **{name: given[name] for name in IN_HEADER})
        return assembled(cls, rules, grids, cell, round, seed)

    @property
    def rules(self) -> Rules:
        """The rule options as attributes. For a range, it has the value that this game drew."""
        return self._rules

    @property
    def round(self) -> int:
        """The number of the round. It counts from 1, and never passes `max_rounds`."""
        return headers_of(self)["round_number"].item()

    @property
    def active(self) -> tuple[int, int] | Any:
        """The `(row, col)` of the cell to act, or `None` in an afterstate. It is not pending."""
        row, col = divmod(headers_of(self)["active"].item(), self._rules.shape[1] + 2)
        return None if self.player is None else (row - 1, col - 1)

    @property
    def player(self) -> int | Any:
        """The player to move, 0 or 1, or `None` in an afterstate. After the end, the last mover."""
        byte = self._states.item
        return None if byte(OFFSETS["afterstate"]) else byte(OFFSETS["player"])

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return bool(self._states.item(OFFSETS["over"]))

    @property
    def winner(self) -> int | None:
        """The winner, 0 or 1. It is `None` for a draw, and until the game is over."""
        winner = self._states.item(OFFSETS["winner"])
        return None if winner == NOBODY else winner

    @property
    def events(self) -> list[Event]:
        """The turns that the player to move has witnessed, from its own previous move on.

        Only a game under fog records them. In an afterstate, they are the last mover's.
        """
        return listed_events(events_of(self))

    def legal_directions(self) -> list[Direction]:
        """`HOLD`, and each direction that stays on the board and out of mountains.

        The list is empty in an afterstate, and once the game is over.
        """
        return _DIRECTIONS_BY_BITS[_legal_bits(self._states)].copy()

    def move(self, direction: Direction | int, fraction: float = 1.0, advance: bool = True) -> None:
        """Play the active cell's move, and run on to the next decision.

        Args:
            direction: Where to send units, in the board's frame.
            fraction: The share of the stack to send: above 0, and at most 1.
            advance: With `False`, stop in the afterstate. That is before chance picks the next
                cell, and after the reinforcement if the move ended the round.

        Raises:
            ValueError: For an illegal direction or fraction, in an afterstate, or after the end.
                The game is then unchanged.
        """
        play_checked(self, 0, direction, fraction, flag("advance", advance))

    def activate(self, cell: tuple[int, int] | None = None) -> None:
        """Resolve chance in an afterstate: pick the cell that acts next.

        Args:
            cell: The `(row, col)` of a pending cell. All are equally likely in real play. An empty
                cell is skipped, and the game then waits for chance again. With `None`, the game's
                own order runs on to the next decision, if the game is not already at one.

        Raises:
            ValueError: If `cell` is given and is not pending, or the game is in no afterstate.
        """
        if cell is None:
            chance.advance(self._states)
        elif self.over:
            raise InputError("the game is over, so there is no cell to activate")
        else:
            chance.activate(self, np.array([checked_cell("cell", cell, self.shape)]))

    def determinize(self, seed: int | None, memory: bool = False) -> Self:
        """Return a copy in which all that is hidden from the mover is drawn anew.

        Hidden are the order of activation and, under fog, the unseen stacks. Search on such
        copies, because a plain `copy()` knows the future.

        Args:
            seed: Fixes the draw.
            memory: Draw the unseen stacks around `belief`, and not from the present view alone.
        """
        world = self.copy()
        seeds = np.array([checked_seed(seed)], np.uint64)
        chance.determinize(world._states, seeds, flag("memory", memory))
        return world

    def _repr_png_(self) -> bytes:
        return above("render.picture:png")(self)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self.copy())  # without the move log of an env that records it

    def __repr__(self) -> str:
        status = f"player {self.player} to move {self.active}" if self.active else "an afterstate"
        if self.over:
            status = "drawn" if self.winner is None else f"won by player {self.winner}"
        return f"<Game {as_board(self.shape)}, round {self.round}, {status}>"


def assembled(
    cls: type[AnyGame],
    rules: Rules,
    grids: dict[str, Any],
    cell: tuple[int, int],
    round: int,
    seed: int | None,
) -> AnyGame:
    """Build a game from the grids and the active cell that `checked_position` returns."""
    game = cls._holding(blank_states(1, rules), rules)
    header = headers_of(game)[0]
    header.round_number = whole_number("round", round, 1, rules.max_rounds)
    header.seed = checked_seed(seed)
    header.active = index_of(header, *cell)
    header.player = grids["owner"][cell]
    header.winner = NOBODY
    write_grids(game, np.arange(1), grids)
    draw_rules(game, np.arange(1))
    survey_all(game._states)
    game._rules = rules_at(game, 0)
    return game


def rules_at(games: Games, env_id: int) -> Rules:
    return read_rules(games._rules, *map(headers_of(games)[env_id].__getitem__, IN_HEADER))


def game_at(games: Games, env_id: int) -> Game:
    """A copy of one game."""
    rules = rules_at(games, env_id)
    return Game._holding(games._states[env_id, None, : row_bytes(rules)].copy(), rules)


def seed_of(game: Game) -> int:
    """The game's seed. With the round number, it fixes the hidden activation order."""
    return headers_of(game)["seed"].item()


def checked_game(game: object) -> Game:
    if not isinstance(game, Game):
        raise InputError(f"expected a gridwar_env.Game, not {shown(game)}")
    return game


def at_decision(game: Game) -> Game:
    """Return a user's game if a move is due in it, and raise otherwise."""
    if checked_game(game).over:
        raise InputError("the game is over, so there is no move to make")
    if game.player is None:
        raise InputError("the game waits for chance, so no move is due: call activate() first")
    return game
