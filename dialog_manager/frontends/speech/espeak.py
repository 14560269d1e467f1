"""espeak-ng: the default voice, and pronunciations for words that no dictionary has."""

import math
import re
import subprocess
from collections.abc import Sequence

from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.speech.audio import Audio

_PAIRS = """
    aɪ AY, aʊ AW, eɪ EY, oʊ OW, əʊ OW, ɔɪ OY, tʃ CH, dʒ JH, n̩ AH N, l̩ AH L, ɜːɹ ER, ɚɹ ER,
    ɑ AA, ɒ AA, a AA, æ AE, ʌ AH, ə AH, ɐ AH, ɔ AO, o AO, ɛ EH, e EH, ɜ ER, ɚ ER, ɪ IH, ᵻ IH, i IY, ʊ UH,
    u UW, b B, d D, ð DH, f F, ɡ G, h HH, k K, x K, l L, ɬ L, m M, n N, ŋ NG, p P, ɹ R, r R, s S, ʃ SH,
    t T, ɾ T, ʔ T, θ TH, v V, w W, j Y, z Z, ʒ ZH
"""
_ARPABET = dict(pair.split(maxsplit=1) for pair in map(str.strip, _PAIRS.split(",")))
_SOUND = re.compile("|".join(sorted(_ARPABET, key=len, reverse=True)))


class Espeak:
    def __init__(self, voice: str = "en-us", words_a_minute: int = 160) -> None:
        self._options = ("-v", voice, "-s", str(words_a_minute))
        _run("", "-q", *self._options)

    def speak(self, text: str) -> Audio:
        # [[...]] would be read as phonemes, and a control character as a command.
        plain = re.sub(r"[\[\]\x00-\x1f]", " ", text).strip()
        return Audio.read(_run(plain or ".", "--stdout", "--stdin", *self._options), math.inf)


def pronounce(words: Sequence[str], voice: str = "en-us") -> list[str]:
    """The phones of each word, in the CMU dictionary's alphabet. The words are of plain letters."""
    lines = _run("".join(f"{word}\n" for word in words), "-q", "--ipa", "-v", voice).decode().splitlines()
    sounds = (_SOUND.findall(re.sub(r"\(.*?\)|[ˈˌ]", "", line)) for line in lines)
    return [" ".join(_ARPABET[sound] for sound in each) for _, each in zip(words, sounds, strict=True)]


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
