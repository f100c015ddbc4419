"""The batched protocol: for users' agents, and for the built-ins."""

import time

import gymnasium
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.agents.load import load
from gridwar_env.evaluation import schedule
from gridwar_env.evaluation.records.archive import read_records
from gridwar_env.game.games import cells_of, headers_of
from gridwar_env.game.state import ORDER_BITS
from tests.boards import snapshot
from tests.evaluation import agents
from tests.evaluation.results import AGENTS, SMALL, outcome

PAIRS = {
    "no memory": (agents.OneByOne, agents.AllAtOnce),
    "memory": (agents.CountingAlone, agents.Counting),
}


@pytest.fixture
def played(tmp_path):
    """The games of a match, without the agents' names and times."""
    numbers = iter(range(100))

    def play(a, b="random", **options):
        path = tmp_path / f"{next(numbers)}.jsonl"
        name = gw.match(
            a, b, records=path, **{"games": 12, "seed": 0, **SMALL, **options}
        ).versions[0]
        games = read_records(path)[0]
        return {
            (g.seed, g.versions.index(name)): (g.winner, g.ending, g.rounds, g.moves) for g in games
        }

    return play


@pytest.mark.parametrize("fog", [None, "blind"])
@pytest.mark.parametrize("kind", PAIRS)
def test_act_and_act_batch_play_the_same_games_at_any_batch_size(kind, fog, played, monkeypatch):
    single, batched = PAIRS[kind]
    expected = played(single(), fog=fog)
    assert len(set(expected.values())) > 6
    for games_at_once in (1, 5, 12):
        monkeypatch.setattr(schedule, "USERS_JOB_CELLS", 16 * games_at_once)
        assert played(batched(), fog=fog) == expected


def test_a_class_and_a_function_that_makes_an_agent_play_as_their_objects_do(played):
    assert played(f"{AGENTS}:Counting") == played(agents.Counting())
    assert played(f"{AGENTS}:forward") == played(agents.forward())


@pytest.mark.parametrize("opponent", ["greedy", "expectimax:worlds=1"])
def test_a_match_asks_for_all_games_at_once(opponent):
    sizes = []

    class Idle:
        def reset_batch(self, env_ids, seeds):
            sizes.append(len(env_ids))

        def act_batch(self, games, env_ids):
            return [0] * len(games)

    result = gw.match(Idle(), opponent, games=400, max_rounds=1)
    assert (sizes, result.batched) == ([400], (True, True))


def test_the_two_sides_of_one_object_do_not_share_a_memory():
    agent, options = agents.Counting(), {"games": 12, **SMALL}
    expected = gw.match(agents.CountingAlone(), agents.CountingAlone(), **options)
    assert outcome(gw.match(agent, agent, **options)) == outcome(expected)


def steps_against(opponent, between=lambda: None):
    env = gymnasium.make_vec("GridWarLocal-v1", 6, opponent=opponent, size=3, max_rounds=3)
    seen = [env.reset(seed=0)[0]]
    for number in range(40):
        if number in (2, 20):
            between()
        seen.append(env.step(np.full(6, 2))[0])
    return np.array(seen)


def test_an_envs_opponent_keeps_its_memory_through_new_games_and_matches_in_between():
    agent, expected = agents.Counting(), steps_against(agents.CountingAlone())
    found = steps_against(agent, lambda: gw.match(agent, "hold", games=2, size=2, max_rounds=1))
    assert (found == expected).all()
    assert agent.counts == {}


def test_a_dataset_and_a_playout_take_a_batched_agent(tmp_path, monkeypatch):
    monkeypatch.setenv("MINARI_DATASETS_PATH", str(tmp_path))
    actions, ends = [], []
    for number, kind in enumerate(PAIRS["memory"]):
        dataset = gw.record_dataset(f"set-v{number}", kind(), games=2, size=3, max_rounds=4)
        actions.append([episode.actions.tolist() for episode in dataset])
        (games := gw.GameBatch(3, 0, **SMALL)).play_out(kind())
        ends.append(games.units.tolist())
    assert (actions[0], ends[0]) == (actions[1], ends[1])


class Prying:
    """It keeps all that it is shown, and then wrecks it."""

    def __init__(self):
        self.seen = []

    def act_batch(self, games, env_ids):
        self.seen.append(games._states.tobytes())
        games.play_out("rush")
        env_ids[:] = 0
        return np.zeros(len(games), int)


