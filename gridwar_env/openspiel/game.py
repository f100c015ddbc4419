"""The game and its states, on the compiled engine. Actions are in the board's frame."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Self

import numpy as np
import pyspiel

from gridwar_env.checks import InputError, shown, whole_number
from gridwar_env.game import chance
from gridwar_env.game.actions import MAX_FRACTIONS
from gridwar_env.game.game import Game, checked_game
from gridwar_env.game.games import grids_of, headers_of
from gridwar_env.game.moves import Direction, Move
from gridwar_env.game.rule_checks import BLIND_NAME
from gridwar_env.game.rules import DEFAULT_SIZE, RANGED, Rules
from gridwar_env.game.streams import checked_seed
from gridwar_env.openspiel.observer import Observer, described

NAME = "gridwar"
# OpenSpiel gives each parameter one type, so 0 and "" stand for `None`.
PARAMETERS = {
    "size": 0,
    "cols": 0,
    "max_rounds": Rules.max_rounds,
    "tiebreak": "",
    "fog": 0,
    "blind": False,
    "map": "",
    "terrain": 0.0,
    **{name: getattr(Rules, name) for name in RANGED},
    "splits": 1,
    "seed": 0,
}


def _game_type(fog: bool) -> pyspiel.GameType:
    kind = pyspiel.GameType
    return kind(
        short_name=NAME,
        long_name="GridWar",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION
        if fog
        else kind.Information.PERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=2,
        min_num_players=2,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification=PARAMETERS,
    )


class _Position(Game):
    """A game without an order of activation. OpenSpiel clones a state by deep copies."""

    @classmethod
    def of(cls, game: Game) -> Self:
        position = cls._holding(game._states.copy(), game.rules)
        chance.forget_order(position._states)
        return position

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()


class GridWarGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, params: dict[str, Any] | None = None, rules: Rules | None = None) -> None:
        given = PARAMETERS | (params or {})
        self.rules = rules or _rules_of(given)
        self.splits = whole_number("splits", given["splits"], 1, MAX_FRACTIONS)
        self.starts = _starts(self.rules, given["seed"])
        info = pyspiel.GameInfo(
            num_distinct_actions=1 + 4 * self.splits,
            max_chance_outcomes=self.rules.area,
            num_players=2,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=min(self.rules.area * self.rules.max_rounds, 2**29),
        )
        super().__init__(_game_type(bool(self.rules.fog)), info, params or {})

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickle skips `__init__`. With the rules, a copy needs no map file.
        return type(self), (self.get_parameters(), self.rules)

    def new_initial_state(self) -> "GridWarState":
        return GridWarState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.max_game_length() + 1

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Observer:
        if isinstance(iig_obs_type, dict):  # without a type, C++ passes the parameters first
            iig_obs_type, params = None, iig_obs_type
        if params:
            raise InputError(f"GridWar's observer takes no parameters, not {shown(params)}")
        kind = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        return Observer(self.starts[0], kind)


def _rules_of(given: dict[str, Any]) -> Rules:
    rows = given["size"] or (DEFAULT_SIZE if given["cols"] else None)
    options = {name: given[name] for name in ("max_rounds", "terrain", *RANGED)}
    options |= {name: given[name] or None for name in ("tiebreak", "map", "fog")}
    options |= {"size": (rows, given["cols"]) if given["cols"] else rows}
    options["fog"] = BLIND_NAME if given["blind"] else options["fog"]
    return Rules(**options)


def _starts(rules: Rules, seed: int) -> list[_Position]:
    """The start afterstates. A plain board with a centre cell has two, one for each owner of it."""
    games = [Game(seed=seed, **rules.rule_options())]
    while rules.area % 2 and not (rules.map or rules.terrain or len(games) == 2):
        game = Game(seed=(seed := seed + 1), **rules.rule_options())
        games += [game] * bool((game.owner != games[0].owner).any())
    starts = [_Position.of(game) for game in sorted(games, key=lambda game: game.owner.sum())]
    for start in starts:
        grids_of(start, "pending")[:] = is_open = start.owner >= 0
        header = headers_of(start)[0]
        header.pending, header.afterstate = is_open.sum(), True
        if rules.fog:
            chance.fit_memories(start._states, False)
    return starts


class GridWarState(pyspiel.State):  # type: ignore[misc]
    """A chance outcome is a pending cell, `row * cols + col`, or at first the centre's owner."""

    def __init__(self, game: GridWarGame) -> None:
        super().__init__(game)
        self.splits = game.splits
        self.position = game.starts[0].copy() if len(game.starts) == 1 else None
        self.origin: _Position | None = None  # of a state under fog that `from_game` made

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickle holds the game as text, which rounds numbers and garbles maps.
        return _deserialized, (self.get_game(), self.serialize())

    def __deepcopy__(self, memo: object) -> Self:
        return self.clone()

    def current_player(self) -> int:
        if self.is_terminal():
            return pyspiel.PlayerId.TERMINAL
        player = self.position.player if self.position else None
        return pyspiel.PlayerId.CHANCE if player is None else player

    def is_terminal(self) -> bool:
        return self.position is not None and self.position.over

    def returns(self) -> list[float]:
        winner = self.position.winner if self.position else None
        return [0.0, 0.0] if winner is None else [1.0 - 2 * winner, 2.0 * winner - 1]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        cells = np.flatnonzero(self.position.pending).tolist() if self.position else [0, 1]
        return [(cell, 1 / len(cells)) for cell in cells]

    def move_of(self, action: int) -> Move:
        share, way = divmod(whole_number("action", action, 0, 4 * self.splits) - 1, 4)
        return (
            Move(Direction(way + 1), (share + 1) / self.splits) if action else Move(Direction.HOLD)
        )

    def _legal_actions(self, player: int) -> list[int]:
        ways = self.position.legal_directions()[1:] if self.position else []
        return [0, *(4 * share + way for share in range(self.splits) for way in ways)]

    def _apply_action(self, action: int) -> None:
        if self.position is None:
            self.position = self.get_game().starts[whole_number("the owner", action, 0, 1)].copy()
        elif self.position.player is None:
            self.position.activate(divmod(action, self.position.shape[1]))
        else:
            self.position.move(*self.move_of(action), advance=False)

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            direction, fraction = self.move_of(action)
            return direction.name + (f" {fraction:.3g}" if fraction < 1 else "")
        if self.position is None:
            return f"the centre to player {action}"
        return f"cell {divmod(action, self.position.shape[1])}"

    def earlier_states(self) -> Iterator["GridWarState"]:
        """Play the history again, and yield one state, at the start and after each action."""
        state = GridWarState(self.get_game())
        state.position = self.origin.copy() if self.origin else state.position
        yield state
        for action in self.history():
            state.apply_action(action)
            yield state

    def __str__(self) -> str:
        return described(self.position)


