import json
import os
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from dialog_manager import DialogManager, DialogManagerError
from dialog_manager.frontends.chat.chat import Chat
from dialog_manager.frontends.chat.voice import Ends, run_voice
from dialog_manager.frontends.speech.audio import Audio
from dialog_manager.language.turn_taking import sentences

ROOT = Path(__file__).parents[2]
BIKES = """model,colour,gears,price,phone
Zorblat Roamer,red,3,£250,020 7946 0001
Quillon {Sprint},green,21,£900,020 7946 0002
Vexa (Mini),yellow,7,£400,020 7946 0003
北京,green,3,£120,020 7946 0004
Drumlin 500,red,21,£650,020 7946 0005
"""


@pytest.fixture
def run(tmp_path):
    def python(*arguments, **env):
        env = os.environ | {"PYTHONPATH": str(ROOT)} | env
        return subprocess.run(
            [sys.executable, *arguments], capture_output=True, text=True, cwd=tmp_path, env=env
        )

    return python


@pytest.fixture
def record(espeak, tmp_path):
    def files(*texts):
        for at, sentence in enumerate(texts):
            (tmp_path / f"{at}.wav").write_bytes(espeak.speak(sentence).wav())
        return [f"{at}.wav" for at in range(len(texts))]

    return files


def test_a_domain_made_from_a_table_is_spoken_to_unchanged(run, record, tmp_path):
    (tmp_path / "bikes.csv").write_text(BIKES, "utf-8")
    assert run("-m", "dialog_manager", "domain", "init", "bikes.csv", "--out", "bikes").returncode == 0
    (tmp_path / "out").mkdir()
    (kept := tmp_path / "out/reply-000.wav").write_bytes(b"from before")
    files = record("I want a yellow one", "", "what is the phone number of Zorblat Roamer")
    options = ["--domain", "bikes", "--replies", "out", "--log", "log.jsonl", "--json"]
    done = run("-m", "dialog_manager", "chat", "--voice", *files, *options)
    assert done.returncode == 0, done.stderr
    replies = json.loads(done.stdout)["replies"]
    assert replies[1]["belief"]["goal"]["colour"]["yellow"] > 0.5
    assert "(silence)" in done.stderr and "020 7946 0001" in replies[3]["text"]
    assert kept.read_bytes() == b"from before"
    assert all(Audio.read(tmp_path / f"out/reply-00{n}.wav").seconds > 1 for n in range(1, 5))
    assert len((tmp_path / "log.jsonl").read_text().splitlines()) == len(replies)


def test_the_example_front_end_holds_a_dialogue(run, record, tmp_path):
    files = record("a cheap hotel near the museum", "thank you, goodbye", "hello")
    done = run(ROOT / "examples/front_end.py", *files)
    first, last = done.stdout.splitlines()
    assert "hotel" in first and "Goodbye" in last
    assert Audio.read(tmp_path / "reply-2.wav").seconds > 1


@pytest.mark.parametrize(
    ("arguments", "env", "advice"),
    [
        (["--voice", "0.wav", "--replies", "out"], {"PATH": ""}, "apt install espeak-ng"),
        (["--voice", "0.wav", "gone.wav"], {}, "gone.wav: No such file"),
        (["0.wav"], {}, "need --voice"),
        (["shops"], {}, "a domain goes after --domain"),
        (["--replies", "out"], {}, "need --voice"),
    ],
)
def test_what_is_missing_is_told_in_one_line(run, record, arguments, env, advice):
    record("hello")
    done = run("-m", "dialog_manager", "chat", *arguments, **env)
    assert (done.returncode, done.stdout) == (2, "")
    assert advice in done.stderr and done.stderr.count("\n") == 1


class SoundCard:
    """Stands in for the sounddevice module. Each time the microphone opens, the next sound is in the room."""

    PortAudioError = OSError

    def __init__(self, sounds):
        self.sounds, self.played = sounds, []

    def query_devices(self, kind):
        if self.sounds is None:
            raise self.PortAudioError("Error querying device -1")
        return {"default_samplerate": 48000.0}

    def play(self, samples, rate, blocking):
        self.played.append(len(samples) / rate)

    def InputStream(self, rate, channels, dtype):
        sound = np.pad(self.sounds.pop(0).at(rate).samples, (rate, 10 * rate))
        sound += np.random.default_rng(0).normal(0, 0.001, len(sound))
        frames = iter(sound[: len(sound) // 1536 * 1536].reshape(-1, 1536, 1).astype(np.float32))
        return nullcontext(SimpleNamespace(read=lambda count: (next(frames), False)))


def test_the_microphone_listens_until_goodbye(town, whisper, espeak, monkeypatch, capsys):
    card = SoundCard([espeak.speak(each) for each in ("in the north", "", "thank you, goodbye", "hello")])
    monkeypatch.setitem(sys.modules, "sounddevice", card)
    chat = Chat(DialogManager(town))
    run_voice(chat, Ends.open([], None), whisper, espeak, sys.stdout)
    assert [reply.ended for reply in chat.replies] == [False, False, False, True]
    assert len(card.sounds) == 1 and len(card.played) == sum(len(sentences(r.speech)) for r in chat.replies)
    assert "you:    in the north" in capsys.readouterr().out.lower()


def test_without_a_microphone_the_way_out_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", SoundCard(None))
    with pytest.raises(DialogManagerError, match=r"no microphone.*WAV files"):
        Ends.open([], None)
