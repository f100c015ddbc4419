import ipaddress
import os
import signal
import threading

import psutil
import pytest
import ray
from loky.backend.process import LokyProcess

import gridwar_env as gw
from gridwar_env.parallel.ray_connection import local_ray
from tests.evaluation.agents import Killer, Wrapped
from tests.evaluation.results import AGENTS, SMALL, outcome, untimed, with_ray
from tests.paths import FORMATS, ROOT

ROSTER = ["random", "rush", f"{FORMATS / 'run-v1'}:sample=true", f"{AGENTS}:Faulty:fault=raises"]
OPTIONS = {"games": 20, "seed": 0, **SMALL}


@pytest.fixture(scope="module")
def in_one_process():
    return untimed(gw.leaderboard(ROSTER, **OPTIONS))


def test_two_workers_give_the_same_results(in_one_process):
    assert untimed(gw.leaderboard(ROSTER, workers=2, **OPTIONS)) == in_one_process


def test_the_games_of_a_killed_worker_are_played_again(tmp_path):
    result = gw.match(Killer(tmp_path / "killed"), "rush", workers=2, games=40, **SMALL)
    assert (tmp_path / "killed").exists()
    assert outcome(result) == outcome(gw.match("random", "rush", games=40, **SMALL))


def test_workers_that_always_die_end_the_match_with_a_message():
    with pytest.raises(ValueError, match="the workers keep dying"):
        gw.match(Killer(), "rush", workers=2, games=2, **SMALL)


def test_an_object_made_from_a_file_travels_to_the_workers():
    result = gw.match(gw.make_agent(f"{AGENTS}:Wrapped"), "rush", workers=2, **OPTIONS)
    assert outcome(result) == outcome(gw.match("greedy", "rush", **OPTIONS))


def test_an_object_that_cannot_travel_is_named():
    agent = Wrapped()
    agent.lock = threading.Lock()
    with pytest.raises(ValueError, match="cannot be sent to a worker"):
        gw.match(agent, "rush", workers=2, games=2, **SMALL)


@with_ray
def test_ray_gives_the_same_results_and_stays_on_this_machine(
    in_one_process, tmp_path, monkeypatch
):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    with local_ray(2):
        assert untimed(gw.leaderboard(ROSTER, ray="auto", **OPTIONS)) == in_one_process
        result = gw.match(Killer(tmp_path / "killed"), "rush", ray="auto", **OPTIONS)
        assert (tmp_path / "killed").exists()
        assert outcome(result) == outcome(gw.match("random", "rush", **OPTIONS))

        processes = [
            each for each in psutil.Process().children(recursive=True) if each.status() != "zombie"
        ]
        assert not [
            each for each in processes if "dashboard/dashboard.py" in " ".join(each.cmdline())
        ]
        sockets = [socket for each in processes for socket in each.net_connections()]
        hosts = {
            ipaddress.ip_address(end.ip)
            for each in sockets
            for end in (each.laddr, each.raddr)
            if end
        }
        assert {str(getattr(host, "ipv4_mapped", None) or host) for host in hosts} == {"127.0.0.1"}
    assert not ray.is_initialized()


@with_ray
def test_a_match_starts_and_stops_a_local_ray_and_keeps_the_users_variables(monkeypatch):
    before = dict(os.environ)
    result = gw.match(
        "random",
        "rush",
        ray="local",
        progress=lambda *_: monkeypatch.setenv("MINE", "1"),
        **OPTIONS,
    )
    assert dict(os.environ) == before | {"MINE": "1"}
    assert untimed(result) == untimed(gw.match("random", "rush", **OPTIONS))
    assert not ray.is_initialized()


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "workers"), [("hold", 2), (f"{AGENTS}:Wrapped", 1)])
@pytest.mark.posix
def test_a_child_that_is_starting_leaves_ctrl_c_to_its_parent(agent, workers, monkeypatch):
    start, started = LokyProcess.start, []

    def start_and_interrupt(process):
        start(process)
        os.kill(process.pid, signal.SIGINT)
        started.append(process)

    monkeypatch.setattr(LokyProcess, "start", start_and_interrupt)
    result = gw.match(agent, "hold", workers=workers, games=2, **SMALL)
    assert (result.games, result.forfeits, len(started)) == (2, {}, workers)


def test_ctrl_c_while_a_child_starts_is_not_lost(monkeypatch):
    start, started = LokyProcess.start, []

    def interrupt_and_start(process):
        signal.raise_signal(signal.SIGINT)
        start(process)
        started.append(process)

    monkeypatch.setattr(LokyProcess, "start", interrupt_and_start)
    with pytest.raises(KeyboardInterrupt):
        gw.match("hold", "random", workers=2, games=2, **SMALL)
    assert [psutil.pid_exists(process.pid) for process in started] == [False, False]
