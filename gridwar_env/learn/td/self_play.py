"""Plays training games, and records a sample of their afterstates as the network's inputs."""

from typing import Annotated, NamedTuple, Protocol

import numpy as np

from gridwar_env._jit import Records, bound, compiled, inlined, kernel, record_dtype, signed
from gridwar_env.agents.agent import Agent, agent_seeds
from gridwar_env.agents.compiled import Values
from gridwar_env.agents.rng import RNG, Rng, draw, gumbel
from gridwar_env.agents.value.afterstates import (
    WHOLE_BOARD,
    Evaluator,
    evaluator,
    find_gains,
    scale_units,
    score_weight,
    stretched_lead,
    value_of,
)
from gridwar_env.agents.value.inputs import (
    FARTHEST_FRONT,
    INPUTS,
    describe,
    encode,
    is_scored,
    rules_row,
)
from gridwar_env.agents.value.network import forward
from gridwar_env.agents.value.stored import ValueData
from gridwar_env.game.actions import count_actions, decode
from gridwar_env.game.chance import draw_stacks
from gridwar_env.game.games import Games, headers_of
from gridwar_env.game.memory import belief_of
from gridwar_env.game.moves import HOLD
from gridwar_env.game.rounds import play, run_to_next_decision
from gridwar_env.game.rules import Rules
from gridwar_env.game.starts import blank_states, start
from gridwar_env.game.state import BOTH, Cells, Header, Seats, States, copy_game, is_to_move, unpack
from gridwar_env.game.streams import Seeds, uniform
from gridwar_env.game.worth import lead

TOPIC = "TD learning"
MOST_POSITIONS = 1024  # recorded in one game. A game that reaches this is truncated.
MOST_CELLS = 2**21  # the same limit, on the cells of all of a game's recorded positions
KEPT_IN_A_ROUND = 20  # positions recorded in a round, if every cell moves
DECIDED = 0.45  # the lead at which most games are truncated
TO_THE_END = 1 / 16  # the share of the games that go on past `DECIDED`
WON = 0.9  # the lead at which those longer games are truncated
LOPSIDED = 0.2  # a game that starts with a larger lead is played to its end


class Position(Protocol):
    start: Annotated[int, np.int64]  # the index of its first cell in the inputs
    cells: Annotated[int, np.int64]  # the number of cells that the network scores
    round_number: Annotated[int, np.int64]
    stretched: Annotated[float, np.float64]  # atanh(lead). Values are from player 0's side.
    truth: Annotated[float, np.float64]  # the same, but under fog of the real game
    weight: Annotated[float, np.float64]  # of the network's score, in `value_of`
    value: Annotated[float, np.float64]
    target: Annotated[float, np.float64]


class Track(Protocol):
    """The state of one game's recording."""

    count: Annotated[int, np.int64]  # the positions recorded so far
    start: Annotated[int, np.int64]  # the index of its next cell in the inputs
    moves: Annotated[int, np.int64]  # of the learner
    cut_at: Annotated[float, np.float64]  # the lead that truncates it, or 0 once it is done


class Actor(NamedTuple):
    tools: Evaluator
    gains: Values
    noise: float
    rngs: Records
    tracks: Records
    positions: Records  # a row for each game
    inputs: Records  # likewise
    memory: bool
    imagined: States  # room for one game


POSITION = record_dtype(Position)


def room_for_game(area: int) -> int:
    """The number of cells of input to reserve for one game."""
    return min(MOST_POSITIONS * area, MOST_CELLS)


@inlined
def _explore(header: Header, cells: Cells, actor: Actor, rng: Rng) -> int:
    """Sample an action from the softmax of the moves' gains, by the Gumbel-max trick."""
    find_gains(header, cells, actor.tools, actor.gains)
    best = HOLD
    for action in range(len(actor.gains)):
        actor.gains[action] += actor.noise * gumbel(rng)
        best = action if actor.gains[action] > actor.gains[best] else best
    return best


@compiled
def _keep(header: Header, cells: Cells, truth: float, actor: Actor, env_id: int) -> None:
    """Record a position, flipped vertically half the time."""
    track, tools, inputs = actor.tracks[env_id], actor.tools, actor.inputs[env_id]
    position = actor.positions[env_id, track.count]
    position.start, position.round_number = track.start, header.round_number
    position.stretched, position.weight = stretched_lead(header), score_weight(header)
    position.truth = truth
    encode(header, cells, tools.codes, signed(header.active), WHOLE_BOARD)
    rules, up = rules_row(header), 1 if uniform(draw(actor.rngs[env_id])) < 0.5 else -1
    score = 0.0
    for index in range(len(cells) if min(header.owned[0], header.owned[1]) else 0):
        if is_scored(cells[index]):
            own = inputs[track.start]
            describe(header, cells, tools.codes, index, rules, up, own)
            # On a wide board, a network that fitted the cost of the whole march would offset it
            # with a bonus for being far from the front, and stacks would stop where that ends.
            if tools.scale > 1:
                own.front_distance = min(own.front_distance, FARTHEST_FRONT)
            score += forward(tools.network, own, tools.hidden)
            track.start += 1
    position.cells = track.start - position.start
    position.value = value_of(position.stretched, position.weight, score)
    track.count += 1


