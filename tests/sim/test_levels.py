"""`set_next_start`, `start_index`, and `start=` in an evaluation."""

import gymnasium
import numpy as np
import pytest

import gridwar_env as gw
from gridwar_env.sb3 import GridWarVecEnv

COUNT, BOARD = 3, {"size": 3, "max_rounds": 2}
KINDS = ("batch", "team", "NextStep", "SameStep", "sb3")


def levels(count=5, seed=0, **more):
    rules = {"map": "train", "terrain": 0.3, "defender_strength": (0.5, 2)} | BOARD | more
    return gw.GameBatch(count, seed, **rules)


def identity(games):
    return list(zip(games.rule_values["defender_strength"], map(bytes, games.terrain), strict=True))


class Holding:
    """Any batched env, in which everyone holds."""

    def __init__(self, kind, **options):
        self.kind, versus = kind, options | {"opponent": "hold"}
        if kind in ("batch", "team"):
            self.env = (
                gw.BatchEnv(COUNT, **options) if kind == "batch" else gw.TeamEnv(COUNT, **versus)
            )
        elif kind == "sb3":
            self.env = GridWarVecEnv(COUNT, **versus)
        else:
            self.env = gymnasium.make_vec("GridWar-v1", COUNT, autoreset_mode=kind, **versus)
        self.env.reset()

    def finish(self, env_id):
        """Play that env's game to its end, and return the `start_index` that comes with the end."""
        while True:
            result = self.env.step(np.zeros((COUNT, 9) if self.kind == "team" else COUNT, int))
            if self.kind in ("batch", "team") and result.terminated[env_id]:
                return result.start_index[env_id]
            if self.kind == "sb3" and result[2][env_id]:
                return result[3][env_id]["start_index"]
            if self.kind.endswith("Step") and result[2][env_id]:
                if self.kind == "NextStep":
                    self.env.step(np.zeros(COUNT, int))
                return result[4].get("final_info", result[4])["start_index"][env_id]


@pytest.mark.parametrize("kind", KINDS)
def test_an_env_plays_its_level_next_and_only_once(kind):
    own, level = Holding(kind, **BOARD), levels(1)
    own.env.set_next_start([1], level)
    assert identity(own.env.games)[1] != identity(level)[0]
    assert own.finish(1) == -1
    found = identity(own.env.games)
    assert found[1] == identity(level)[0] != found[0]
    assert np.array_equal(own.env.games.owner[1], level.owner[0])
    assert own.finish(1) == -1
    assert identity(own.env.games)[1] == found[0]


@pytest.mark.parametrize("kind", KINDS)
def test_a_return_comes_with_the_index_of_its_level(kind):
    own, seen = Holding(kind, start=(pool := levels())), set()
    for chosen in (None, 4, 0, None, 2, None):
        if chosen is not None:
            own.env.set_next_start([2], [chosen])
        playing = identity(pool).index(identity(own.env.games)[2])
        assert own.finish(2) == playing
        assert chosen is None or identity(own.env.games)[2] == identity(pool)[chosen]
        seen.add(playing)
    assert seen >= {4, 0, 2}


def test_a_level_is_copied_and_played_exactly_as_given():
    env, given = (
        gw.BatchEnv(COUNT, size=3),
        levels(2, fog=1, reinforcement=3.0, tiebreak="territory"),
    )
    env.set_next_start(np.array([True, False, True]), given)
    expected = list(given)
    given.play_out("random")
    env.reset(seed=0)
    for game, level in zip(env.games[[0, 2]], expected, strict=True):
        for name in (
            "owner",
            "units",
            "terrain",
            "pending",
            "active",
            "fog",
            "max_rounds",
            "tiebreak",
        ):
            assert np.array_equal(getattr(game, name), getattr(level, name)), name
        assert (game.rules.reinforcement, game.rules.defender_strength) == (
            3,
            level.rules.defender_strength,
        )
    assert env.games[1].rules.reinforcement == 1


def test_one_game_or_a_list_of_games_will_do_and_a_reset_may_bring_its_own():
    env, pool = gw.BatchEnv(COUNT, size=3), levels()
    env.set_next_start([], [])
    env.set_next_start([0, 1], pool[3])
    env.set_next_start([1, 2], [pool[0], pool[1]])
    env.reset(seed=0)
    assert identity(env.games) == identity(pool[[3, 0, 1]])
    env.set_next_start([0], pool[4])
    assert env.reset(0, {"start": pool[:3]}).start_index.tolist() == [0, 1, 2]
    assert env.reset(0).start_index.tolist() == [-1] * 3


def test_the_single_envs_tell_the_index_too():
    pool = levels()
    for seed in range(4):
        single, aec, parallel = (
            gymnasium.make("GridWar-v1", start=pool),
            gw.env(start=pool),
            gw.parallel_env(start=pool),
        )
        aec.reset(seed=seed)
        infos = single.reset(seed=seed)[1], aec.last()[4], parallel.reset(seed=seed)[1]["player_1"]
        expected = identity(pool).index(identity(gw.GameBatch.of([aec.game]))[0])
        assert [info["start_index"] for info in infos] == [expected] * 3


def finished():
    (games := levels(1)).play_out("hold")
    return games


