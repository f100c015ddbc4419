"""The libraries' own checks, and what they do unasked. Any warning fails a test."""

import signal
import threading

import gymnasium
import pettingzoo
import pytest
import ray
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test
from stable_baselines3.common import env_checker

import gridwar_env as gw
from gridwar_env.checks import InputError
from gridwar_env.parallel.cluster import Cluster
from gridwar_env.ray import connected
from tests.evaluation.results import with_ray

OPTIONS = [{}, {"size": 3, "fractions": (0.5, 1.0)}, {"observation": "local", "reward": "shaped"}]


@pytest.mark.parametrize("options", OPTIONS)
def test_pettingzoo_api(options, capsys):
    api_test(gw.env(**options), num_cycles=1000)
    assert "Passed API test" in capsys.readouterr().out


@pytest.mark.parametrize("options", OPTIONS)
def test_pettingzoo_seeding(options):
    seed_test(lambda: gw.env(**options), num_cycles=300)


def test_the_pettingzoo_registry_makes_the_same_env():
    env = pettingzoo.make("aec", "gridwar/gridwar-v0", size=5)
    env.reset(seed=1)
    assert (env.unwrapped.game.size, env.unwrapped.game.active) == (5, gw.Game(5, 1).active)


@pytest.mark.parametrize("name", [name for name in gymnasium.registry if "GridWar" in name])
@pytest.mark.parametrize("options", [{}, {"size": 2, "opponent": "random"}])
def test_gymnasium_check_env(name, options):
    check_env(gymnasium.make(f"gridwar_env:{name}", **options).unwrapped)


@pytest.mark.parametrize("name", ["GridWar-v1", "GridWarLocal-v1"])
def test_stable_baselines3_check_env(name):
    env_checker.check_env(gymnasium.make(name, size=3).unwrapped, warn=False)


@with_ray
def test_a_local_ray_ignores_uv_names_any_failure_and_gives_back_sigterm(monkeypatch):
    def fail(shared, job):
        raise ValueError(threading.Lock())

    finder = "ray._private.runtime_env.uv_runtime_env_hook._get_uv_run_cmdline"
    monkeypatch.setattr(finder, lambda: ["uv", "run", "--offline", "script.py"])
    handler = signal.getsignal(signal.SIGTERM)
    with connected():
        assert not ray.get_runtime_context().runtime_env
        cluster = Cluster("local", 1, fail)
        with pytest.raises(InputError, match=r"could not finish a job: .*ValueError"):
            cluster.start(None, [None])()
    assert signal.getsignal(signal.SIGTERM) is handler


@pytest.mark.parametrize("arguments", [{"address": None}, {"address": ""}, {"cores": 0}])
def test_ray_is_not_started_on_bad_arguments(arguments, monkeypatch):
    monkeypatch.setattr("ray.init", pytest.fail)
    with pytest.raises(ValueError, match=r"address must be|cores must be"), connected(**arguments):
        pass
