"""Sound, and the files that hold it."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dialog_manager.errors import DialogManagerError, LimitError, import_extra

RATE = 16_000
"""What the recognisers listen at."""
MAX_SECONDS = 30
MAX_CHANNELS = 16
MAX_FILE_BYTES = 100_000_000
RATES = range(4_000, 384_001)


class AudioError(DialogManagerError):
    """A recording cannot be read, or a sound device cannot be used."""

    code = "bad_audio"


@dataclass(frozen=True, eq=False)
class Audio:
    samples: NDArray[np.float32]
    """One channel, from -1 to 1."""
    rate: int = RATE

    @classmethod
    def read(cls, source: bytes | str | Path, most_seconds: float = MAX_SECONDS) -> "Audio":
        """From a WAV, FLAC, Ogg or MP3 file, or its bytes. Channels are mixed."""
        soundfile = import_extra("soundfile", "speech")
        name = "the audio" if isinstance(source, bytes) else str(source)
        try:
            with soundfile.SoundFile(
                io.BytesIO(source if isinstance(source, bytes) else _bytes(source))
            ) as sound:
                rate = sound.samplerate
                if rate not in RATES or sound.channels > MAX_CHANNELS:
                    raise AudioError(
                        f"{name} has {sound.channels} channels at {rate:,} Hz; "
                        f"the limits are {MAX_CHANNELS} channels, and {RATES[0]:,} to {RATES[-1]:,} Hz"
                    )
                blocks, frames = [np.empty(0, np.float32)], 0
                # By what is there: a recorder that writes to a pipe cannot put the length in the header.
                while len(block := sound.read(rate, "float32", always_2d=True)):
                    if (frames := frames + len(block)) > most_seconds * rate:
                        raise LimitError(
                            f"{name} is longer than {most_seconds:g} seconds, which is the limit"
                        )
                    if not np.isfinite(block).all():
                        raise AudioError(f"{name} holds samples that are not numbers")
                    blocks.append(block.mean(axis=1, dtype=np.float64).astype(np.float32))
        except OSError as error:
            raise AudioError(f"cannot read {name}: {error.strerror}") from error
        except soundfile.LibsndfileError as error:
            raise AudioError(f"cannot read {name} as WAV, FLAC, Ogg or MP3: {error.error_string}") from error
        samples = np.concatenate(blocks)
        return cls(samples / np.abs(samples).max(initial=1.0), rate)

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at(self, rate: int) -> "Audio":
        if rate == self.rate:
            return self
        return Audio(import_extra("soxr", "speech").resample(self.samples, self.rate, rate), rate)

    def pcm(self) -> bytes:
        """16-bit samples, little-endian."""
        return (np.clip(self.samples, -1, 1) * 32767).round().astype("<i2").tobytes()

    def wav(self) -> bytes:
        file = io.BytesIO()
        import_extra("soundfile", "speech").write(file, self.samples, self.rate, "PCM_16", format="WAV")
        return file.getvalue()


def _bytes(path: str | Path) -> bytes:
    """Read whole, because the decoder seeks and a pipe cannot."""
    with Path(path).open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise LimitError(f"{path} has more than {MAX_FILE_BYTES:,} bytes, which is the limit")
    return data
