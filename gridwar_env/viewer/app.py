"""The routes. They serve the viewer's own page, and are no public interface."""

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

from gridwar_env.checks import InputError, flag, one_of
from gridwar_env.game.rules import Rules, as_flag
from gridwar_env.render import style
from gridwar_env.render.words import labels_for
from gridwar_env.replays import replay_file
from gridwar_env.replays.listing import Listing
from gridwar_env.replays.page import about, page_of
from gridwar_env.replays.replay_file import Recording
from gridwar_env.viewer import form
from gridwar_env.viewer.agent_view import view_of
from gridwar_env.viewer.credits import Credits
from gridwar_env.viewer.frames import frame_of
from gridwar_env.viewer.guard import OwnPageOnly, body_of, command_of
from gridwar_env.viewer.lineup import Lineup
from gridwar_env.viewer.plan import checked_plan
from gridwar_env.viewer.session import Session
from gridwar_env.viewer.sessions import Sessions

PAGE = Path(__file__).parent / "page"
_SHARED = ("gridwar_env.render", "page")  # what a saved page draws with too


class _Routes:
    """The handlers. Games run on worker threads, so that a slow agent delays only its own game."""

    def __init__(self, lineup: Lineup, replays: Listing | None, sessions: Sessions) -> None:
        self._lineup, self._replays, self._sessions = lineup, replays, sessions

    async def setup(self, _: Request) -> Response:
        listed = self._replays.games if self._replays else []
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
                "replays": [each._asdict() for each in listed],
                "labels": list(labels_for(n for each in listed for n in each.names).items()),
                "rules": form.FIELDS,
                "max_replay_bytes": replay_file.MAX_BYTES,
                "style": style.as_json(),
            }
        )

    async def new_game(self, request: Request) -> Response:
        given = await command_of(request)
        if (replays := self._replays) and "replay" in given:
            return await self._opened(lambda: self._replaying(replays.recording(given["replay"])))
        lineup = self._lineup
        return await self._opened(lambda: Session(form.unplayed(given, lineup), Credits(), lineup))

    async def open_replay(self, request: Request) -> Response:
        content = await body_of(request, "the replay", replay_file.MAX_BYTES)
        return await self._opened(lambda: self._replaying(replay_file.decode(content, "the file")))

    async def fork(self, request: Request) -> Response:
        given = await command_of(request)
        with self._sessions.using(request.path_params["key"]) as session:
            step = session.timeline.checked(given.get("step"))
            return await self._opened(lambda: session.fork(step))

    async def save(self, request: Request) -> Response:
        with self._sessions.using(request.path_params["key"]) as session:
            recording = await run_in_threadpool(session.recording)
            content = await run_in_threadpool(replay_file.encode, recording)
            session.unsaved = [step for step in session.unsaved if step >= len(recording.moves)]
        return Response(content, media_type="application/json")

    async def export(self, request: Request) -> Response:
        with self._sessions.using(request.path_params["key"]) as session:
            page = await run_in_threadpool(lambda: page_of(session.recording()))
        return Response(page, media_type="application/octet-stream")

    async def close(self, request: Request) -> Response:
        self._sessions.close(request.path_params["key"])
        return Response(status_code=204)

    async def command(self, request: Request) -> Response:
        given, name = await command_of(request), request.path_params["command"]
        with self._sessions.using(request.path_params["key"]) as session:
            return _json(await run_in_threadpool(self._answer, session, name, given))

    def _answer(self, session: Session, command: str, given: dict[str, Any]) -> dict[str, Any]:
        one_of("the command", command, ("seek", "advance", "back", "move", "action_values"))
        step = session.timeline.checked(given.get("step"))
        plan = checked_plan(given.get("plan"), session.lineup)
        if command == "action_values":
            return view_of(session, step, plan)
        if command == "advance":
            step = session.advance(step, flag("whole_round", given.get("whole_round")), plan)
        elif command == "back":
            step = session.back(step, flag("whole_round", given.get("whole_round")))
        elif command == "move":
            step = session.move(step, given.get("direction"), plan.fraction)
        parting = session.comparison and session.comparison.parting()
        return frame_of(session.timeline, step, plan) | {"parting": parting and parting._asdict()}

    def _replaying(self, recording: Recording) -> Session:
        credits = Credits.of_replay(recording.names)
        lineup = self._lineup.with_built_ins(recording.names)
        return Session(recording, credits, lineup, sealed=True)

    async def _opened(self, opening: Callable[[], Session]) -> Response:
        self._sessions.make_room()
        session = await run_in_threadpool(opening)
        agents, key = session.lineup.names, self._sessions.add(session)
        opened = {"key": key, "is_replay": session.timeline.sealed, "agents": agents}
        return _json(
            opened | about(session.opened, [*agents, *session.timeline.credits.all_names()])
        )


def _json(content: dict[str, Any], status: int = 200) -> Response:
    """A JSON response, escaped to ASCII, as a name from a file may not be encodable as UTF-8."""
    return Response(json.dumps(content), status, media_type="application/json")


async def _refused(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return _json({"error": error.detail}, error.status_code)
    return _json({"error": str(error)}, 400)


def make_app(lineup: Lineup, replays: Listing | None, sessions: Sessions) -> Starlette:
    routes = _Routes(lineup, replays, sessions)
    return Starlette(
        routes=[
            Route("/api/setup", routes.setup),
            Route("/api/replays", routes.open_replay, methods=["POST"]),
            Route("/api/games", routes.new_game, methods=["POST"]),
            Route("/api/games/{key}", routes.close, methods=["DELETE"]),
            Route("/api/games/{key}/replay", routes.save),
            Route("/api/games/{key}/page", routes.export),
            Route("/api/games/{key}/fork", routes.fork, methods=["POST"]),
            Route("/api/games/{key}/{command}", routes.command, methods=["POST"]),
            Mount("/", StaticFiles(directory=PAGE, packages=[_SHARED], html=True)),
        ],
        middleware=[Middleware(OwnPageOnly)],
        exception_handlers=dict.fromkeys((HTTPException, InputError, ClientDisconnect), _refused),
    )
