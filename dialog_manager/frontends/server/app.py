"""The server's routes."""

import secrets
from pathlib import Path
from typing import Annotated, Any

import orjson
from fastapi import FastAPI, Query, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.concurrency import run_in_threadpool
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketDisconnect

from dialog_manager import version
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.server import describing, schema, stepping
from dialog_manager.frontends.server.access import COOKIE, Access
from dialog_manager.frontends.server.answering import Server, Wishes
from dialog_manager.frontends.server.voice import Voice
from dialog_manager.frontends.server.wire import PRIVATE, NotFoundError, read_body, refusal, respond
from dialog_manager.frontends.service import Service
from dialog_manager.logs.protocol import MAX_REQUEST_BYTES
from dialog_manager.store.dialogues import Selection

_PAGE = Path(__file__).parent / "page"
_MEDIA = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_PAGE_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "cache-control": "no-cache",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}
_YEAR = 365 * 24 * 3600

Policy = Annotated[str | None, Query(description="One of the names in /about. Default: the server's own.")]
Explain = Annotated[bool, Query(description="Add the policy's action probabilities to the reply.")]
Speak = Annotated[bool, Query(description="Add the reply as audio.")]


class _AnyText(PathConvertor):
    regex = "(?s:.*)"  # Starlette's own stops at a line break, and so would take "a\n" for "a"


register_url_convertor("any_text", _AnyText())


def create_app(service: Service, access: Access, voice: Voice | None = None) -> FastAPI:
    server = Server(service, access, voice or Voice())
    app = FastAPI(
        title="dialog-manager",
        version=version(),
        description="The WebSocket at /turn takes the requests of POST /turn, one a message. "
        "With ?session=ID, a binary message is an utterance.",
        lifespan=lambda _: server.running(),
        responses=schema.REFUSALS,
        openapi_url=None,  # served below; with it go the docs pages, which load from a CDN
    )
    for add in (_add_turns, _add_audio, _add_dialogues, _add_replay, _add_monitoring, _add_page):
        add(app, server)
    for kind in (DialogManagerError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _refuse)
    app.add_middleware(_Shortcut, server)
    if access.origins:
        methods, headers = ("GET", "POST", "DELETE"), ("authorization",)
        app.add_middleware(CORSMiddleware, access.origins, allow_methods=methods, allow_headers=headers)
    return app


class _Shortcut:
    """Takes a plain `POST /turn` past FastAPI's routing, which costs as much as tracking the turn does."""

    def __init__(self, app: ASGIApp, server: Server) -> None:
        self._app, self._server = app, server

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if scope.get("method") == "POST" and scope["path"] == "/turn" and not scope["query_string"]:
            app = await self._server.answer_call(Request(scope, receive), Wishes())
        await app(scope, receive, send)


def _add_turns(app: FastAPI, server: Server) -> None:
    @app.post("/turn", response_model=schema.TurnReply, openapi_extra=schema.body(schema.TURN_REQUEST))
    async def take_turn(
        call: Request, policy: Policy = None, explain: Explain = False, speak: Speak = False
    ) -> Response:
        """A new session id starts a dialogue. The reply is sent once the turn is in the store."""
        return await server.answer_call(call, Wishes(policy, explain, speak))

    @app.websocket("/turn")
    async def take_turns(
        socket: WebSocket,
        session: str | None = None,
        policy: Policy = None,
        explain: Explain = False,
        speak: Speak = False,
    ) -> None:
        try:
            scope, wishes = server.scope(socket), Wishes(policy, explain, speak)
        except DialogManagerError as error:
            return await socket.send_denial_response(respond(server.refused(None, error)))
        await socket.accept()
        try:
            while (message := await socket.receive())["type"] == "websocket.receive":
                if session is not None and (audio := message.get("bytes")) is not None:
                    reply = await server.answer_audio(scope, {"session": session}, audio, wishes)
                else:
                    body = message.get("bytes") or (message.get("text") or "").encode()
                    reply = await server.answer(scope, body, wishes)
                await socket.send_text(orjson.dumps(reply).decode())
        except WebSocketDisconnect:
            pass  # the turn is stored, and a retry with its number gets the reply


def _add_audio(app: FastAPI, server: Server) -> None:
    @app.post("/turn/audio", response_model=schema.TurnReply, openapi_extra=schema.body(schema.AUDIO))
    async def take_spoken_turn(
        call: Request,
        session: str,
        turn: int | None = None,
        policy: Policy = None,
        explain: Explain = False,
        speak: Speak = False,
        latitude: float | None = None,
        longitude: float | None = None,
    ) -> Response:
        """A turn from one utterance, as a WAV, FLAC, Ogg or MP3 file."""
        position = None if latitude is None and longitude is None else [latitude, longitude]
        fields, wishes = (
            {"session": session, "turn": turn, "position": position},
            Wishes(policy, explain, speak),
        )
        return respond(await server.answer_audio(server.scope(call), fields, call, wishes))

    @app.post(
        "/speak",
        response_class=Response,
        responses={200: {"content": schema.AUDIO}},
        openapi_extra=schema.body(schema.TEXT),
    )
    async def speak_text(call: Request) -> Response:
        """Any text, such as a reply's `speech`, as a WAV file."""
        server.scope(call)
        text = (await read_body(call, MAX_REQUEST_BYTES)).decode(errors="replace")
        return Response(await server.spoken(text), headers=PRIVATE, media_type="audio/wav")