def test_a_batched_agent_sees_nothing_hidden_and_changes_no_real_game():
    real = gw.GameBatch(8, 0, fog="blind")
    real.play_out("greedy", moves=100)
    other, plain, seen = real.determinize(1), real.copy(), []
    assert (other.units != real.units).any()
    assert ((cells_of(other)["packed"] ^ cells_of(real)["packed"]) & ORDER_BITS).any()
    assert (headers_of(other)["seed"] != headers_of(real)["seed"]).all()
    for games in (real, other):
        games.play_out(agent := Prying(), moves=1)
        seen.append(agent.seen)
    assert seen[0] == seen[1]
    plain.play_out("hold", moves=1)
    assert list(map(snapshot, real)) == list(map(snapshot, plain))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raises", "in act_batch, raised KeyError: '<b>lost</b>' (agents.py, line"),
        ("overshoots", "must be a whole number from 0 to 4, not 5"),
        ("wavers", "actions must be whole numbers, not float64"),
        ("mumbles", "actions must be whole numbers, not object"),
        ("sleeps", "took more than 0.1 s in act_batch"),
    ],
)
def test_only_the_games_in_which_it_fails_are_forfeits(fault, cause, played):
    options = {"games": 4, "move_timeout": 0.1 if fault == "sleeps" else 30}
    assert played(agents.FaultyBatch(fault), "hold", **options) == played(
        agents.Faulty("raises"), "hold", games=4
    )
    ((found, count),) = gw.match(
        agents.FaultyBatch(fault), "hold", **options, **SMALL
    ).forfeits.items()
    assert (cause in found, count) == (True, 2)


def test_a_crash_of_a_class_costs_only_its_game_and_the_replays_are_whole(tmp_path):
    spec = f"{AGENTS}:FaultyBatch:fault=crashes"
    result = gw.match(spec, "hold", games=2, replays=tmp_path, **SMALL)
    assert (result.draws, list(result.forfeits.values())) == (1, [1])
    assert sorted(gw.Replay.load(each).game().round for each in tmp_path.glob("*.json")) == [2, 12]


class Alone:
    def __init__(self, fail):
        self.fail = fail

    def act_batch(self, games, env_ids):
        if len(games) > 1:
            self.fail()
        return [0]


def test_a_failure_of_batches_alone_is_reported_but_a_slow_batch_is_only_split():
    ((cause, count),) = gw.match(Alone(lambda: 1 / 0), "hold", games=4, **SMALL).forfeits.items()
    assert count == 1
    assert cause.startswith("In a batch, but in no game alone: Alone, in act_batch, raised Zero")
    slow = Alone(lambda: time.sleep(60))
    assert gw.match(slow, "hold", games=4, move_timeout=0.5, **SMALL).draws == 4


def test_a_memory_that_only_reset_clears_is_never_shared(played):
    class Upgraded(agents.CountingAlone):
        def act_batch(self, games, env_ids):
            raise AssertionError

    assert played(Upgraded()) == played(agents.CountingAlone())


def test_bad_fractions_are_refused_before_any_game():
    (agent := agents.AllAtOnce()).fractions = (2,)
    with pytest.raises(ValueError, match="AllAtOnce cannot play: each of fractions"):
        gw.match(agent, "hold")


def test_a_wrapper_with_its_own_act_is_not_bypassed():
    class Timid:
        bot = gw.make_agent("rush")

        def __getattr__(self, name):
            return getattr(self.bot, name)

        def act(self, game):
            return gw.Move(gw.Direction.HOLD)

    assert gw.match(Timid(), "hold", games=2, **SMALL).draws == 2


@pytest.mark.parametrize("fog", [None, 1])
@pytest.mark.parametrize("spec", ["random", "greedy", "ppo:sample=true", "champion-v1"])
def test_a_built_in_plays_through_the_shared_protocol_as_it_does_natively(spec, fog, played):
    class Shared:
        bot = gw.make_agent(spec)
        act_batch, reset_batch = bot.act_batch, bot.reset_batch

    assert played(Shared(), "rush", fog=fog) == played(spec, "rush", fog=fog)
    game = gw.Game(seed=0, fog=fog)
    assert list(Shared.bot.explain(game)) == game.legal_directions()


@pytest.mark.parametrize("spec", ["random", "ppo"])
def test_a_built_in_checks_what_it_is_given_and_holds_where_no_move_is_due(spec):
    agent, games = gw.make_agent(spec), gw.GameBatch(3, 0, size=2, max_rounds=1)
    for env_ids in ([0, 1], [0, 1, -1], [0, 1, 2**40], [0.5, 1, 2]):
        with pytest.raises(ValueError, match="env id"):
            agent.act_batch(games, env_ids)
    games.play_out("hold")
    assert agent.act_batch(games, [900, 0, 5]).tolist() == [0, 0, 0]
    assert agent.act_batch(games[:0], []).shape == (0,)


@pytest.mark.parametrize(
    ("given", "kind"),
    [({0: 0.25, gw.Direction.RIGHT: 0.75}, "probability"), ({0: -3, 2: 7, 9: 8}, "score")],
)
def test_the_viewer_gets_what_a_users_agent_explains(given, kind):
    game = gw.Game.from_position([[0, 1], [0, 1]], np.ones((2, 2)), (0, 0))
    for agent in (agents.Counting(), agents.OneByOne()):
        agent.explain = lambda game: given
        assert load(agent).player(game).action_values(game)[1:] == (
            kind,
            {way: given[way] for way in (0, 2)},
        )
        agent.explain = lambda game: {0: np.nan}
        with pytest.raises(ValueError, match="explain must return a finite number"):
            load(agent).player(game).action_values(game)
