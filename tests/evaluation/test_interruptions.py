import contextlib
import json
import signal
import subprocess
import sys
import time

import psutil
import pytest

import gridwar_env as gw
from gridwar_env.cli.output import playing
from gridwar_env.evaluation.records.archive import Archive, read_records
from gridwar_env.replays.recorder import ReplayFolder
from tests.evaluation.results import AGENTS, SMALL
from tests.paths import ROOT

MATCH = """
import contextlib
import json, sys, gridwar_env as gw
agent = gw.make_agent(sys.argv[1]) if sys.argv[2] == "object" else sys.argv[1]
print(json.dumps(gw.match(agent, "hold", games=2, size=2, max_rounds=4, move_timeout=1).forfeits))
"""


def thinking(tmp_path, kind, options=""):
    """A match's process, and its agent's, once that has begun a move."""
    spec = f"{AGENTS}:Steady:marker={(marker := tmp_path / 'marker')}{options}"
    match = psutil.Popen(
        [sys.executable, "-c", MATCH, spec, kind], cwd=ROOT, stdout=subprocess.PIPE
    )
    while not (pid := marker.exists() and marker.read_text()):
        assert match.poll() is None
        time.sleep(0.005)
    return match, psutil.Process(int(pid))


@pytest.mark.parametrize("kind", ["class", "object"])
def test_a_suspended_match_has_no_forfeit(tmp_path, kind):
    match, agent = thinking(tmp_path, kind)
    with match:
        for process in {match, agent}:
            process.suspend()
        time.sleep(2)
        for process in {match, agent}:
            process.resume()
        assert json.loads(match.communicate()[0]) == {}


def test_an_agent_that_hangs_in_compiled_code_ends_with_its_parent(tmp_path):
    match, agent = thinking(tmp_path, "class", ",spins=true")
    with match:
        match.kill()
    for _ in range(600):
        if not agent.is_running() or agent.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.1)
    agent.kill()
    pytest.fail("the agent lives on")


@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_a_resumed_match_has_one_whole_replay_for_each_game(tmp_path, monkeypatch, stop):
    options = {"games": 30, "records": tmp_path / "r.jsonl", "replays": tmp_path / "r", **SMALL}
    owner, calls = ReplayFolder if stop == "ctrl-c" else Archive, iter(range(100))
    add = owner.add

    def add_or_stop(*arguments):
        if next(calls) in (7, 15):
            signal.raise_signal(signal.SIGINT) if stop == "ctrl-c" else sys.exit()
        add(*arguments)

    monkeypatch.setattr(owner, "add", add_or_stop)
    for _ in range(2):
        with pytest.raises((KeyboardInterrupt, SystemExit)):
            gw.match("greedy", "random", **options)
    assert 0 < gw.match("greedy", "random", **options).new_games < 20
    assert len([gw.Replay.load(each) for each in options["replays"].iterdir()]) == 30
    assert len(read_records(options["records"])[0]) == 30


@pytest.mark.parametrize("workers", [1, 2])
def test_progress_is_reported_within_a_game_that_would_take_hours(workers):
    calls = []

    def press(played, total):
        calls.append(played)
        if len(calls) == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gw.match(
            "hold", "hold", games=4, size=100, max_rounds=10**6, workers=workers, progress=press
        )
    assert calls == [0, 0, 0]


def test_the_finished_games_of_a_batch_are_kept(tmp_path, monkeypatch):
    def press(played, total):
        if played:
            raise KeyboardInterrupt

    monkeypatch.setattr("gridwar_env.evaluation.referee.TICK", 0)
    with pytest.raises(KeyboardInterrupt):
        gw.match("greedy", "random", games=40, records=tmp_path / "r.jsonl", progress=press)
    assert 0 < len(read_records(tmp_path / "r.jsonl")[0]) < 40


def test_ctrl_c_names_the_records_only_if_they_hold_a_game(tmp_path, capsys):
    for content in ("", "a game"):
        (path := tmp_path / "r.jsonl").write_text(content)
        with contextlib.suppress(KeyboardInterrupt), playing(path) as progress:
            progress(0, 2)
            raise KeyboardInterrupt
        assert ("The finished games" in capsys.readouterr().err) == bool(content)


def test_the_draft_that_a_kill_leaves_among_the_replays_is_cleared(tmp_path):
    for name in (".000003-win.json.0123abcd.part", "notes.part"):
        (tmp_path / name).touch()
    gw.match("greedy", "random", games=2, replays=tmp_path, **SMALL)
    assert [path.name for path in tmp_path.iterdir() if path.suffix != ".json"] == ["notes.part"]
