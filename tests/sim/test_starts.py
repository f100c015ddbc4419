import copy

import gymnasium
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.game.games import headers_of
from tests.boards import drawn, future, mid_game, snapshot
from tests.sim.envs import BATCHED, COUNT, KINDS, AnyEnv


def marked(units, **rules):
    """While everyone holds, the cut-off stack tells which start a game had."""
    return drawn(f"[x1] x1 o1 o1 \n x1 o1 o1 o1 \n x1 o1 x{units} o1 \n x1 x1 o1 o1", **rules)


def marks(games):
    return games.units[:, 2, 2].tolist()


@pytest.fixture(params=KINDS)
def kind(request):
    return request.param


def test_episodes_begin_at_the_start_with_new_luck_and_take_its_rules(kind):
    start = marked(50, max_rounds=7, tiebreak="territory")
    env, futures = AnyEnv(kind, start=start), set()
    start.move(gw.Direction.RIGHT)  # the env has its own copy
    for seed in (0, 10, 0):
        env.reset(seed)
        assert set(marks(env.games)) == {50}
        assert env.games[0].rules == start.rules
        futures.add(tuple(future(env.games[0])))
    assert len(futures) == 2


def test_the_envs_own_rules_win():
    env = gw.env(start=marked(50, max_rounds=7), max_rounds=2, fog=1)
    env.reset(seed=0)
    assert (env.game.max_rounds, env.game.visible.all(), len(future(env.game))) == (2, False, 32)


def test_each_episode_draws_from_a_batch_by_its_seed():
    starts = gw.GameBatch.of([marked(units) for units in (50, 60, 70)])
    many, one = gw.BatchEnv(900, start=starts), gw.env(start=starts)
    many.reset(seed=0)
    assert np.unique(marks(many.games), return_counts=True)[1] == pytest.approx([300] * 3, rel=0.15)
    for seed in range(5):
        one.reset(seed=seed)
        assert future(one.game) == future(many.games[seed])
        assert snapshot(one.game) == snapshot(many.games[seed])


def test_a_start_for_one_reset_and_a_new_start_for_all(kind):
    env = AnyEnv(kind, start=marked(50))
    env.reset(options={"start": marked(60)})
    assert set(marks(env.games)) == {60}
    env.reset()
    env.env.set_start(marked(70))
    env.hold()
    assert set(marks(env.games)) == {50}
    env.reset()
    assert set(marks(env.games)) == {70}
    env.env.set_start(None)
    env.reset()
    assert set(marks(env.games)) == {1}


@pytest.mark.parametrize("kind", BATCHED)
def test_each_env_gets_its_own_start_and_then_restarts_from_the_option(kind):
    env = AnyEnv(kind, start=marked(50), max_rounds=1)
    env.reset(options={"start": gw.GameBatch.of([marked(units) for units in (60, 70, 80)])})
    assert marks(env.games) == [60, 70, 80]
    for _ in range(17):
        env.hold()
    assert marks(env.games) == [50] * COUNT


def test_a_partial_reset_takes_each_envs_own_start():
    envs = gymnasium.make_vec("GridWar-v1", 3, opponent="hold", start=marked(50))
    envs.reset(seed=0)
    starts = gw.GameBatch.of([marked(units) for units in (60, 70, 80)])
    envs.reset(options={"start": starts, "reset_mask": np.array([False, False, True])})
    assert marks(envs.unwrapped.games) == [50, 50, 80]


@pytest.mark.parametrize(
    "make",
    [
        gw.BatchEnv,
        lambda count, **rules: gymnasium.make_vec("GridWar-v1", count, opponent="hold", **rules),
    ],
)
def test_a_partial_reset_gives_its_envs_as_many_starts_in_order(make):
    (envs := make(3, start=marked(50))).reset(seed=0)
    starts, mask = gw.GameBatch.of([marked(60), marked(70)]), np.array([True, False, True])
    for _ in range(10):
        envs.reset(options={"start": starts, "reset_mask": mask})
        assert marks(envs.unwrapped.games) == [60, 50, 70]


