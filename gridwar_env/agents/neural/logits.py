"""Players that decide from observations: by a network's logits, or by a function of the masks."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gridwar_env._jit import Records, kernel
from gridwar_env.agents.agent import FIRST, ActionValues, Agent
from gridwar_env.agents.neural.dense import Array
from gridwar_env.agents.python import PythonPlayer
from gridwar_env.agents.rng import gumbel
from gridwar_env.agents.user_code import (
    AgentError,
    TooSlowError,
    as_array,
    blamed_on,
    name_of,
    object_version,
)
from gridwar_env.checks import InputError, prefixed, shown, whole_numbers
from gridwar_env.encoding.encoder import Encoder
from gridwar_env.encoding.kinds import kind_of, shapes_on
from gridwar_env.encoding.observations import Observations, Observer, observe_movers, observer
from gridwar_env.game.actions import (
    Actions,
    Fractions,
    Masks,
    count_actions,
    refuse_masked,
    to_move,
)
from gridwar_env.game.game import Game
from gridwar_env.game.games import Games, holds_terrain
from gridwar_env.game.moves import Direction
from gridwar_env.game.rules import Rules, as_board
from gridwar_env.game.state import EnvIds
from gridwar_env.game.streams import Seeds

ActionFunction = Callable[[Observations, Masks], ArrayLike]


class Network(NamedTuple):
    """The parts of an agent that plays by logits."""

    logits: Callable[[Observations], Any]
    observation: str | Encoder
    sample: bool
    takes: tuple[int | None, ...] | None = None  # the shape of an observation, as far as known
    knows_masks: bool = True
    trial: Callable[[Observations], Any] | None = None  # `logits`, to try before any game
    memory: bool = False  # under fog, it observes its belief as if that were the game

    def fits(self, shape: tuple[int, ...]) -> bool:
        takes = self.takes or shape
        return len(takes) == len(shape) and all(
            a in (None, b) for a, b in zip(takes, shape, strict=True)
        )

    def check_shape(self, name: str, shape: tuple[int, ...], where: str, hint: str = "") -> None:
        if not self.fits(shape):
            raise InputError(
                f"{name} takes observations of shape {str(self.takes).replace('None', 'any')}, but "
                f"{where} the observation {shown(self.observation)} has the shape {shape}{hint}"
            )


def network_agent(name: str, version: str, network: Network, **more: Any) -> Agent:
    sees_terrain = kind_of(network.observation).shows_terrain
    return Agent(name, version, NetworkPlayer, network, sees_terrain=sees_terrain, **more)


def function_agent(act: ActionFunction, seeing: Observer, shares: Fractions, strict: bool) -> Agent:
    """An env's opponent that sees and acts as the env's learner does."""
    parts = FunctionPlayer, (act, seeing, strict), tuple(shares)
    return Agent(name_of(act), object_version(name_of(act)), *parts, is_known=False, may_fail=True)


def try_out(agent: Agent, rules: Rules | Games) -> None:
    """Refuse a network that cannot play under these rules, or it would forfeit every game."""
    if isinstance(agent.parts, Network):
        game = rules if isinstance(rules, Games) else Game(seed=0, **rules.rule_options())
        seeing = _observer(agent, game)
        if trial := agent.parts.trial:
            observations, _ = observe_movers(seeing, game, np.zeros(2, np.intp))
            checked_logits(agent, trial(observations), 2)


def check_fit(agent: Agent, levels: Any) -> None:
    """Like `try_out`, without calling the network."""
    if isinstance(agent.parts, Network):
        _observer(agent, levels)


def checked_logits(agent: Agent, given: Any, count: int) -> Array:
    name, shape = agent.name, (count, count_actions(agent.fractions))
    if not isinstance(given, np.ndarray) or given.dtype.kind not in "fiub":
        raise AgentError(f"{name} must return an array of logits, not {shown(given)}")
    if given.shape != shape:
        raise AgentError(
            f"{name} must return logits in the shape (observations, {shape[1]}) for the fractions "
            f"{agent.fractions}, and returned {given.shape} for a batch of {count}"
        )
    logits = np.array(given, np.float32, order="C")
    # A logit of −inf rules its action out.
    if not (np.isfinite(logits).all() or np.isfinite(logits.max(axis=1)).all()):
        raise AgentError(f"{name} returned logits that are NaN or infinite")
    return logits


def _observer(agent: Agent, games: Games) -> Observer:
    """The observer for these games. With "local", mountains look like the board's edge."""
    network, actions = agent.parts, count_actions(agent.fractions)
    seeing = observer(network.observation, games._rules.size, actions, network.memory)
    if seeing.kind.is_whole_board and not seeing.kind.shows_terrain and holds_terrain(games):
        raise InputError(
            f"{agent.name} sees the observation {seeing.name!r}, which cannot show terrain. "
            f"Train a policy with the observation {seeing.kind.on_terrain!r}"
        )
    shape = seeing.encoder.space.shape if seeing.encoder else seeing.shape
    if not network.fits(shape or ()):
        others = (name for name, own in shapes_on(games.shape).items() if network.fits(own))
        hint = "".join(f". It fits observation={name!r}" for name in others)
        network.check_shape(agent.name, shape, f"on {as_board(games.shape)}", hint)
    return seeing


