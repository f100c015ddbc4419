import re

import pytest
from gridwar_env.learn.config import TrainConfig
from gridwar_env.learn.config_checks import check

from gridwar_env.learn.config_file import load_config
from tests.paths import ROOT


def test_a_file_from_windows_reads_like_a_clean_one(tmp_path):
    (path := tmp_path / "c.toml").write_bytes(b"\xef\xbb\xbfsize = 5\r\n\r\nhidden = [8]\r\n")
    assert load_config(path) == TrainConfig(size=5, hidden=(8,))


def test_a_file_may_say_1e6_and_none(tmp_path):
    (path := tmp_path / "c.toml").write_text("steps = 1e6\nfog = 'none'")
    assert load_config(path, TrainConfig(fog=2)) == TrainConfig(steps=1_000_000)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learning_rat = 0.1", "Did you mean 'learning_rate'?"),
        ("gamma = 2", "gamma must be a number from 0 to 1, not 2"),
        ("steps = 'many'", "steps must be a whole number"),
        ("hidden = 64", "hidden must list"),
        ("hidden = [60000, 60000]", "the limit is"),
        ("num_envs = 100000", "lower num_envs or rollout_steps"),
        ("eval_games = 7", "must be even"),
        ("size = ", "not valid TOML"),
        ("method = 'distil'", "Did you mean 'distill'?"),
        ("mix = 'greedy'", "mix must list"),
        ("report = [1]", "each of report must be text"),
        ("network = 'conv'", "needs observation 'board'"),
        ("channels = [8]", "channels is a setting of network 'conv'"),
        ("worlds = 2", "worlds is a setting of method 'distill', not 'ppo'"),
        ("method = 'distill'\nmix = ['rush']", "mix is a setting of method 'ppo', not 'distill'"),
        ("method = 'distill'\nreplay_size = 100_000_000", "lower replay_size"),
        ("method = 'distill'\nrollout_steps = 4", "rollout_steps must be a whole number from 12"),
        ("method = 'distill'\nsize = 100\nnum_envs = 2048", "a rollout's boards would hold"),
        ("observation = 'board'\nnetwork = 'conv'\nchannels = [60000]", "lower batch_size"),
        ("promote_at = 0.5", "needs a mix"),
        ("reward = 'outcome'\nshaping = 1", "shaping is a setting of reward 'shaped'"),
        ("steps = 1.5", "steps must be a whole number"),
        ('map = "~\\u0000"', "map must be a path"),
        ("version = 5", "upgrade GridWar"),
    ],
)
def test_a_bad_config_is_named(tmp_path, text, message):
    (path := tmp_path / "c.toml").write_text(text)
    with pytest.raises(ValueError, match=re.escape(message)):
        check(load_config(path))


def test_the_first_limit_reached_ends_a_run():
    assert TrainConfig().progress(10**9, 150) == 0.5
    assert TrainConfig(steps=100).progress(25, 10**9) == 0.25
    assert TrainConfig(steps=100, minutes=1).progress(25, 45) == 0.75


def test_the_published_configs_are_valid_and_count_steps():
    configs = [load_config(path) for path in (ROOT / "training" / "configs").rglob("*.toml")]
    for config in configs:
        check(config)
        assert (bool(config.steps), config.minutes) == (True, None)
    assert {config.method for config in configs} == {"ppo", "league", "distill", "td"}
