"""The two examples in real Pipecat pipelines, with a stand-in for the carrier and one for the sound card."""

import asyncio
import base64
import io
import json
import runpy
import socket
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import httpx
import numpy as np
import pytest
import soundfile
import uvicorn
from pipecat.frames.frames import (
    TranscriptionFrame,
    VADUserStartedSpeakingFrame,
    VADUserStoppedSpeakingFrame,
)
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.workers.runner import WorkerRunner
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from dialog_manager import DialogManager
from dialog_manager.domain.domain import Domain
from dialog_manager.frontends.pipeline import dialogue as processors
from dialog_manager.frontends.speech.audio import RATE, Audio
from dialog_manager.language.understanding import Understanding
from dialog_manager.logs.log_writer import LogWriter

EXAMPLES = Path(__file__).parents[2] / "examples"
SECRET = "a-secret-of-some-length"
PATIENCE = 60


class Hum:
    """A voice whose sentences take no time to hear out, but for those that the test means to interrupt."""

    def __init__(self, *long):
        self.long = long

    def speak(self, text):
        seconds = 30 if text.startswith(self.long) else 0.1
        return Audio(0.3 * np.sin(np.arange(int(seconds * RATE), dtype=np.float32) / 10))


class Watched(DialogManager):
    def session(self, *arguments):
        self.call = super().session(*arguments)
        return self.call