@kernel
def _pick(
    logits: Array, masks: Masks, sample: bool, rngs: Records, env_ids: EnvIds, actions: Actions
) -> None:
    for place, env_id in enumerate(env_ids):
        actions[place], best = 0, -math.inf
        for action in range(masks.shape[1]):
            if masks[place, action]:
                score = np.float64(logits[place, action])
                if sample:
                    score += gumbel(rngs[env_id])
                if score > best:
                    actions[place], best = action, score


class NetworkPlayer(PythonPlayer):
    """Plays the best action that the mask allows, or samples one."""

    _pads = False  # JAX compiles for each batch size, so its batches are padded to a power of two
    _has_played = False

    def sit(self, games: Games) -> None:
        super().sit(games)
        self._observer = _observer(self.agent, games)

    def reset(self, env_ids: EnvIds, seeds: Seeds) -> None:
        super().reset(env_ids, seeds)
        _observer(self.agent, self.games)  # a start position may have brought terrain

    def warm_up(self) -> None:
        self._choose(self.games, FIRST, FIRST)  # `reset` undoes its draws

    def actions(self, games: Games, env_ids: EnvIds) -> Actions:
        _observer(self.agent, games)
        return super().actions(games, env_ids) if len(env_ids) else np.empty(0, np.int64)

    def action_values(self, game: Game) -> ActionValues:
        return self._values(game, *observe_movers(_observer(self.agent, game), game, FIRST), 0)

    def _values(self, game: Game, seen: Observations, masks: Masks, place: int) -> ActionValues:
        """Of the decision at `place`, among those that it makes for this game at once."""
        logits, ids = self._logits(seen), FIRST.repeat(len(seen))
        chosen = self._picked(logits, masks, self.rngs[:1].copy(), ids)[place]
        legal = np.where(masks[place] | (not self.agent.parts.knows_masks), logits[place], -np.inf)
        legal[0] = max(legal[0], np.finfo(np.float32).min)  # hold if all logits are −inf
        weights = np.exp(legal.astype(float) - legal.max())
        ways = [to_move(game, each, self.agent.fractions).direction for each in range(len(legal))]
        chances = np.bincount(ways, weights / weights.sum(), len(Direction)).tolist()
        scores = {way: chances[way] for way in game.legal_directions()}
        return ActionValues(ways[chosen], "probability", scores)

    def _choose(self, games: Games, rows: EnvIds, env_ids: EnvIds) -> Actions:
        observations, masks = observe_movers(self._observer, games, rows)
        return self._picked(self._logits(observations), masks, self.rngs, env_ids)

    def _picked(self, logits: Array, masks: Masks, rngs: Records, env_ids: EnvIds) -> Actions:
        network, actions = self.agent.parts, np.empty(len(env_ids), np.int64)
        allowed = masks if network.knows_masks else np.ones_like(masks)
        _pick(logits, allowed, network.sample, rngs, env_ids, actions)
        return actions

    def _logits(self, observations: Observations) -> Array:
        if not self.agent.may_fail:
            return self.agent.parts.logits(observations)
        try:
            logits = self._called(observations)
        except TooSlowError:
            raise
        except AgentError as error:
            self._refuse_if_another_fits(error)
            if not error.__cause__:
                raise
            raise AgentError(
                f"{error}. It was given {self._input()}, in the shape {observations.shape[1:]}"
            ) from error.__cause__
        self._has_played = True
        return logits

    def _input(self) -> str:
        return f"the observation {shown(self.agent.parts.observation)}"

    def _called(self, observations: Observations) -> Array:
        agent, count = self.agent, len(observations)
        if self._pads:
            observations = observations[np.arange(1 << (count - 1).bit_length()) % count]
        with blamed_on(agent.name):
            given = self._in_time("act_batch", agent.parts.logits, observations)
            self._pads, given = type(given).__module__.startswith("jax"), as_array(given)
        return checked_logits(agent, given, len(observations))[:count]

    def _refuse_if_another_fits(self, error: AgentError) -> None:
        """A network that fails at once most often expects another observation."""
        own, shapes = self.agent.parts.observation, shapes_on(self.games.shape)
        if self._has_played or own not in shapes:
            return
        fitting = []
        for name, shape in shapes.items():
            with suppress(AgentError):
                self._called(np.ones((2, *shape), np.float32))
                fitting.append(name)
        if fitting and own not in fitting:
            raise InputError(
                f"{self.agent.name} does not fit the observation {own!r}, but it fits "
                f"{fitting[0]!r}: give observation={fitting[0]!r} ({error})"
            ) from error


class FunctionPlayer(PythonPlayer):
    def _choose(self, games: Games, rows: EnvIds, env_ids: EnvIds) -> Actions:
        act, seeing, strict = self.agent.parts
        observations, masks = observe_movers(seeing, games, rows)
        with blamed_on("the opponent function, called with (observations, masks),"):
            given = act(observations, masks)
        with prefixed("the opponent function returned bad actions: "):
            actions = whole_numbers("action", given, rows.shape, 0, seeing.actions - 1)
        if strict:
            refuse_masked(games, rows, actions, self._shares)
        return actions