def _play_turns(states: States, actor: Actor, seats: Seats) -> None:
    """Like `Player.play_turns`, but it records positions, and marks truncated games over.

    Under fog it records one player's afterstates, as that player imagined them when it chose. So
    their values learn what comes of acting on a belief.
    """
    room = actor.inputs.shape[1]
    for env_id, seat in enumerate(seats):
        header, cells = unpack(states, env_id)
        rng, track, area = actor.rngs[env_id], actor.tracks[env_id], header.rows * header.cols
        scale_units(header, actor.tools.scale)
        while is_to_move(header, seat):
            seen, board = header, cells
            if header.fog and actor.memory:
                seen, board = belief_of(header, cells, header.player)
            elif header.fog:
                copy_game(header, cells, actor.imagined)
                seen, board = unpack(actor.imagined, 0)
                draw_stacks(seen, board, draw(rng), False)
            scale_units(seen, actor.tools.scale)
            direction, fraction = decode(
                0, _explore(seen, board, actor, rng), actor.tools.fractions
            )
            is_viewer = header.fog != 0 and header.player == env_id % 2
            is_due = is_viewer and uniform(draw(rng)) * area < KEPT_IN_A_ROUND
            if is_due:
                copy_game(seen, board, actor.imagined)
                seen, board = unpack(actor.imagined, 0)
                play(seen, board, direction, fraction, False)
            play(header, cells, direction, fraction, False)
            track.moves += 1
            is_full = track.count + 1 == MOST_POSITIONS or track.start + 2 * area > room
            header.over |= is_full or abs(lead(header, 0)) > track.cut_at
            if not (header.fog or header.over):
                is_due = uniform(draw(rng)) * area < KEPT_IN_A_ROUND
            if is_due and not header.over:
                _keep(seen, board, stretched_lead(header), actor, env_id)
            run_to_next_decision(header, cells)
        if header.over and track.cut_at:
            _keep(header, cells, stretched_lead(header), actor, env_id)
            track.cut_at = 0.0
        scale_units(header, 1.0)


_play_turns = kernel(_play_turns, TOPIC)


class Job(NamedTuple):
    """Some games that one thread plays."""

    rules: Rules
    seeds: Seeds
    opponent: Agent | None  # `None` for self-play
    noise: float


class Played(NamedTuple):
    """One game. Each position's `start` counts from the beginning of its `inputs`."""

    positions: Records
    inputs: Records
    moves: int  # of the learner


def _actor(data: ValueData, rules: Rules, count: int, noise: float) -> Actor:
    rngs, tracks = np.zeros(count, RNG), np.zeros(count, record_dtype(Track))
    positions = np.empty((count, MOST_POSITIONS), POSITION)
    inputs = np.empty((count, room_for_game(rules.area)), INPUTS)
    tools, gains = evaluator(data, rules.shape), np.zeros(count_actions(data.fractions))
    arrays, imagined = (rngs, tracks, positions, inputs), blank_states(1, rules)
    return Actor(tools, gains, float(noise), *arrays, data.memory, imagined)


def compile_playing(data: ValueData, rules: Rules) -> None:
    bound(_play_turns, (blank_states(1, rules), _actor(data, rules, 1, 0), np.zeros(1, np.int8)))


def play_games(data: ValueData, job: Job) -> list[Played]:
    count, env_ids = len(job.seeds), np.arange(len(job.seeds))
    games = Games._holding(blank_states(count, job.rules), job.rules)
    start(games, env_ids, job.seeds)
    seats = np.full(count, BOTH, np.int8) if job.opponent is None else (env_ids % 2).astype(np.int8)
    actor = _actor(data, job.rules, count, job.noise)
    rngs, tracks, positions, inputs = actor.rngs, actor.tracks, actor.positions, actor.inputs
    rngs["seed"] = agent_seeds(job.seeds, seats)
    tracks["cut_at"] = np.where(rngs["seed"] < TO_THE_END * 2**32, WON, DECIDED)
    tracks["cut_at"][[abs(lead(header, 0)) > LOPSIDED for header in headers_of(games)]] = 1.0
    play_turns = bound(_play_turns, (games._states, actor, seats))
    if job.opponent is not None:
        opponent, others = job.opponent.player(games), 1 - seats
        opponent.reset(env_ids, agent_seeds(job.seeds, others))
    while tracks["cut_at"].any():
        play_turns()
        if job.opponent is not None:
            opponent.play_turns(others)
    return [
        Played(positions[k, : track["count"]], inputs[k, : track["start"]], int(track["moves"]))
        for k, track in enumerate(tracks)
    ]