@pytest.mark.parametrize(
    ("env_ids", "make", "cause"),
    [
        ([3], lambda: levels(1), "env id at index 0 must be a whole number from 0 to 2, not 3"),
        ([-1], lambda: levels(1), "from 0 to 2, not -1"),
        ([[0]], lambda: levels(1), "shape"),
        ([0, [1]], lambda: levels(2), "flat list of env ids"),
        ([0.5], lambda: levels(1), "whole numbers"),
        ([0, 0], lambda: levels(2), "repeat"),
        ([0, 1], lambda: levels(3), "a level for each of 2 envs, not 3"),
        ([0], lambda: levels(1, size=4), "has size 4"),
        ([0], finished, "no move left"),
        ([0], lambda: [0], "in an env with start="),
        ([0], lambda: levels(1, terrain=0.5), "cannot show terrain"),
    ],
)
def test_a_bad_level_names_its_cause_and_changes_no_game(env_ids, make, cause):
    options = {"observation": "board"} if "terrain" in cause else {}
    env, twin = (gw.BatchEnv(COUNT, **BOARD, **options) for _ in range(2))
    with pytest.raises(ValueError, match=cause):
        env.set_next_start(env_ids, make())
    assert np.array_equal(env.reset(seed=0).observation, twin.reset(seed=0).observation)


def test_a_level_that_the_opponent_cannot_play_is_refused_at_once():
    blind_to_terrain = gw.policy_agent(lambda seen: np.zeros((len(seen), 5)), "board")
    with pytest.raises(ValueError, match="cannot show terrain"):
        gw.TeamEnv(1, opponent=blind_to_terrain, size=3).set_next_start([0], levels(1))
    (env := gw.TeamEnv(1, size=3)).set_next_start([0], levels(1))
    with pytest.raises(ValueError, match="cannot show terrain"):
        env.set_opponent(blind_to_terrain)


def test_an_index_beyond_the_pool_is_refused():
    with pytest.raises(ValueError, match="level at index 0 must be a whole number from 0 to 4"):
        gw.BatchEnv(COUNT, start=levels()).set_next_start([0], [5])


@pytest.mark.parametrize("fog", [None, "blind"])
def test_a_batch_gives_each_movers_mask_and_lead(fog):
    env = gw.BatchEnv(40, size=4, terrain=0.3, fog=fog, reward={"lead": 1}, fractions=(0.5, 1))
    step, random = env.reset(seed=0), np.random.default_rng(0)
    leads = env.games.lead * (1 - 2 * step.player)
    for _ in range(12):
        step = env.step(random.integers(9, size=40))
        leads += step.rewards[:, 0]
    assert np.array_equal(env.games.action_mask((0.5, 1)), step.action_mask)
    assert env.games.lead == pytest.approx(leads * (1 - 2 * step.player))
    assert env.games.lead.any()


@pytest.mark.parametrize("workers", [1, 2])
def test_a_match_plays_every_level_from_both_seats(workers, tmp_path):
    pool = levels(3, max_rounds=4)
    result = gw.match("greedy", "random", start=pool, games=12, replays=tmp_path, workers=workers)
    replays = list(map(gw.Replay.load, tmp_path.iterdir()))
    starts = identity(gw.GameBatch.of([each.game(0) for each in replays]))
    seats = [each.names.index("greedy") for each in replays]
    assert sorted(zip(starts, seats, strict=True)) == sorted(
        [(s, p) for s in identity(pool) for p in (0, 1)] * 2
    )
    assert str(result.rules).count("the levels@") == 1
    assert gw.match("hold", "hold", start=pool).games == 204


def test_the_levels_are_part_of_a_stored_games_identity(tmp_path):
    def play(start, **more):
        return gw.match("greedy", "random", start=start, games=4, records=tmp_path / "r", **more)

    assert (play(levels()).new_games, play(levels()).new_games) == (4, 0)
    pool = levels()
    others = (
        levels(seed=1),
        pool[::-1],
        pool.replace(units=pool.units * 2),
        pool.replace(max_rounds=3),
    )
    for other in others:
        with pytest.raises(ValueError, match="need another place"):
            play(other)
    with pytest.raises(ValueError, match="need another place"):
        play(pool, defender_strength=(0.5, 2))  # drawn anew
    with pytest.raises(ValueError, match="need another place"):
        play(None, **BOARD)


def test_every_command_takes_levels(tmp_path):
    options = {"start": levels(max_rounds=6, tiebreak="territory"), "games": 10}
    expected = gw.match("rush", "greedy", **options).score
    assert gw.sweep("rush", {"epsilon": [0]}, **options).best.score == expected
    assert gw.compare({"one": "rush"}, "greedy", **options).groups[0].mean == expected
    board = gw.leaderboard(["rush"], out=tmp_path, **options)
    assert next(row.score for row in board.rows if row.name == "rush") == expected
    assert len(gw.leaderboard(["hold"], out=tmp_path, **options).rows) == 3


def test_levels_under_the_default_rules_get_no_published_games():
    gw.leaderboard(["hold"], start=gw.Game(seed=0), games=2)
    assert gw.leaderboard(["hold"], start=gw.Game(seed=0), games=2).rules != gw.Game().rules


@pytest.mark.parametrize("option", [{"task": "standard"}, {"map": "train"}, {"terrain": 0.2}])
def test_two_kinds_of_start_are_refused(option):
    with pytest.raises(ValueError, match="and start both say where games begin"):
        gw.match("hold", "hold", start=gw.Game(), **option)
