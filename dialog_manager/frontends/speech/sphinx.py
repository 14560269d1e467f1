"""pocketsphinx, with a language model and pronunciations made from the domain."""

import hashlib
import heapq
import math
import re
import tempfile
import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dialog_manager.domain.domain import Domain
from dialog_manager.errors import import_extra
from dialog_manager.frontends.speech import denoising, espeak, lattice, ngrams
from dialog_manager.frontends.speech.audio import RATE, Audio
from dialog_manager.frontends.speech.sentences import sentences as domain_sentences
from dialog_manager.language.vendors import Transcripts

HYPOTHESES = 10
_COMMON_WORDS = 1000  # of English at large, so that other talk is not all forced into the domain's words
_PAIRED_WORDS = 400


class Decoding(NamedTuple):
    texts: list[str]
    """Best first."""
    scores: list[float]
    """The log score of each text's best path, less that of the first."""
    posterior: float
    """The log of the first text's share of the lattice, for each of its words."""
    fit: float
    """The log acoustic score of a frame of speech, on average."""


class Calibration(NamedTuple):
    """From the decoder's scores to probabilities. `python -m benchmarks.audio_calibration` fits these."""

    sharpness: float = 0.085
    listed: float = 7.22
    by_posterior: float = 0.468
    by_fit: float = 0.965

    def probabilities(self, decoding: Decoding) -> list[float]:
        """A softmax over the list, times a logistic estimate that the list holds what was meant."""
        weights = [math.exp(self.sharpness * score) for score in decoding.scores]
        odds = self.listed + self.by_posterior * decoding.posterior + self.by_fit * decoding.fit
        listed = (1 + math.tanh(odds / 2)) / 2
        return [listed * weight / sum(weights) for weight in weights]


class Sphinx:
    def __init__(self, domain: Domain, sentences: Iterable[str] | None = None) -> None:
        """`sentences` replace those made from the domain. They are spelt as by `spoken_words`."""
        sphinx = import_extra("pocketsphinx", "speech")
        counts = ngrams.count(domain_sentences(domain) if sentences is None else sentences)
        known = _dictionary(Path(sphinx.Config()["dict"]))
        general = _general_english(sphinx, known, counts)
        words = sorted({gram[0] for gram in (*counts, *general)} - {ngrams.START, ngrams.END})
        files = {
            "lm": "\n".join(ngrams.arpa(counts, general)),
            "dict": "".join(_pronunciations(words, known)),
        }
        self.fingerprint = hashlib.sha256(repr((files, HYPOTHESES)).encode()).hexdigest()
        """Of the language model and the pronunciations."""
        with tempfile.TemporaryDirectory() as folder:
            for name, text in files.items():
                Path(folder, name).write_text(text, "utf-8")
            self._decoder = sphinx.Decoder(
                **{name: str(Path(folder, name)) for name in files}, loglevel="FATAL"
            )
            self._model = sphinx.NGramModel.readfile(str(Path(folder, "lm")))
        self._lock = threading.Lock()

    def recognise(self, audio: Audio, hints: Sequence[str] = ()) -> Transcripts:
        """Hints go unused: the model already holds the domain's phrases."""
        return transcripts(self.decode(audio))

    def decode(self, audio: Audio) -> Decoding | None:
        """None if no word was heard."""
        if audio.is_steady():
            return None
        with self._lock:
            decoder = self._decoder
            decoder.reinit_feat()  # or it would adapt to the last caller's voice and noise
            decoder.start_utt()
            decoder.process_raw(_conditioned(audio).pcm(), full_utt=True)
            decoder.end_utt()
            if (best := decoder.hyp()) is None or not best.hypstr:
                return None
            words = [each for each in decoder.seg() if each.word[0].isalpha()]
            with tempfile.TemporaryDirectory() as folder:  # the only way in which the library gives it
                decoder.get_lattice().write(str(path := Path(folder, "lattice")))
                found = lattice.best_texts(path.read_text("utf-8"), self._language, HYPOTHESES)
        frames = sum(each.end_frame - each.start_frame + 1 for each in words)
        fit = sum(_log(each.ascore) for each in words) / frames
        texts, scores = zip(*found or [(best.hypstr, 0.0)])
        return Decoding(list(texts), list(scores), _log(best.prob) / len(words), fit)

    def _language(self, gram: ngrams.Gram) -> float:
        return lattice.UNIT * self._model.prob(gram[::-1])


def transcripts(decoding: Decoding | None) -> Transcripts:
    if decoding is None:
        return []
    return [entry for entry in zip(decoding.texts, Calibration().probabilities(decoding)) if entry[0]]


def _log(score: float) -> float:
    return math.log(max(score, 1e-300))


def _conditioned(audio: Audio) -> Audio:
    """At one level, and with a faint hiss: the acoustic model has never heard perfect silence."""
    samples = denoising.trimmed(denoising.denoised(audio.at(RATE).samples))
    hiss = np.random.default_rng(0).normal(0, 3e-4, len(samples))
    return Audio((0.7 * samples / np.abs(samples).max() + hiss).astype(np.float32))


def _dictionary(path: Path) -> dict[str, list[str]]:
    """The pronunciations of each word."""
    known = defaultdict(list)
    for line in path.read_text("utf-8").splitlines():
        word, _, phones = line.partition(" ")
        known[word.partition("(")[0]].append(phones)
    return dict(known)


def _pronunciations(words: Sequence[str], known: Mapping[str, list[str]]) -> Iterator[str]:
    """A dictionary's lines. The stock one is American and lacks many names, so espeak-ng adds to it."""
    new = [word for word in words if word not in known]
    american = dict(zip(new, espeak.pronounce(new)))
    for word, british in zip(words, espeak.pronounce(words, "en-gb")):
        ways = dict.fromkeys(filter(None, (*(known.get(word) or [american[word]]), british)))
        for number, phones in enumerate(ways, 1):
            yield f"{word}({number}) {phones}\n" if number > 1 else f"{word} {phones}\n"


def _general_english(
    sphinx: Any, known: Iterable[str], counts: Mapping[ngrams.Gram, int]
) -> dict[ngrams.Gram, float]:
    """The stock model's probabilities of common words, and of the likely pairs of those that we use."""
    model, unit = sphinx.NGramModel.readfile(sphinx.Config()["lm"]), lattice.UNIT
    alone = {word: model.prob([word]) for word in (*known, ngrams.END) if re.fullmatch(r"[a-z']+|</s>", word)}
    common = heapq.nlargest(_COMMON_WORDS, alone, alone.__getitem__)
    general: dict[ngrams.Gram, float] = {(word,): math.exp(unit * alone[word]) for word in common}
    paired = [word for word in common if (word,) in counts][:_PAIRED_WORDS]
    for before in (ngrams.START, *(word for word in paired if word != ngrams.END)):
        for word in paired:
            if (probability := math.exp(unit * model.prob([word, before]))) > 1e-3:
                general[before, word] = probability
    return general
