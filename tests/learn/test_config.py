import re

import pytest

from gridwar_env.learn.config_file import load_config, settled
from gridwar_env.learn.methods import METHODS
from gridwar_env.learn.ppo.settings import PPOSettings
from gridwar_env.learn.run_folder import RunFolder
from tests.paths import ROOT


def test_a_file_from_windows_reads_like_a_clean_one(tmp_path):
    (path := tmp_path / "c.toml").write_bytes(b"\xef\xbb\xbfsize = 5\r\n\r\nhidden = [8]\r\n")
    assert load_config(path) == PPOSettings(size=5, hidden=(8,))


def test_a_file_may_say_1e6_and_none(tmp_path):
    (path := tmp_path / "c.toml").write_text("steps = 1e6\nfog = 'none'")
    assert load_config(path, PPOSettings(fog=2)) == PPOSettings(steps=1_000_000)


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
        ("method = 'distill'\nmix = ['rush']", "mix is a setting of method 'td' or 'ppo' or"),
        ("method = 'distill'\nreplay_size = 100_000_000", "lower replay_size"),
        ("method = 'distill'\nrollout_steps = 4", "rollout_steps must be a whole number from 12"),
        ("method = 'distill'\nsize = 100\nnum_envs = 2048", "a rollout's boards would hold"),
        ("observation = 'board'\nnetwork = 'conv'\nchannels = [60000]", "lower batch_size"),
        ("promote_at = 0.5", "needs a mix"),
        ("reward = 'outcome'\nshaping = 1", "shaping does nothing without reward='shaped'"),
        ("steps = 1.5", "steps must be a whole number"),
        ('map = "~\\u0000"', "map must be a path"),
        ("version = 6", "upgrade GridWar"),
    ],
)
def test_a_bad_config_is_named(tmp_path, text, message):
    (path := tmp_path / "c.toml").write_text(text)
    with pytest.raises(ValueError, match=re.escape(message)):
        load_config(path).check()


def test_the_default_is_td_but_a_file_without_a_method_means_ppo(tmp_path):
    (path := tmp_path / "c.toml").write_text("steps = 5")
    RunFolder(tmp_path).save_config(default := settled({}))
    assert default == METHODS["td"]()
    assert settled({}, path) == PPOSettings(steps=5)
    assert settled({}, path, tmp_path) == METHODS["td"](steps=5)


@pytest.mark.parametrize(
    ("given", "flag"),
    [
        ({"gamma": 0.98}, "--method ppo"),  # although that is its default
        ({"hidden": (8,)}, "--method ppo"),
        ({"worlds": 2}, "--method distill"),
        ({"pool_size": 2}, "--method league"),
        ({"method": "ppo", "width": 32}, "--method td"),
    ],
)
def test_a_setting_of_another_method_is_refused_with_the_flag_that_mends_it(given, flag):
    with pytest.raises(ValueError, match=flag):
        settled(given)
    assert settled(given | {"method": flag.split()[1]}).method == flag.split()[1]


def test_the_first_limit_reached_ends_a_run():
    assert PPOSettings().progress(10**9, 150) == 0.5
    assert PPOSettings(steps=100).progress(25, 10**9) == 0.25
    assert PPOSettings(steps=100, minutes=1).progress(25, 45) == 0.75


def test_the_published_configs_are_valid_and_count_steps():
    configs = [load_config(path) for path in (ROOT / "training" / "configs").rglob("*.toml")]
    for config in configs:
        config.check()
        assert (bool(config.steps), config.minutes) == (True, None)
    assert {config.method for config in configs} == {"ppo", "league", "distill", "td"}
