"""Bodies in, and replies and errors out."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any

import orjson
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from dialog_manager.engine.reply import error_reply
from dialog_manager.errors import DialogManagerError, LimitError
from dialog_manager.store.database import StoreError

BODY_SECONDS = 30
STATUS = {
    "unauthorised": 401,
    "forbidden": 403,
    "not_found": 404,
    "turn_conflict": 409,
    "too_large": 413,
    "too_many_dialogues": 429,
    "busy": 429,
    "server_fault": 500,
    "speech_unavailable": 501,
    "store_unavailable": 503,
}
"""By error code. Any other is 400."""
PRIVATE = {"cache-control": "no-store", "x-content-type-options": "nosniff"}

_log = logging.getLogger(__name__)


class NotFoundError(DialogManagerError):
    code = "not_found"


class ServerFaultError(DialogManagerError):
    code = "server_fault"


async def read_body(call: Request, limit: int) -> bytes:
    """Whatever its content type. One past the limit is refused before the rest of it has come."""
    stated, body, more = int(call.headers.get("content-length", 0)), bytearray(), True
    try:
        async with asyncio.timeout(BODY_SECONDS):
            while more and max(stated, len(body)) <= limit:
                if (message := await call.receive())["type"] == "http.disconnect":
                    raise ClientDisconnect
                body += message.get("body", b"")
                more = message.get("more_body", False)
    except (TimeoutError, ClientDisconnect):
        raise DialogManagerError(f"the request did not come whole within {BODY_SECONDS} seconds") from None
    if max(stated, len(body)) > limit:
        raise LimitError(f"the request has more than {limit:,} bytes, which is the limit")
    return bytes(body)


def refusal(session: str | None, error: Exception) -> dict[str, Any]:
    """The error reply. The cause of a fault on our side is for the server's log alone."""
    if isinstance(error, StoreError):
        _log.error("%s", error)
        error = StoreError("the store cannot be used now; send the turn again, with its number")
    elif not isinstance(error, DialogManagerError):
        _log.error("A request failed.", exc_info=error)
        error = ServerFaultError("the server failed; its log has the cause")
    return error_reply(session, error)


def respond(document: Mapping[str, Any], status: int | None = None) -> Response:
    """An error reply gets the status of its code."""
    if status is None:
        status = STATUS.get(document["error"]["code"], 400) if "error" in document else 200
    headers = PRIVATE | {"www-authenticate": "Bearer"} if status == 401 else PRIVATE
    return Response(orjson.dumps(document), status, headers, "application/json")
