"""What the server refuses."""

import signal
import socket
import time
from types import SimpleNamespace

import pytest
from starlette.exceptions import HTTPException

import gridwar_env as gw
from gridwar_env.cli import main
from gridwar_env.replays.replay_file import MAX_BYTES
from gridwar_env.viewer import sessions
from gridwar_env.viewer.guard import MAX_COMMAND_BYTES
from tests.viewer.driver import HERE, request, viewer

GAME = {"size": 2, "seed": "0"}
PLAN = {"agents": ["hold", "hold"]}

pytestmark = pytest.mark.xdist_group("server")


@pytest.fixture(scope="module")
def address():
    with viewer("play") as served:
        yield served


@pytest.fixture
def game(address):
    path = f"/api/games/{request(address, '/api/games', GAME)[1]['key']}"
    yield path
    request(address, path, method="DELETE")


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "gridwar.invalid"},
        {"host": "localhost.gridwar.invalid"},
        {"origin": "http://gridwar.invalid"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
    ],
    ids=str,
)
def test_other_hosts_and_origins_are_refused(address, headers):
    assert request(address, "/api/games", GAME, **headers)[0] == 403
    assert request(address, "/", method="GET", **headers)[0] == 403


def test_a_forwarded_port_works_and_a_plain_form_does_not(address):
    forwarded = {"host": "localhost:9000", "origin": "http://localhost:9000"}
    assert request(address, "/api/setup", method="GET", **forwarded)[0] == 200
    assert request(address, "/api/games", GAME, content_type="text/plain")[0] == 415


@pytest.mark.parametrize("name", [f"{HERE / 'agents.py'}:Holder", "planner:worlds=9", ".", 1, []])
def test_only_the_agents_that_it_was_started_with_can_be_chosen(address, game, name):
    for plan in ({"agents": [name, name]}, PLAN | {"helper": name}):
        command = {"step": 0, "whole_round": True, "plan": plan}
        status, reply = request(address, f"{game}/advance", command)
        assert (status, "was not started with the agent" in reply["error"]) == (400, True)


def test_large_requests_are_refused(address):
    assert request(address, "/api/replays", b"", content_length=str(MAX_BYTES + 1))[0] == 413
    unannounced = iter([b" " * (MAX_COMMAND_BYTES + 1)])
    assert request(address, "/api/games", unannounced)[0] == 413


@pytest.mark.parametrize(
    ("command", "body", "cause"),
    [
        ("seek", b"[", "not a JSON object"),
        ("seek", {"step": 1, "plan": PLAN}, "step must be a whole number from 0 to 0"),
        ("seek", {"step": 0}, "a plan names two agents"),
        ("fork", {"step": -1}, "step must be"),
        ("move", {"step": 0, "plan": PLAN, "direction": 5}, "direction must be"),
        ("move", {"step": 0, "plan": PLAN | {"fraction": 0}, "direction": 0}, "fraction must be"),
    ],
)
def test_a_bad_command_is_named(address, game, command, body, cause):
    status, reply = request(address, f"{game}/{command}", body)
    assert (status, cause in reply["error"]) == (400, True)


def test_a_move_in_the_past_is_refused(address, game):
    move = {"step": 0, "plan": PLAN, "direction": 0}
    assert request(address, f"{game}/move", move)[1]["length"] == 1
    assert "fork it" in request(address, f"{game}/move", move)[1]["error"]


def test_the_open_games_are_bounded(address):
    replies = [request(address, "/api/games", GAME) for _ in range(sessions.MAX_GAMES + 1)]
    assert [status for status, _ in replies] == [200] * sessions.MAX_GAMES + [429]
    for _, reply in replies[:-1]:
        assert request(address, f"/api/games/{reply['key']}", method="DELETE")[0] == 204
    assert request(address, f"/api/games/{reply['key']}/replay", method="GET")[0] == 404


def test_only_a_silent_game_gives_up_its_place(monkeypatch):
    games = sessions.Sessions()

    def game(unsaved=()):
        return SimpleNamespace(unsaved=unsaved, players=SimpleNamespace(close=list))

    unsaved = games.add(game(unsaved=[0]))
    busy, silent, *_ = (games.add(game()) for _ in range(sessions.MAX_GAMES - 1))
    later = time.monotonic() + sessions.IDLE_SECONDS + 1
    monkeypatch.setattr(time, "monotonic", lambda: later)
    with games.using(busy):
        games.add(game())
    with (
        games.using(busy),
        games.using(unsaved),
        pytest.raises(HTTPException, match="no longer open"),
        games.using(silent),
    ):
        pass


@pytest.mark.skipif("sys.platform != 'linux'", reason="only there can it move the data folder")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_humans_unsaved_game_outlives_the_server(tmp_path, stop):
    with viewer("play", data=tmp_path, stop=signal.Signals[stop]) as address:
        for moves, is_saved in ((2, False), (3, True), (0, False)):
            game = f"/api/games/{request(address, '/api/games', GAME)[1]['key']}"
            for step in range(moves):
                request(address, f"{game}/move", {"step": step, "plan": PLAN, "direction": 0})
            request(address, f"{game}/fork", {"step": moves // 2})
            if is_saved:
                request(address, f"{game}/replay", method="GET")
    assert [len(gw.Replay.load(file)) for file in tmp_path.glob("gridwar/unsaved/*")] == [2]


def test_a_busy_port_and_an_unknown_agent_get_a_clear_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["play", "--port", str(port), "--no-browser"]) == 2
    assert f"port {port}: it is in use" in capsys.readouterr().err
    assert main(["play", "gredy", "--no-browser"]) == 2
    assert "Did you mean 'greedy'?" in capsys.readouterr().err


def test_only_the_maps_that_it_was_started_with_can_be_chosen(address, tmp_path):
    (file := tmp_path / "map.txt").write_text("x o\nx o")
    status, reply = request(address, "/api/games", GAME | {"map": str(file)})
    assert (status, "map must be one of" in reply["error"]) == (400, True)
