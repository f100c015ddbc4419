"""The routes. They serve the viewer's own page, and are no public interface."""

import dataclasses
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from gridwar_env.agents.spec import parse_value
from gridwar_env.checks import InputError, flag, one_of, prefixed, whole_number
from gridwar_env.game.game import Game, seed_of
from gridwar_env.game.games import headers_of
from gridwar_env.game.move_log import NO_LOG
from gridwar_env.game.rules import RANGED, RULE_NAMES, RuleOptions, Rules, as_flag
from gridwar_env.game.streams import MAX_SEED
from gridwar_env.game.typed_options import typed_range
from gridwar_env.options import checks_of
from gridwar_env.render import style
from gridwar_env.replays import replay_file
from gridwar_env.replays.replay_file import Recording
from gridwar_env.viewer.frames import frame_of
from gridwar_env.viewer.guard import OwnPageOnly, body_of, command_of
from gridwar_env.viewer.lineup import Lineup
from gridwar_env.viewer.plan import checked_plan
from gridwar_env.viewer.session import Session
from gridwar_env.viewer.sessions import Sessions

PAGE = Path(__file__).parent / "page"

_TEXT_FIELDS = ("size", "fog", *RANGED)  # they take more than a number
_RULES_FORM = {
    f.name: {
        "value": getattr(Rules(), f.name),
        "limits": checks_of(RuleOptions)[f.name][1],
        "is_text": f.name in _TEXT_FIELDS,
        **f.metadata,
    }
    for f in dataclasses.fields(RuleOptions)
    if "label" in f.metadata
}


class _Routes:
    """The engine and the agents run on threads, so that a slow one holds up only its own game."""

    def __init__(self, lineup: Lineup, replay: Recording | None) -> None:
        self._lineup, self._replay, self._sessions = lineup, replay, Sessions()

    async def setup(self, _: Request) -> Response:
        return _json(
            {
                "agents": self._lineup.names,
                "first_choices": self._lineup.first_choices,
                "maps": {
                    name: each.layout and as_flag(Rules(map=each).size)
                    for name, each in self._lineup.maps.items()
                },
                "first_map": self._lineup.first_map,
                "stand_in": self._lineup.stand_in,
                "has_replay": self._replay is not None,
                "rules": _RULES_FORM,
                "max_replay_bytes": replay_file.MAX_BYTES,
                "style": style.as_json(),
            }
        )

    async def new_game(self, request: Request) -> Response:
        given = await command_of(request)
        if self._replay and given.get("replay"):
            return await self._opened(lambda: self._replay, is_replay=True)
        return await self._opened(lambda: _unplayed(given, self._lineup))

    async def open_replay(self, request: Request) -> Response:
        content = await body_of(request, "the replay", replay_file.MAX_BYTES)
        return await self._opened(lambda: replay_file.decode(content, "the file"), is_replay=True)

    async def fork(self, request: Request) -> Response:
        given = await command_of(request)
        with self._sessions.using(request.path_params["key"]) as session:
            step = session.timeline.checked(given.get("step"))
            return await self._opened(lambda: session.recording(step))

    async def save(self, request: Request) -> Response:
        with self._sessions.using(request.path_params["key"]) as session:
            recording = session.recording(session.timeline.length)
        content = await run_in_threadpool(replay_file.encode, recording)
        return Response(content, media_type="application/json")

    async def close(self, request: Request) -> Response:
        self._sessions.close(request.path_params["key"])
        return Response(status_code=204)

    async def command(self, request: Request) -> Response:
        given, name = await command_of(request), request.path_params["command"]
        with self._sessions.using(request.path_params["key"]) as session:
            return _json(await run_in_threadpool(self._answer, session, name, given))

    def _answer(self, session: Session, command: str, given: dict[str, Any]) -> dict[str, Any]:
        one_of("the command", command, ("seek", "advance", "move", "action_values"))
        step = session.timeline.checked(given.get("step"))
        plan = checked_plan(given.get("plan"), self._lineup)
        if command == "action_values":
            agent, values = session.action_values(step, plan)
            return {"agent": agent} | (values._asdict() if values else {})
        if command == "advance":
            step = session.advance(step, flag("whole_round", given.get("whole_round")), plan)
        elif command == "move":
            step = session.move(step, given.get("direction"), plan.fraction)
        return frame_of(session.timeline, step, plan)

    async def _opened(self, source: Callable[[], Any], is_replay: bool = False) -> Response:
        self._sessions.make_room()
        recording = await run_in_threadpool(source)
        session = await run_in_threadpool(Session, recording, self._lineup, is_replay)
        about: dict[str, Any] = {"key": self._sessions.add(session), "is_replay": is_replay}
        options = recording.start.rules.rule_options() | {"seed": str(seed_of(recording.start))}
        about["odds"] = headers_of(recording.start)["odds"][0].tolist()
        return _json(about | {"names": recording.names, "note": recording.note} | options)


def _unplayed(given: dict[str, Any], lineup: Lineup) -> Recording:
    seed = parse_value(str(given.get("seed")))  # text, as JavaScript's numbers lack the digits
    rules = {name: _option(name, given[name]) for name in RULE_NAMES if name in given}
    if rules.get("map") is not None:
        rules["map"] = lineup.maps[one_of("map", rules["map"], lineup.maps)]
    game = Game(seed=whole_number("seed", seed, 0, MAX_SEED), **rules)
    return Recording(replay_file.as_start(game), NO_LOG.ravel(), ("", ""))


def _option(name: str, value: Any) -> Any:
    if name not in _TEXT_FIELDS or not isinstance(value, str):
        return value
    if name == "fog" and value.strip().lower() in ("", "0", "off", "none"):
        return None
    with prefixed(f"{name}: "):
        return typed_range(value) if name in RANGED else parse_value(value.strip())


def _json(content: dict[str, Any], status: int = 200) -> Response:
    """Escaped to ASCII, as a name from a file may hold what UTF-8 cannot."""
    return Response(json.dumps(content), status, media_type="application/json")


async def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": str(error)}, 400)


def make_app(lineup: Lineup, replay: Recording | None = None) -> Starlette:
    routes = _Routes(lineup, replay)
    return Starlette(
        routes=[
            Route("/api/setup", routes.setup),
            Route("/api/replays", routes.open_replay, methods=["POST"]),
            Route("/api/games", routes.new_game, methods=["POST"]),
            Route("/api/games/{key}", routes.close, methods=["DELETE"]),
            Route("/api/games/{key}/replay", routes.save),
            Route("/api/games/{key}/fork", routes.fork, methods=["POST"]),
            Route("/api/games/{key}/{command}", routes.command, methods=["POST"]),
            Mount("/", StaticFiles(directory=PAGE, html=True)),
        ],
        middleware=[Middleware(OwnPageOnly)],
        exception_handlers=dict.fromkeys((HTTPException, InputError, ClientDisconnect), _refused),
    )
