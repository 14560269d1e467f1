import io
import wave

import numpy as np
import pytest
import soundfile

from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.speech.audio import RATE, Audio


def tone(rate, seconds=0.5):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(int(rate * seconds)) / rate)


def saved(samples, rate, subtype="PCM_16", form="WAV"):
    soundfile.write(file := io.BytesIO(), samples, rate, subtype, format=form)
    return file.getvalue()


@pytest.mark.parametrize(
    "subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"]
)
@pytest.mark.parametrize(
    ("rate", "channels", "form"), [(8000, 1, "WAV"), (44100, 2, "WAV"), (96000, 6, "WAVEX")]
)
def test_any_usual_rate_width_and_channel_count_gives_the_same_sound(subtype, rate, channels, form):
    data = saved(np.tile(tone(rate)[:, None], channels), rate, subtype, form)
    assert Audio.read(data).at(RATE).samples[200:-200] == pytest.approx(tone(RATE)[200:-200], abs=0.03)


def test_a_header_written_before_the_length_was_known_is_read():
    data = bytearray(saved(tone(RATE), RATE))
    data[4:8] = data[40:44] = b"\xff\xff\xff\x7f"
    assert Audio.read(bytes(data)).seconds == 0.5


def test_what_is_written_is_a_plain_wav():
    with wave.open(io.BytesIO(Audio(tone(22050).astype(np.float32), 22050).wav())) as file:
        assert file.getparams()[:4] == (1, 2, 22050, 11025)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "as WAV"),
        (b"RIFF and then nothing of the kind", "as WAV"),
        (saved(np.zeros(31 * 8000), 8000, form="FLAC"), "longer than 30 seconds"),
        (saved(np.full(800, np.nan), 8000, "FLOAT"), "not numbers"),
        (saved(np.zeros(10), 1), "1 Hz"),
    ],
    ids=["empty", "garbage", "long", "nan", "rate"],
)
def test_unreadable_audio_is_refused_with_its_name_and_the_cause(tmp_path, data, cause):
    (path := tmp_path / "call.wav").write_bytes(data)
    with pytest.raises(DialogManagerError, match=f"call.wav.*{cause}"):
        Audio.read(path)
