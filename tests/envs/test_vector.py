from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import DictInfoToList, RecordEpisodeStatistics

import gridwar_env as gw
from tests.boards import drawn


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.DISABLED])
def test_gymnasiums_wrappers_report_each_games_return(mode):
    native = gymnasium.make_vec("GridWarLocal-v1", 4, size=4, max_rounds=6, autoreset_mode=mode)
    env = DictInfoToList(RecordEpisodeStatistics(native))
    env.reset(seed=0)
    returns, games = np.zeros(4), 0
    while games < 12:
        _, rewards, over, _, infos = env.step([2] * 4)
        returns += rewards
        reported = [info["episode"]["r"] for info in infos if "episode" in info]
        assert reported == pytest.approx(returns[over])
        returns[over], games = 0, games + over.sum()
        if mode == AutoresetMode.DISABLED and over.any():
            env.reset(options={"reset_mask": over})


def test_a_seed_reaches_the_generator_that_wrappers_use():
    env = gymnasium.make_vec("GridWar-v1", 2)
    env.reset(seed=7)
    assert env.np_random_seed == 7
    assert env.np_random.random() == np.random.default_rng(7).random()


def test_sync_envs_keep_their_own_autoreset_modes():
    envs = [
        gymnasium.make_vec("GridWar-v1", 1, "sync", {"autoreset_mode": mode})
        for mode in AutoresetMode
    ]
    assert [env.metadata["autoreset_mode"] for env in envs] == list(AutoresetMode)


def test_a_game_that_ends_before_the_learners_first_move_still_counts():
    env = gymnasium.make("GridWar-v1", seat=1, reward="outcome", start=drawn("[x3] o. \n x. x."))
    _, info = env.reset(seed=0)
    assert info["action_mask"].tolist() == [1, 0, 0, 0, 0]
    assert env.step(0)[1:4] == (-1, True, False)


def test_random_seats_are_even_and_the_info_names_them():
    _, info = gymnasium.make_vec("GridWar-v1", 1000).reset(seed=0)
    assert info["seat"].mean() == pytest.approx(0.5, abs=0.05)


def test_a_new_opponent_reaches_each_env_id_at_its_next_game():
    env = gymnasium.make_vec("GridWar-v1", 6, size=3, opponent="greedy", max_rounds=8)
    env.reset(seed=0)
    env.set_opponent({"greedy": 0, "hold": 1})
    restarted = np.zeros(6, bool)
    while not restarted.all():
        _, _, terminated, _, info = env.step(np.zeros(6, int))
        assert info["opponent_index"].tolist() == restarted.tolist()
        restarted |= terminated
    outcomes = [env.step(np.zeros(6, int))[4]["outcome"] for _ in range(100)]
    assert not np.any(outcomes)  # two sides that hold can only draw


def test_a_users_agent_plays_each_env_id_as_it_plays_alone():
    class Wrapped:
        def reset(self, seed):
            assert type(seed) is int
            self.bot = gw.make_agent("random", seed)

        def act(self, game):
            return self.bot.act(game)

    envs = [gymnasium.make_vec("GridWar-v1", 3, size=3, opponent=o) for o in (Wrapped(), "random")]
    for env in envs:
        env.reset(seed=0)
    for _ in range(60):
        first, second = (env.step([2, 2, 2])[0] for env in envs)
        assert (first == second).all()


def test_an_opponents_failure_is_named_and_asks_for_a_reset():
    env = gymnasium.make_vec("GridWar-v1", 8, opponent=lambda seen, masks: [9] * len(masks))
    with pytest.raises(ValueError, match="the opponent function returned bad actions"):
        env.reset(seed=0)
    with pytest.raises(ResetNeeded, match="the last step or reset failed"):
        env.step([0] * 8)


def test_a_game_that_the_caller_kept_outlives_a_reset():
    env = gymnasium.make("GridWar-v1", size=3).unwrapped
    env.reset(seed=0)
    kept = env.game
    while not env.step(0)[2]:
        pass
    env.reset()
    assert kept.over
    assert not env.game.over


def test_a_mix_is_drawn_by_weight_for_each_game_and_named():
    mix = {"hold": 3, "rush": 1, "greedy": 0}
    env = gymnasium.make_vec("GridWar-v1", 2000, size=4, max_rounds=1, opponent=mix)
    first = env.reset(seed=0)[1]["opponent_index"]
    observations, info = env.reset()
    assert Counter(first) == pytest.approx({0: 1500, 1: 500}, abs=60)
    assert np.mean(first == info["opponent_index"]) == pytest.approx(0.625, abs=0.04)
    untouched = (observations[:, 2] == 0.5).sum(axis=(1, 2)) == 8
    assert untouched[info["opponent_index"] == 0].all()
    assert not untouched[info["opponent_index"] == 1].all()


@pytest.mark.parametrize(
    ("mix", "message"),
    [
        ([], "needs an opponent"),
        ({"hold": 0}, "needs an opponent"),
        ({"hold": -1}, "the weight of hold must be"),
        ({"hold": 1, "rsh": 1}, "Did you mean 'rush'"),
        (["hold"] * 300, "at most 256"),
    ],
)
def test_a_bad_mix_is_named_and_leaves_the_opponent_as_it_was(mix, message):
    env = gymnasium.make_vec("GridWar-v1", 2, opponent={"hold": 0, "greedy": 1})
    with pytest.raises(ValueError, match=message):
        env.set_opponent(mix)
    assert env.reset(seed=0)[1]["opponent_index"].tolist() == [1, 1]
