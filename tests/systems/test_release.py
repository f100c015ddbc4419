"""What must work on every system. It needs only the base install, as `emulate.py` runs it too."""

import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import threading

import pytest

import gridwar_env as gw
from gridwar_env import files
from gridwar_env.agents.spec import parse_spec
from gridwar_env.cli import main
from gridwar_env.evaluation.records.archive import read_records
from gridwar_env.evaluation.roster import read_roster
from gridwar_env.parallel.processes import holding_ctrl_c
from tests.paths import FORMATS

SMALL = {"size": 4, "max_rounds": 6}
TINY = {"size": 3, "num_envs": 2, "eval_games": 2, "opponent": "greedy", "report": []}
BOT = """
from pathlib import Path
import gridwar_env as gw

class Bot:
    def __init__(self, path):
        self.way = gw.Direction[Path(path).read_text()]

    def act(self, game):
        return gw.Move(self.way)
"""


@pytest.fixture
def folder(tmp_path):
    (own := tmp_path / "my runs é 戦").mkdir()
    return own


def copied(sample, to):
    return shutil.copytree(FORMATS / sample, to, copy_function=shutil.copy)  # Wine 8 has no `copy2`


def gridwar(*words, **variables):
    command = [sys.executable, "-m", "gridwar_env", *map(str, words)]
    done = subprocess.run(command, capture_output=True, env=os.environ | variables, input=b"")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_match_with_workers_stores_its_games_and_goes_on_from_them(folder):
    options = {"records": folder / "r.jsonl", "replays": folder / "games", **SMALL}
    first = gw.match("greedy", "random", games=4, workers=2, **options)
    assert first.rounds == gw.match("greedy", "random", games=4, **SMALL).rounds
    assert gw.match("greedy", "random", games=6, **options).new_games == 2
    assert len(list(map(gw.Replay.load, (folder / "games").iterdir()))) == 6


def test_a_resumed_run_has_the_weights_of_an_unbroken_one_even_with_its_files_open(folder):
    options = TINY | {"steps": 2000, "eval_every": 500}
    whole = gw.train(folder / "whole", **options)
    part = gw.train(folder / "part", callback=lambda metrics: False, **options)
    assert not part.finished
    with next((folder / "part" / "checkpoints").iterdir()).open("rb"):
        assert gw.train(folder / "part", resume=True).finished
    games = gw.GameBatch(4, seed=0, size=3)
    first, second = (gw.load_policy(each).values(games).tolist() for each in (whole, part))
    assert first == second


@pytest.mark.parametrize("path", sorted(FORMATS.glob("replay-*.json")), ids=lambda path: path.name)
def test_a_stored_replay_opens(path):
    replay = gw.Replay.load(path)
    assert replay.game(len(replay)).round >= replay.game(0).round


@pytest.mark.parametrize("path", sorted(FORMATS.glob("run-*")), ids=lambda path: path.name)
def test_a_stored_run_plays(path):
    game = gw.Game(4, seed=0)
    assert gw.make_agent(path).act(game).direction in game.legal_directions()


def test_stored_records_maps_and_runs_go_on(folder):
    assert all(read_records(path)[0] for path in FORMATS.rglob("records*.jsonl"))
    assert all(gw.Game(map=path).units.any() for path in FORMATS.glob("map-*.txt"))
    run = copied("run-v3-td", folder / "run")
    steps = max(int(path.stem[5:]) for path in (run / "checkpoints").iterdir())
    assert gw.train(run, resume=True, steps=steps + 1, report=[]).steps > steps


@pytest.mark.parametrize(
    ("spec", "parts"),
    [
        (r"net.py:load:path=C:\runs\w.pt", ("net.py:load", {"path": r"C:\runs\w.pt"})),
        (
            r"D:\a b\net.py:load:n=2,path=C:/w.pt",
            (r"D:\a b\net.py:load", {"n": 2, "path": "C:/w.pt"}),
        ),
        (r"C:\runs\lr=0.1", (r"C:\runs\lr=0.1", {})),
        (r"\\server\share\run:sample=true", (r"\\server\share\run", {"sample": True})),
    ],
)
def test_a_drives_colon_splits_no_spec(spec, parts):
    assert parse_spec(spec) == parts


def test_whole_paths_work_in_a_spec_a_roster_and_a_pattern(folder, capsys):
    (folder / "bot.py").write_text(BOT)
    (folder / "way.txt").write_text("HOLD")
    (folder / "roster.txt").write_text("mine = bot.py:Bot:path=way.txt\r\n")
    spec = f"{folder / 'bot.py'}:Bot:path={folder / 'way.txt'}"
    assert read_roster(folder / "roster.txt")[0].spec == spec
    assert gw.match(spec, "greedy", games=2, **SMALL).forfeits == {}
    copied("run-v1", folder / "run-0")
    flags = ["--opponents", "greedy", "--games", "2", "--json", "--out", str(folder / "out")]
    assert main(["compare", f"mine={folder / 'run-*'}:sample=true", *flags]) == 0
    runs = json.loads(capsys.readouterr().out)["groups"][0]["runs"]
    assert runs == [f"{folder / 'run-0'}:sample=true"]


def test_a_file_is_replaced_once_its_reader_lets_go(folder):
    (path := folder / "curve.csv").write_text("old")
    (closing := threading.Timer(0.2, path.open().close)).start()
    files.write_atomically(path, "new")
    closing.join()
    assert [each.read_text() for each in folder.iterdir()] == ["new"]


def test_a_curve_that_stays_open_stops_no_run(folder, monkeypatch, caplog):
    def replace(draft, path, usual=os.replace):
        if os.fspath(path).endswith("curve.csv"):
            raise PermissionError(errno.EACCES, "Access is denied")
        usual(draft, path)

    monkeypatch.setattr(os, "replace", replace)
    monkeypatch.setattr(files, "_PAUSES", (0,))
    assert gw.train(folder / "run", steps=1, **TINY).finished
    assert "curve.csv is not up to date: Access is denied. Is it open" in caplog.text


@pytest.mark.filterwarnings("ignore:.*flock")
@pytest.mark.parametrize("lack", [None, errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_lock_keeps_others_out_also_without_flock(folder, monkeypatch, lack):
    def fail(*_):
        raise OSError(lack, os.strerror(lack))

    def meanwhile(*_):
        with pytest.raises(ValueError, match="another process is writing"):
            gw.match("greedy", "greedy", **options)
        refused.append(True)

    if lack:
        monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", fail)
    options, refused = {"games": 2, "records": folder / "r.jsonl", **SMALL}, []
    assert gw.match("greedy", "random", progress=meanwhile, **options).new_games == 2
    assert refused
    assert gw.match("greedy", "random", **options).new_games == 0


def test_ctrl_c_waits_for_a_save():
    saved = []

    def save():
        with holding_ctrl_c():
            signal.raise_signal(signal.SIGINT)
            saved.append(True)

    with pytest.raises(KeyboardInterrupt):
        save()
    assert saved


def test_an_object_that_never_answers_forfeits():
    class Stuck:
        def act(self, game):
            while True:
                pass

    result = gw.match(Stuck(), "greedy", games=2, move_timeout=0.2, **SMALL)
    assert result.forfeited == (2, 0)


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_console_that_is_not_utf_8_gets_every_result(folder, encoding):
    run = copied("run-v1", folder / "run")
    variables = {"PYTHONIOENCODING": encoding, "PYTHONUTF8": "0"}
    assert b"\\u6226" in gridwar("match", run, "greedy", "--games", 2, **variables)
    assert b"\\u" not in gridwar("match", "--help", **variables)