def _add_dialogues(app: FastAPI, server: Server) -> None:
    store = server.service.store
    a_log: dict[int | str, dict[str, Any]] = {200: {"content": schema.TURN_LOG}}

    def log_of(selection: Selection) -> Response:
        store.check()  # once the log has begun, it is too late for an error reply
        return StreamingResponse(store.export(selection), headers=PRIVATE, media_type="application/jsonl")

    @app.get("/dialogues", response_model=schema.Listing)
    def list_dialogues(call: Request) -> Response:
        """The caller's dialogues, in the order in which they began."""
        entries, keys = store.entries(Selection.of(server.scope(call))), schema.StoredDialogue.model_fields
        return respond({"dialogues": [{key: getattr(entry, key) for key in keys} for entry in entries]})

    @app.get("/log", response_class=Response, responses=a_log)
    def export_dialogues(call: Request, session: str | None = None) -> Response:
        """All the caller's dialogues, or those of one session id, as a turn log that `replay` takes."""
        return log_of(Selection.of(server.scope(call))) if session is None else export_session(call, session)

    @app.get("/dialogues/{session:any_text}", response_class=Response, responses=a_log)
    def export_session(call: Request, session: str) -> Response:
        """The dialogues held under one session id, as a turn log."""
        selection = Selection.of(server.scope(call), session)
        if next(store.entries(selection), None) is None:
            raise _unknown(session)
        return log_of(selection)

    # Clients and proxies rewrite a path that holds an id such as "..", so the id may be in the query too.
    @app.delete("/dialogues", response_model=schema.Deleted)
    @app.delete("/dialogues/{session:any_text}", response_model=schema.Deleted)
    async def delete_session(call: Request, session: str) -> Response:
        """Delete the dialogues held under one session id."""
        if not (count := await server.service.delete(server.scope(call), session)):
            raise _unknown(session)
        return respond({"deleted": count})


def _add_replay(app: FastAPI, server: Server) -> None:
    @app.get("/steps")
    def step_through_session(
        call: Request,
        session: str,
        known: Annotated[int | None, Query(description="If there are this many, `turns` is null.")] = None,
    ) -> Response:
        """The stored turns of one session id, tracked again. The page catches up with this."""
        selection = Selection.of(server.scope(call), session)
        return respond({"turns": stepping.stored_steps(server.service, selection, known)})

    @app.post("/replay", openapi_extra=schema.body(schema.TURN_LOG))
    async def step_through_log(
        call: Request,
        name: Annotated[str, Query(max_length=256, description="The file's name, for messages.")] = "log",
        dialogue: Annotated[int, Query(ge=0, description="Which of the log's dialogues, from 0.")] = 0,
        policy: Policy = None,
    ) -> Response:
        """Track one dialogue of a turn log or a DSTC log.json, as the page does. Nothing is stored."""
        server.scope(call)
        body = await read_body(call, stepping.MAX_LOG_BYTES)
        setup = await run_in_threadpool(server.service.setup, policy)
        return respond(await run_in_threadpool(stepping.log_steps, setup, body, name, dialogue))


def _add_monitoring(app: FastAPI, server: Server) -> None:
    service = server.service

    @app.get("/health", openapi_extra={"security": []})
    def check_health(call: Request) -> Response:
        """200 while the store can keep a turn, and 503 otherwise."""
        server.access.check_host(call)
        service.store.check_writing()
        return respond({"status": "ok"})

    @app.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    def read_metrics(call: Request) -> Response:
        """In Prometheus's text format."""
        server.scope(call)
        return Response(server.metrics.text(), headers=PRIVATE, media_type=CONTENT_TYPE_LATEST)

    @app.get("/about")
    def describe_domain(call: Request) -> Response:
        """The slots, the greeting, the policies on offer, the default first, and whether audio is taken."""
        server.scope(call)
        choices = {"policies": list(service.policies), "speech": server.voice.is_installed}
        return respond(describing.about(service.setup()) | choices)

    @app.get("/openapi.json", include_in_schema=False)
    def describe_api(call: Request) -> Response:
        server.access.check_host(call)
        return respond(schema.completed(app.openapi(), bool(server.access.tokens)))


def _add_page(app: FastAPI, server: Server) -> None:
    files = {path.name: path for path in _PAGE.iterdir() if path.suffix in _MEDIA}

    @app.get("/page/{name}", include_in_schema=False)
    def page_file(call: Request, name: str) -> Response:
        server.access.check_host(call)
        if name not in files:
            raise HTTPException(404)
        return Response(files[name].read_bytes(), 200, _PAGE_HEADERS, _MEDIA[files[name].suffix])

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    def page(call: Request) -> Response:
        response = page_file(call, "index.html")
        if COOKIE not in call.cookies:
            # Lax, because under Strict a link from another site would arrive without it and replace it.
            secure = call.url.scheme == "https"
            response.set_cookie(COOKIE, secrets.token_urlsafe(), _YEAR, secure=secure, httponly=True)
        return response


async def _refuse(call: Request, error: Exception) -> Response:
    """Every refusal has the turn protocol's shape, FastAPI's own included."""
    if isinstance(error, HTTPException):
        kind = NotFoundError if error.status_code == 404 else DialogManagerError
        message = f"{call.method} {call.scope['path'][:100]}: {error.detail.lower()}; see /openapi.json"
        response = respond(refusal(None, kind(message)), error.status_code)
        response.headers.update(error.headers or {})
        return response
    if isinstance(error, RequestValidationError):
        error = DialogManagerError("; ".join(f"{each['loc'][-1]}: {each['msg']}" for each in error.errors()))
    return respond(refusal(call.path_params.get("session"), error))


def _unknown(session: str) -> NotFoundError:
    return NotFoundError(f"no dialogue {session[:256]!r}; it may have expired")
