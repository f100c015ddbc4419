import re

import pytest

from gridwar_env.learn.config import TrainConfig, load_config


def test_a_file_from_windows_reads_like_a_clean_one(tmp_path):
    (path := tmp_path / "c.toml").write_bytes(b"\xef\xbb\xbfsize = 5\r\n\r\nhidden = [8]\r\n")
    assert load_config(path) == TrainConfig(size=5, hidden=(8,))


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
        ("version = 2", "upgrade GridWar"),
    ],
)
def test_a_bad_config_is_named(tmp_path, text, message):
    (path := tmp_path / "c.toml").write_text(text)
    with pytest.raises(ValueError, match=re.escape(message)):
        load_config(path).check()


def test_the_first_limit_reached_ends_a_run():
    assert TrainConfig().progress(10**9, 150) == 0.5
    assert TrainConfig(steps=100).progress(25, 10**9) == 0.25
    assert TrainConfig(steps=100, minutes=1).progress(25, 45) == 0.75