def _deserialized(game: GridWarGame, serialized: str) -> GridWarState:
    return game.deserialize_state(serialized)


pyspiel.register_game(_game_type(fog=False), GridWarGame)


def from_game(game: Game, splits: int = 1) -> GridWarState:
    """Convert a game to an OpenSpiel state, which has no history and no order of activation.

    Args:
        game: A `gw.Game`.
        splits: The game's parameter: a move sends a multiple of 1 / `splits` of its stack.

    Returns:
        A state of the OpenSpiel game "gridwar".

    Raises:
        ValueError: If `game` is no `Game`.

    Example:
        >>> import gridwar_env.openspiel
        >>> game = gw.Game(size=4, seed=0)
        >>> gridwar_env.openspiel.from_game(game).current_player() == game.player
        True
    """
    state = _loaded(checked_game(game).rules, splits).new_initial_state()
    state.position = _Position.of(game)
    state.origin = state.position.copy() if game.fog else None  # each clone copies it
    return state


def to_game(state: GridWarState, seed: int | None = 0) -> Game:
    """Convert an OpenSpiel state to a `gw.Game`.

    Args:
        state: A state of the OpenSpiel game "gridwar".
        seed: Fixes the game's order of activation from here on.

    Returns:
        The game. A chance node gives an afterstate.

    Raises:
        ValueError: If chance has yet to pick the owner of the centre cell.

    Example:
        >>> from gridwar_env.openspiel import from_game, to_game
        >>> to_game(from_game(gw.Game(size=4, seed=0))).shape
        (4, 4)
    """
    if not isinstance(state, GridWarState) or state.position is None:
        raise InputError(
            f"expected a state of gridwar in which the board is laid out, not {shown(state)}"
        )
    game = Game._holding(state.position._states.copy(), state.position.rules)
    headers_of(game)["seed"] = checked_seed(seed)
    return game


@lru_cache(maxsize=16)
def _loaded(rules: Rules, splits: int) -> GridWarGame:
    """Load the OpenSpiel game for these rules. A seeded start may differ from the position's."""
    given = rules.rule_options() | {
        "size": rules.shape[0],
        "cols": rules.shape[1],
        "splits": splits,
    }
    given |= {"fog": 0, "blind": True} if rules.fog == BLIND_NAME else {}
    given |= {"map": rules.map.spec()} if rules.map else {}
    return pyspiel.load_game(
        NAME, {name: value for name, value in given.items() if value is not None}
    )
