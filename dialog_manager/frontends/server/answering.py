"""From a request's body to the reply, however it came."""

import base64
import logging
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, closing
from typing import Any, NamedTuple

from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from dialog_manager.domain.domain import Domain
from dialog_manager.errors import DialogManagerError, LimitError
from dialog_manager.frontends.server import describing
from dialog_manager.frontends.server.access import Access
from dialog_manager.frontends.server.metrics import Metrics
from dialog_manager.frontends.server.voice import MAX_AUDIO_BYTES, MAX_SPOKEN_CHARACTERS, Voice
from dialog_manager.frontends.server.wire import read_body, refusal, respond
from dialog_manager.frontends.service import Service
from dialog_manager.logs import protocol
from dialog_manager.logs.protocol import Line, parse_request, session_of
from dialog_manager.logs.turn_log import texts_json
from dialog_manager.store.dialogues import Scope

_QUICK_BYTES = 2_000  # a larger request is parsed off the event loop

_log = logging.getLogger(__name__)

Document = dict[str, Any]


class Wishes(NamedTuple):
    """What a caller asks for in the query."""

    policy: str | None = None
    explain: bool = False
    speak: bool = False


class Server:
    """What the routes share."""

    def __init__(self, service: Service, access: Access, voice: Voice) -> None:
        self.service, self.access, self.voice, self.metrics = service, access, voice, Metrics(service)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        with closing(self.voice):
            async with self.service.running():
                yield

    def scope(self, call: HTTPConnection) -> Scope:
        """Every route that is not public begins with this."""
        return self.access.scope(call, self.service.domain)

    async def answer_call(self, call: Request, wishes: Wishes) -> Response:
        try:
            scope, body = self.scope(call), await read_body(call, protocol.MAX_REQUEST_BYTES)
        except DialogManagerError as error:
            return respond(self.refused(None, error))
        return respond(await self.answer(scope, body, wishes))

    async def answer(self, scope: Scope, body: Line, wishes: Wishes) -> Document:
        """The turn protocol's reply to a request, good or bad."""
        began = time.perf_counter()
        try:
            quick = len(body) < _QUICK_BYTES
            request = parse_request(body) if quick else await run_in_threadpool(parse_request, body)
            if not wishes.speak:
                return await self._turn(scope, request, wishes, began)
            with self.voice.place():
                await self.voice.load(await self._domain())  # while a refusal still changes nothing
                return await self._turn(scope, request, wishes, began)
        except Exception as error:
            return self.refused(session_of(body), error)

    async def answer_audio(
        self, scope: Scope, fields: Mapping[str, Any], source: bytes | Request, wishes: Wishes
    ) -> Document:
        """The same for an utterance. `fields` are the request's, less `asr`."""
        try:
            parse_request({**fields, "asr": []})  # before any work is spent on the audio
            with self.voice.place():
                audio = source if isinstance(source, bytes) else await read_body(source, MAX_AUDIO_BYTES)
                if len(audio) > MAX_AUDIO_BYTES:
                    raise LimitError(f"the audio has more than {MAX_AUDIO_BYTES:,} bytes, which is the limit")
                began = time.perf_counter()
                request = parse_request({**fields, "asr": await self.voice.hear(await self._domain(), audio)})
                return await self._turn(scope, request, wishes, began) | {"asr": texts_json(request.asr)}
        except Exception as error:
            return self.refused(session_of(fields), error)

    async def spoken(self, text: str) -> bytes:
        if len(text) > MAX_SPOKEN_CHARACTERS:
            raise LimitError(
                f"a text to speak has {len(text):,} characters; the limit is {MAX_SPOKEN_CHARACTERS:,}"
            )
        with self.voice.place():
            return await self.voice.speak(await self._domain(), text)

    def refused(self, session: str | None, error: Exception) -> Document:
        document = refusal(session, error)
        self.metrics.refused(document["error"]["code"])
        return document

    async def _domain(self) -> Domain:
        return (await run_in_threadpool(self.service.setup)).domain

    async def _turn(self, scope: Scope, request: protocol.Request, wishes: Wishes, began: float) -> Document:
        reply = await self.service.turn(scope, request, wishes.policy)
        document = reply.to_dict()
        if wishes.explain:
            action, actions = (
                (reply.decision.action, reply.decision.options) if reply.decision else (None, {})
            )
            setup = self.service.chosen(wishes.policy)
            document["explanation"] = describing.explanation(setup, request.asr, action, actions)
        if wishes.speak:
            document["audio"] = await self._audio(document["speech"])
        self.metrics.answered(time.perf_counter() - began, scope.seat(request.session), reply)
        return document

    async def _audio(self, speech: str) -> str | None:
        """The turn is stored by now, so its reply is sent even if it cannot be said."""
        try:
            wav = await self.voice.speak(await self._domain(), speech[:MAX_SPOKEN_CHARACTERS])
        except Exception:
            _log.exception("A reply could not be spoken.")
            return None
        return base64.b64encode(wav).decode()
