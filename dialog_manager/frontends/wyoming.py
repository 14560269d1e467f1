"""A Wyoming conversation service, which Home Assistant can use as the agent of a voice assistant."""

import asyncio
import logging
import socket
import uuid
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from ipaddress import ip_address, ip_network

from wyoming.asr import Transcript
from wyoming.error import Error
from wyoming.event import Event, async_read_event, async_write_event
from wyoming.handle import Handled, NotHandled
from wyoming.info import Attribution, Describe, HandleModel, HandleProgram, Info
from wyoming.ping import Ping, Pong

from dialog_manager.errors import DialogManagerError, LimitError
from dialog_manager.frontends.address import address_of, is_loopback
from dialog_manager.frontends.service import Service
from dialog_manager.logs.protocol import MAX_REQUEST_BYTES, parse_request
from dialog_manager.store.database import StoreError
from dialog_manager.store.dialogues import Scope

ACCOUNT = "wyoming"
IDLE_SECONDS = 600
_OUTCOMES = ("action", "handover")

_log = logging.getLogger(__name__)


class Peers:
    """Who may connect. Wyoming has no token, so addresses stand in for one."""

    def __init__(self, host: str, allowed: Sequence[str]) -> None:
        if not allowed and not is_loopback(host):
            raise DialogManagerError(
                f"other machines can reach {host!r}, and Wyoming has no token: "
                "name Home Assistant's address with --allow, as in --allow 192.168.1.20"
            )
        try:
            self._networks = [ip_network(each, strict=False) for each in allowed]
        except ValueError as error:
            raise DialogManagerError(f"--allow: {error}") from error

    def __contains__(self, address: str) -> bool:
        """Where no address is named, this machine alone."""
        if not self._networks:
            return is_loopback(address)
        return any(ip_address(address) in network for network in self._networks)


class _BoundedReader(asyncio.StreamReader):
    """An event states its own lengths, and Wyoming's reader would take any."""

    async def readexactly(self, n: int) -> bytes:
        if n > MAX_REQUEST_BYTES:
            raise LimitError(f"an event has more than {MAX_REQUEST_BYTES:,} bytes, which is the limit")
        return await super().readexactly(n)


async def serve(
    service: Service, peers: Peers, listener: socket.socket, announce: Callable[[str], None]
) -> None:
    """Until cancelled. `announce` gets the service's URI once turns are being taken."""

    async def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.CancelledError):
            if (peer := writer.get_extra_info("peername")[0]) in peers:
                await _converse(service, Scope(service.domain, ACCOUNT, peer), reader, writer)
            else:
                _log.warning("Refused %s, which --allow does not name.", peer)

    def protocol() -> asyncio.StreamReaderProtocol:
        return asyncio.StreamReaderProtocol(_BoundedReader(MAX_REQUEST_BYTES), connected)

    async with service.running():
        with closing(await asyncio.get_running_loop().create_server(protocol, sock=listener)):
            announce(f"tcp://{address_of(listener)}")
            await asyncio.Event().wait()


async def _converse(
    service: Service, scope: Scope, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    unnamed = uuid.uuid4().hex  # a client that names no conversation has one for each connection
    while True:
        try:
            # A line that is not JSON ends the connection, so a web page's HTTP request gets nowhere.
            if (event := await asyncio.wait_for(async_read_event(reader), IDLE_SECONDS)) is None:
                return
            if not isinstance(event.data, dict):
                raise TypeError
        except (LimitError, AttributeError, KeyError, TypeError, RecursionError) as error:
            cause = error if isinstance(error, LimitError) else DialogManagerError("not a Wyoming event")
            return await async_write_event(Error(str(cause), cause.code).event(), writer)
        if Transcript.is_type(event.type):
            await async_write_event(await _handle(service, scope, event, unnamed), writer)
        elif Describe.is_type(event.type):
            await async_write_event(_info().event(), writer)
        elif Ping.is_type(event.type):
            await async_write_event(Pong(Ping.from_event(event).text).event(), writer)


async def _handle(service: Service, scope: Scope, event: Event, unnamed: str) -> Event:
    context = given if isinstance(given := event.data.get("context"), dict) else {}
    context = context | {"conversation_id": context.get("conversation_id") or unnamed}
    # Home Assistant names a device when the words were spoken to one.
    spoken, words = "device_id" in context or "satellite_id" in context, event.data.get("text")
    try:
        said = {"asr": [[words, 1.0]]} if spoken and isinstance(words, str) else {"text": words}
        request = parse_request({"session": context["conversation_id"], **said})
        reply = (await service.turn(scope, request)).to_dict()
    except StoreError as error:
        _log.error("%s", error)
        return NotHandled("Sorry, I cannot reach my store of dialogues.", context).event()
    except DialogManagerError as error:
        return NotHandled(str(error), context).event()
    text = reply["speech"] if spoken else reply["text"]  # there is one text, to show and to say
    # A client may send the context back, so what one turn adds must not outlast it.
    context = {key: value for key, value in context.items() if key not in _OUTCOMES}
    context |= {key: reply[key] for key in _OUTCOMES if reply.get(key)}
    return Handled(text, context, continue_conversation=reply["listen"]).event()


def _info() -> Info:
    name, about = "dialog-manager", "A statistical dialogue manager"
    maker = Attribution(name, "")
    model = HandleModel(name, maker, installed=True, description=about, version=None, languages=["en"])
    return Info(handle=[HandleProgram(name, maker, True, about, version=None, models=[model])])
