import asyncio
import socket
from urllib.parse import urlsplit

import pytest
from wyoming.asr import Transcript
from wyoming.client import AsyncClient
from wyoming.event import Event, read_event
from wyoming.handle import Handled, NotHandled
from wyoming.info import Describe, Info

from dialog_manager.engine.manager import DialogManager
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.wyoming import Peers


def exchange(url, *events):
    """The answers to some events, on a new connection: Home Assistant makes one for each turn."""

    async def run():
        async with AsyncClient.from_uri(url) as client:
            for event in events:
                await client.write_event(event)
            return [await asyncio.wait_for(client.read_event(), 60) for _ in events]

    return asyncio.run(run())


def send_raw(url, data):
    with socket.create_connection((urlsplit(url).hostname, urlsplit(url).port), 60) as connection:
        connection.sendall(data)
        with connection.makefile("rb") as stream:
            return read_event(stream)


def test_home_assistant_can_hold_conversations_across_a_restart(launch, town):
    server, manager = launch("wyoming"), DialogManager(town)
    (program,) = Info.from_event(*exchange(server.url, Describe().event())).handle
    assert program.installed
    assert program.models[0].languages == ["en"]

    sessions = {name: manager.session(name) for name in ("kitchen", "hall")}

    def check(name, text):
        (event,) = exchange(server.url, Transcript(text, {"conversation_id": name}, "en").event())
        reply = sessions[name].say(text)
        assert Handled.is_type(event.type)
        assert Handled.from_event(event) == Handled(reply.text, {"conversation_id": name}, not reply.ended)
        return reply

    check("kitchen", "a cheap indian restaurant")
    check("hall", "a hotel")
    server.kill()
    server = launch("wyoming")
    check("kitchen", "what is the phone number")
    check("hall", "in the north")
    assert check("kitchen", "goodbye").ended

    # A client that names no conversation has one for its connection.
    *_, last = exchange(server.url, Transcript("a bar").event(), Transcript("cheap").event())
    unnamed = manager.session()
    assert last.data["text"] == [unnamed.say("a bar"), unnamed.say("cheap")][-1].text

    refusals = exchange(server.url, Transcript("x" * 10_001).event(), Event("transcript", {"text": 5}))
    assert all(NotHandled.is_type(event.type) for event in refusals)
    assert "10,000" in refusals[0].data["text"]
    assert (
        send_raw(server.url, b'{"type": "transcript", "data_length": 2000000}\n').data["code"] == "too_large"
    )
    assert send_raw(server.url, b"[1]\n").data["text"] == "not a Wyoming event"
    assert send_raw(server.url, b'POST / HTTP/1.1\r\n\r\n{"type": "describe"}\n') is None
    server.terminate()
    assert "Traceback" not in server.stderr.read()


def test_a_booking_is_told_in_the_context(launch):
    url, texts = launch("wyoming").url, ("book Sprout for two tomorrow at eight, under Okafor", "yes")
    asked, done = exchange(url, *(Transcript(text, {"conversation_id": "a"}).event() for text in texts))
    assert "action" not in asked.data["context"] and done.data["context"]["action"]["status"] == "done"


def test_only_the_named_addresses_are_answered(launch):
    server = launch("wyoming", "--allow", "192.0.2.0/24")
    assert send_raw(server.url, b"") is None
    assert "192.0.2.7" in Peers("0.0.0.0", ["192.0.2.0/24"])
    assert "192.0.2.7" not in Peers("127.0.0.1", [])


def test_an_address_beyond_loopback_needs_named_peers():
    with pytest.raises(DialogManagerError, match="--allow"):
        Peers("0.0.0.0", [])
    with pytest.raises(DialogManagerError, match="'nas'"):
        Peers("0.0.0.0", ["nas"])
