"""Vectors for words and phrases, from a small pretrained encoder on onnxruntime."""

import hashlib
import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from dialog_manager.errors import DialogManagerError
from dialog_manager.files import expanded, replacing
from dialog_manager.hub import download

Vectors = NDArray[np.float32]

SETTING = "DIALOG_MANAGER_ENCODER"
REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("tokenizer.json", "onnx/model_quantized.onnx")
WIDTH = 384
_MAX_PIECES = 256
_BATCH = 32
_WORTH_STORING = 200  # phrases

_log = logging.getLogger(__name__)


class Encoder:
    def __init__(self, folder: Path) -> None:
        import onnxruntime  # slow, and not needed where there is no encoder
        from tokenizers import Tokenizer

        tokenizer, model = (folder / file for file in FILES)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a sentence is too short to share out
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._pieces = lru_cache(1 << 15)(self._split)
        self.phrase = lru_cache(1 << 13)(self._phrase)

    def words(self, words: Sequence[str]) -> Vectors:
        """A unit vector for each word, as it is used in this sentence."""
        pieces = [self._pieces(word) for word in words]
        ids = [piece for each in pieces for piece in each][:_MAX_PIECES]
        states = self._run([ids])[0, 1:]
        starts = np.cumsum([0, *map(len, pieces[:-1])]).clip(max=len(ids))
        return _unit(np.add.reduceat(states[: max(len(ids), starts[-1] + 1)], starts))

    def phrases(self, texts: Sequence[str], most_words: int = 12) -> Vectors:
        """A unit vector for each text. Those of a long list are kept on disk for the next start."""
        if len(texts) < _WORTH_STORING:
            return self._phrases(texts, most_words)
        key = "\n".join((REPOSITORY, str(most_words), *texts))
        digest = hashlib.sha256(key.encode(errors="replace")).hexdigest()
        path = user_cache_path("dialog-manager") / "vectors" / f"{digest[:32]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.load(path)
        vectors = self._phrases(texts, most_words)
        with suppress(OSError, DialogManagerError):  # without the copy the next start is only slower
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path) as file:
                np.save(file, vectors)
        return vectors

    def _phrase(self, text: str) -> Vectors:
        return self._phrases([text])[0]

    def _phrases(self, texts: Sequence[str], most_words: int = 12) -> Vectors:
        pieces = [
            [piece for word in text.split()[:most_words] for piece in self._pieces(word)] for text in texts
        ]
        vectors = np.zeros((len(texts), WIDTH), np.float32)
        for length in {len(each) for each in pieces}:  # so that no batch needs padding
            rows = [row for row, each in enumerate(pieces) if len(each) == length]
            for start in range(0, len(rows), _BATCH):
                batch = rows[start : start + _BATCH]
                vectors[batch] = self._run([pieces[row] for row in batch]).mean(axis=1)
        return _unit(vectors)

    def _split(self, word: str) -> tuple[int, ...]:
        ids = self._tokenizer.encode(word[:40], add_special_tokens=False).ids
        return tuple(ids[:8]) or (100,)  # the unknown piece

    def _run(self, rows: list[list[int]]) -> Vectors:
        ids = np.array([[101, *row, 102] for row in rows], np.int64)  # BERT's first and last marks
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return self._session.run(None, inputs)[0]


def whole(words: Vectors) -> Vectors:
    """The vector of a sentence, from those of its words."""
    return _unit(words.mean(axis=0))


def _unit(vectors: Vectors) -> Vectors:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-6)


def find_encoder() -> Encoder | None:
    """The one that the environment names: a folder, `none`, or by default the hub's."""
    return _load(os.environ.get(SETTING, ""))


@cache
def _load(source: str) -> Encoder | None:
    if source.lower() == "none":
        return None
    if source:
        try:
            return Encoder(expanded(source))
        except Exception as error:  # neither library has an error class of its own
            wanted = f"a folder with {' and '.join(FILES)} of {REPOSITORY}"
            raise DialogManagerError(f"{SETTING} must be `none` or {wanted}: {error}") from error
    try:
        return Encoder(download(REPOSITORY, FILES))
    except DialogManagerError as error:
        _log.warning("%s. Fewer paraphrases will be understood; %s=none skips this try.", error, SETTING)
        return None