def uttered(espeak, words, rate):
    return np.pad(espeak.speak(words).at(rate).samples, (rate // 2, 3 * rate // 2))


class Carrier:
    """Twilio's side of a media stream: 20 ms of μ-law a message."""

    def __init__(self, stream, espeak):
        self.stream, self.espeak = stream, espeak
        self.send("connected")
        self.send("start", start={"streamSid": "MZ1", "callSid": "CA1", "tracks": ["inbound"]})

    def send(self, event, **fields):
        self.stream.send(json.dumps({"event": event, "streamSid": "MZ1", **fields}))

    def say(self, words):
        soundfile.write(file := io.BytesIO(), uttered(self.espeak, words, 8000), 8000, "ULAW", format="RAW")
        for at in range(0, len(sound := file.getvalue()), 160):
            self.send("media", media={"payload": base64.b64encode(sound[at : at + 160]).decode()})

    def wait_for(self, event):
        while (message := json.loads(self.stream.recv(PATIENCE)))["event"] != event:
            pass
        return message

    def wait_until(self, holds):
        deadline = time.monotonic() + PATIENCE
        while not holds():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def listen(self, seconds):
        while seconds > 0:
            seconds -= len(base64.b64decode(self.wait_for("media")["media"]["payload"])) / 8000

    def wait_for_the_end(self):
        return [json.loads(message)["event"] for message in self.stream]


@contextmanager
def telephone(manager, whisper, voice):
    app = runpy.run_path(EXAMPLES / "telephone_line.py")["line"](
        manager, whisper, voice, SECRET, "+441632960000"
    )
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := threading.Thread(target=server.run, args=([listener],), daemon=True)).start()
        try:
            with httpx.Client(
                base_url=f"http://127.0.0.1:{listener.getsockname()[1]}/{SECRET}/", trust_env=False
            ) as web:
                yield web
        finally:
            server.should_exit = True
            thread.join(PATIENCE)


def stream_of(web):
    return (
        ElementTree.fromstring(web.get("call").text).find("Connect/Stream").get("url").replace("wss:", "ws:")
    )


def test_a_telephone_call_is_heard_interrupted_and_hung_up(town, whisper, espeak):
    manager = Watched(town, "handcrafted")
    with telephone(manager, whisper, Hum("Hello", "All right")) as web:
        with pytest.raises(InvalidStatus):
            connect(stream_of(web).replace(SECRET, "another"), proxy=None)
        with connect(stream_of(web), proxy=None) as stream:
            carrier = Carrier(stream, espeak)
            for words in ("I am looking for a restaurant", "thank you, goodbye"):
                carrier.wait_for("media")
                carrier.say(words)
                carrier.wait_for("clear")
            assert "media" in carrier.wait_for_the_end()
        assert "<Hangup/>" in web.get("after?CallSid=CA1").text
    first, last = manager.call.turns
    assert "restaurant" in first.asr[0][0] and first.asr[0][1] < 1
    assert first.interrupted == "" and last.delivered and last.ended


def test_keys_answer_a_question_and_a_call_is_put_through_to_a_person(tmp_path, espeak):
    (tmp_path / "rooms.csv").write_text("name,beds\nOak,1\nElm,2\nAsh,12\nYew,1\nFir,2\nBay,12")
    (tmp_path / "ontology.toml").write_text(
        'database = "rooms.csv"\nhandover = true\n[slots]\nname.role = "search"\n'
        'beds = { role = "ask", kind = "number" }'
    )
    manager, heard = Watched(Domain.load(tmp_path), "handcrafted"), ["I want to speak to a person", "a place"]
    recogniser = SimpleNamespace(recognise=lambda audio, hints: [(heard.pop(), 0.99)])
    with telephone(manager, recogniser, Hum()) as web:
        with connect(stream_of(web), proxy=None) as stream:
            carrier = Carrier(stream, espeak)
            carrier.wait_for("media")
            carrier.say("something")
            carrier.wait_until(lambda: len(manager.call.turns) == 1)
            for key in "12#":
                carrier.send("dtmf", dtmf={"track": "inbound_track", "digit": key})
            carrier.wait_until(lambda: manager.call.turns[-1].dtmf)
            carrier.say("something")
            carrier.wait_for_the_end()
        assert "<Dial>+441632960000</Dial>" in web.get("after?CallSid=CA1").text
        assert "<Hangup/>" in web.get("after?CallSid=CA2").text
    assert manager.call.belief.goal["beds"]["12"] > 0.5


def test_a_reply_that_a_murmur_stopped_goes_on_from_where_it_was_cut(town, espeak):
    """Two seconds of the greeting are played, which is into its second sentence."""
    manager = Watched(town, "handcrafted")
    recogniser = SimpleNamespace(recognise=lambda audio, hints: [("mm-hmm", 0.9)])
    with telephone(manager, recogniser, espeak) as web, connect(stream_of(web), proxy=None) as stream:
        carrier = Carrier(stream, espeak)
        carrier.listen(2)
        carrier.say("all right")
        carrier.wait_for("clear")
        carrier.listen(0.5)  # more than the block of the greeting that may still follow the `clear`
    (murmur,) = manager.call.turns
    assert murmur.interrupted.startswith("Hello! I can") and not murmur.interrupted.endswith("?")
    assert murmur.passed == "backchannel" and murmur.reply.startswith("I can help")


def test_a_voice_line_runs_on_the_sound_card(town, whisper, espeak, monkeypatch, capsys):
    to_say, opened = ["a cheap hotel near the museum", "thank you, goodbye"], {}
    manager, answered = Watched(town, "handcrafted"), set()

    def play(sound):
        """The caller speaks as soon as they hear a reply."""
        if (turn := len(manager.call.turns)) not in answered and to_say:
            answered.add(turn)
            said = Audio(uttered(espeak, to_say.pop(0), RATE)).pcm()
            for at in range(0, len(said), 640):
                opened["stream_callback"](said[at : at + 640], 320, None, 0)

    def open_stream(self, **options):
        opened.update(options)
        return SimpleNamespace(start_stream=list, stop_stream=list, close=list, write=play)

    card = type("PyAudio", (), {"open": open_stream, "get_format_from_width": lambda self, width: 8})
    monkeypatch.setitem(sys.modules, "pyaudio", SimpleNamespace(PyAudio=card, paContinue=0))
    talk = runpy.run_path(EXAMPLES / "voice_line.py")["talk"]
    asyncio.run(asyncio.wait_for(talk(manager, whisper, espeak), PATIENCE))
    assert manager.call.ended and "near the museum" in capsys.readouterr().out


def in_a_pipeline(session, *turns, **options):
    """With another recogniser's frames. Each list of them is sent when the reply before it has been made."""

    async def run():
        dialogue, waiting, replies = processors.DialogueProcessor(session, **options), list(turns), []
        worker = PipelineWorker(Pipeline([dialogue, dialogue.playback]), enable_rtvi=False)

        async def send(frames):
            for frame in frames:
                await asyncio.sleep(0.05)
                await worker.queue_frame(frame)

        @dialogue.event_handler("on_reply")
        def answer(_, reply):
            replies.append(reply)
            if waiting:
                tasks.append(asyncio.create_task(send(waiting.pop(0))))

        tasks, runner = [], WorkerRunner(handle_sigint=False)
        await runner.add_workers(worker)
        await runner.run()
        return replies[1:]

    return asyncio.run(asyncio.wait_for(run(), PATIENCE))


def transcription(text, result=None):
    return TranscriptionFrame(text, "", "", result=result)


def test_a_vendors_alternatives_are_taken_and_its_segments_joined(town, monkeypatch):
    monkeypatch.setattr(processors, "TRANSCRIPT_SECONDS", 0.01)
    alternatives = [{"transcript": f"in the {area}", "confidence": 0.6} for area in ("north", "south")]
    *_, whole, bye = in_a_pipeline(
        DialogManager(town, "handcrafted").session(),
        [VADUserStartedSpeakingFrame(), transcription("a hotel", object())],
        [transcription("in the north", {"channel": {"alternatives": alternatives}})],
        [VADUserStoppedSpeakingFrame()],
        [transcription("goodbye")],
    )
    area = whole.belief.goal["area"]
    assert area["north"] > area["south"] > 0.05 and "hotel" in whole.belief.goal["type"] and bye.ended


def test_a_line_on_which_nobody_speaks_is_given_up(town):
    replies = in_a_pipeline(DialogManager(town, "handcrafted").session(), patience=0.05)
    assert [reply.listen for reply in replies] == [True, True, False]


def test_a_fault_in_a_plug_in_does_not_leave_the_line_deaf(town):
    class Fragile(Understanding):
        def understand(self, *arguments, **options):
            if "hotel" in str(arguments[0]):
                raise RuntimeError("a fault")
            return super().understand(*arguments, **options)

    session = DialogManager(town, "handcrafted", understander=Fragile).session()
    (bye,) = in_a_pipeline(session, [transcription("a hotel"), transcription("goodbye")])
    assert bye.ended


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_reply_is_spoken_though_the_log_cannot_be_written(town):
    with LogWriter(Path("/dev/full")) as log:
        (bye,) = in_a_pipeline(DialogManager(town).session(), [transcription("goodbye")], log=log)
    assert bye.ended
