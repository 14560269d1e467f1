import base64
import json
from contextlib import ExitStack

import numpy as np
import pytest
from websockets.sync.client import connect

from dialog_manager.frontends.server.voice import MAX_AUDIO_BYTES, MAX_WAITING, Voice
from dialog_manager.frontends.speech.audio import Audio

TOKEN = "a-token-of-some-length"


def test_a_dialogue_is_held_in_audio_over_http_and_websocket(client, espeak):
    assert client.get("about").json()["speech"] is True
    said = espeak.speak("a cheap hotel close to the museum").at(44100).wav()
    first, retried = (
        client.post("turn/audio?session=a&turn=1&speak=true", content=said).json() for _ in "12"
    )
    assert "hotel close to the museum" in first["asr"][0]["text"] and first == retried
    assert first["belief"]["goal"]["near"]["museum"] > 0.5
    assert base64.b64decode(first["audio"]) == espeak.speak(first["speech"]).wav()
    assert client.post("speak", content=first["speech"]).content == base64.b64decode(first["audio"])

    with connect(f"ws://{client.base_url.netloc.decode()}/turn?session=a&speak=true", proxy=None) as socket:
        messages = (b"no audio", Audio(np.zeros(9000, np.float32)).wav(), '{"session": "a", "text": "bye"}')
        refused, silence, bye = (socket.send(each) or json.loads(socket.recv()) for each in messages)
    assert refused["error"]["code"] == "bad_audio"
    assert (silence["turn"], silence["asr"], silence["listen"]) == (2, [], True)
    assert Audio.read(base64.b64decode(bye["audio"])).seconds > 1 and not bye["listen"]


def test_bad_audio_is_refused_with_the_cause_and_changes_nothing(client, espeak):
    for query, body, status, cause in (
        ("session=a", b"RIFF nonsense", 400, "as WAV"),
        ("session=a", Audio(np.zeros(31 * 8000, np.float32), 8000).wav(), 413, "30 seconds"),
        ("session=a", bytes(MAX_AUDIO_BYTES + 1), 413, "6,000,000 bytes"),
        ("turn=1", espeak.speak("hello").wav(), 400, "session"),
    ):
        response = client.post(f"turn/audio?{query}", content=body)
        assert response.status_code == status and cause in response.json()["error"]["message"]
    assert client.post("speak", content="long " * 1000).status_code == 413
    assert client.get("dialogues").json() == {"dialogues": []}


@pytest.mark.parametrize("route", ["turn/audio?session=a", "speak"])
def test_audio_needs_the_token_and_a_place_in_the_queue(site, route):
    client = site(tokens=[TOKEN], voice=(voice := Voice()))
    assert client.post(route, content=b"hello").status_code == 401
    with ExitStack() as others:
        for _ in range(MAX_WAITING):
            others.enter_context(voice.place())
        response = client.post(route, content=b"hello", headers={"authorization": f"Bearer {TOKEN}"})
    assert response.status_code == 429


def test_without_the_program_the_reply_says_how_to_get_it_and_text_still_works(client, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert client.get("about").json()["speech"] is False
    response = client.post("turn?speak=true", json={"session": "a", "text": "a hotel"})
    assert response.status_code == 501 and "apt install espeak-ng" in response.json()["error"]["message"]
    assert client.say("a hotel").json()["turn"] == 1
