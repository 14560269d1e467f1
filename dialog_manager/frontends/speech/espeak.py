"""espeak-ng: the default voice."""

import math
import re
import subprocess

from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.speech.audio import Audio


class Espeak:
    def __init__(self, voice: str = "en-us", words_a_minute: int = 160) -> None:
        self._options = ("-v", voice, "-s", str(words_a_minute))
        _run("", "-q", *self._options)

    def speak(self, text: str) -> Audio:
        # [[...]] would be read as phonemes, and a control character as a command.
        plain = re.sub(r"[\[\]\x00-\x1f]", " ", text).strip()
        return Audio.read(_run(plain or ".", "--stdout", "--stdin", *self._options), math.inf)


def _run(text: str, *options: str) -> bytes:
    try:
        done = subprocess.run(["espeak-ng", "-b", "1", *options], input=text.encode(), capture_output=True)
    except FileNotFoundError:
        raise DialogManagerError(
            "espeak-ng is not installed: run apt install espeak-ng, or brew install espeak-ng"
        ) from None
    if done.returncode:
        cause = " ".join(done.stderr.decode(errors="replace").split())
        raise DialogManagerError(f"espeak-ng failed: {cause} (espeak-ng --voices lists the voices)")
    return done.stdout