def test_a_later_start_keeps_its_rule_values_but_for_those_that_the_env_was_given():
    env = gw.BatchEnv(2, size=4, reinforcement=2)
    env.set_start(marked(50, defender_strength=3, reinforcement=5))
    env.reset(seed=0)
    assert (env.games[0].rules.defender_strength, env.games[0].rules.reinforcement) == (3, 2)
    env.set_start(None)
    env.reset(seed=0)
    assert env.games[0].rules.defender_strength == 1


def test_a_level_keeps_its_fog_its_round_limit_and_its_tiebreak(kind):
    level, env = marked(50, fog=1, max_rounds=7, tiebreak="territory"), AnyEnv(kind, size=4)
    env.env.set_start(level)
    seen = env.reset()
    assert env.games[0].rules == level.rules
    assert not seen[:, 6].all()  # the plane of visible cells
    env.env.set_start(None)
    assert env.reset()[:, 6].all()
    assert env.games[0].rules == gw.Game(4).rules


@pytest.mark.parametrize("kind", BATCHED)
def test_batches_with_neighbouring_seeds_share_only_first_games(kind):
    def seeds_played(seed):
        (env := AnyEnv(kind, size=2, max_rounds=1)).reset(seed)
        first = headers_of(env.games)["seed"].tolist()
        assert first == [seed + env_id for env_id in range(COUNT)]
        later = set()
        for _ in range(40):
            env.hold()
            later.update(headers_of(env.games)["seed"].tolist())
        return later - set(first)

    one, other = seeds_played(0), seeds_played(1)
    assert min(len(one), len(other)) >= 5 * COUNT
    assert not one & other


def test_an_afterstate_starts_at_a_cell_that_chance_picks():
    start = marked(50)
    start.move(gw.Direction.HOLD, advance=False)
    env = gw.BatchEnv(200, start=start)
    assert env.reset(seed=0).action_mask[:, 1:].any(axis=1).all()
    assert len(np.unique(env.games.active, axis=0)) == 15


def test_orders_from_mid_round_show_what_is_still_to_act():
    start = drawn("[x3] o1* \n x1 o1")
    seen, _ = gw.parallel_env(start=start).reset(seed=0)
    assert seen["player_0"]["observation"][4].tolist() == [[1, 1], [0, 0]]


def test_a_bad_start_is_refused_and_the_games_go_on(kind):
    finished = gw.GameBatch(2, size=4)
    finished.play_out("greedy")
    env = AnyEnv(kind, size=4, max_rounds=3)
    env.reset()
    before = list(map(snapshot, env.games))
    for start, message in (
        (gw.Game(5), "size 5, and the games have size 4"),
        (finished, "start 0 has no move left"),
        (marked(50, round=4), "no move left"),
        (finished[:0], "with games"),
        ("encirclement", "must be a Game"),
    ):
        with pytest.raises(ValueError, match=message):
            env.env.set_start(start)
        with pytest.raises(ValueError, match=message):
            env.reset(options={"start": start})
    assert list(map(snapshot, env.games)) == before
    env.hold()


def test_a_game_from_a_start_is_recorded_from_there(tmp_path):
    env = gymnasium.make("GridWar-v1", start=mid_game(size=4, moves=20), replays=tmp_path)
    env.reset(seed=0)
    while not env.step(2)[2]:
        pass
    replay = gw.Replay.load(next(tmp_path.iterdir()))
    assert snapshot(replay.game(0)) == snapshot(mid_game(size=4, moves=20))
    assert snapshot(replay.game()) == snapshot(env.unwrapped.game)


@pytest.mark.parametrize("kind", BATCHED)
def test_an_envs_games_follow_it_and_only_copies_of_them_can_be_played(kind):
    env = AnyEnv(kind)
    env.reset()
    live = env.env.unwrapped.games
    before = live.active
    for change in (
        lambda: live.step([0] * COUNT),
        lambda: live.activate(),
        lambda: live.play_out("greedy"),
        lambda: live.__setitem__(0, gw.Game()),
    ):
        with pytest.raises(ValueError, match="only through the env"):
            change()
    for own in (live[:], live.copy(), copy.deepcopy(live)):
        own.play_out("greedy")
    assert (live.active == before).all()
    env.hold()
    assert (live.active != before).any()
