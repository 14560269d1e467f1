"""The results of Vosk, Google, Azure, Deepgram and Web Speech, as texts with probabilities.

No vendor gives a distribution over its alternatives. Each rule here leaves some mass for "none of these".
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from dialog_manager.acts import MAX_HYPOTHESES
from dialog_manager.errors import DialogManagerError, LimitError

Transcripts = list[tuple[str, float]]

MOST_CONFIDENCE = 0.99
UNSTATED_CONFIDENCE = 0.8
"""Of a top alternative that comes without one."""
LISTED = 0.9
"""The chance that the truth is in a list whose scores only compare its entries."""
MAX_SEGMENTS = 100
_JOINED_KEPT = 10

_AZURE_NOTHING = (
    "NoMatch",
    "InitialSilenceTimeout",
    "BabbleTimeout",
    "InitialBabbleTimeout",
    "EndOfDictation",
)
# Google leaves `results` out when it heard nothing.
_GOOGLE_BOOKKEEPING = {
    "totalbilledtime",
    "requestid",
    "metadata",
    "speechadaptationinfo",
    "usinglegacymodels",
}


def is_vendor_result(asr: Any) -> bool:
    """As opposed to the turn protocol's own list."""
    first = asr[0] if isinstance(asr, list | tuple) and asr else None
    return (
        isinstance(asr, Mapping)
        or (isinstance(first, list | tuple) and all(isinstance(each, Mapping) for each in first[:1]))
        or (isinstance(first, Mapping) and not {"transcript", "alternatives"}.isdisjoint(first))
    )


def read_result(result: Any) -> Transcripts:
    """Best first. Silence and no-match give an empty list; a failed or unfinished recognition is refused."""
    segments = [segment for segment in _segments(result) if any(text for text, _ in segment)]
    joined = segments[0] if segments else []
    for segment in segments[1:]:
        pairs = [(f"{a} {b}".strip(), p * q) for a, p in _best(joined) for b, q in _best(segment)]
        joined = _best(pairs)
    return sorted(((text, p) for text, p in joined if text), key=lambda entry: -entry[1])


def _best(transcripts: Transcripts) -> Transcripts:
    return sorted(transcripts, key=lambda entry: -entry[1])[:_JOINED_KEPT]


def _segments(result: Any) -> list[Transcripts]:
    """The lists for consecutive stretches of speech."""
    if not isinstance(result, Mapping):
        one_list = isinstance(result[0], Mapping) and "transcript" in result[0]
        return _consecutive([result] if one_list else result)
    if "RecognitionStatus" in result or "NBest" in result:
        return [_azure(result)]
    if failure := result.get("error") or result.get("err_msg"):
        if failure in ("no-speech", "no-match", "nomatch"):
            return []
        cause = failure.get("message") if isinstance(failure, Mapping) else failure
        raise DialogManagerError(f"the recogniser failed: {str(cause)[:200]}")
    _check_final(result)
    if isinstance(results := result.get("results"), Mapping):
        channels = [_alternatives(each) for each in _objects(results.get("channels"), "results.channels")]
        return [channel for channel in channels if any(text for text, _ in channel)][:1]
    if results is not None:
        return _consecutive(results)
    if isinstance(result.get("channel"), Mapping):
        return [_alternatives(result["channel"])]
    if "alternatives" in result or "transcript" in result:
        return [_alternatives(result if "alternatives" in result else [result])]
    if "text" in result and "score" not in result:
        words = _objects(result.get("result", []), "result", limit=10_000)
        sure = math.prod(_confidence(word, "conf") or 1.0 for word in words) if words else None
        return [_from_confidences([(_text(result, "text"), sure)])]
    if result.get("type") == "nomatch" or _GOOGLE_BOOKKEEPING.issuperset(
        str(key).replace("_", "").lower() for key in result
    ):
        return []
    raise DialogManagerError(
        'expected a list such as [{"text": "north", "score": 0.7}], or a result of Vosk, Google, Azure, '
        f"Deepgram or Web Speech; found the keys {', '.join(map(str, result))[:100]}"
    )


def _check_final(result: Mapping[str, Any]) -> None:
    final = result.get("isFinal", result.get("is_final"))
    if final is False or "partial" in result or (result.get("stability") and not final):
        raise DialogManagerError("this is an interim result, which may still change; send only final ones")


def _consecutive(results: Any) -> list[Transcripts]:
    if not isinstance(results, list | tuple):
        raise DialogManagerError("results: expected a list")
    if len(results) > MAX_SEGMENTS:
        raise LimitError(f"a result has {len(results):,} segments; the limit is {MAX_SEGMENTS}")
    # Google repeats the speech for each channel that it was asked to recognise.
    tags = [
        each.get("channelTag", each.get("channel_tag")) if isinstance(each, Mapping) else None
        for each in results
    ]
    return [_alternatives(each) for each, tag in zip(results, tags) if tag == tags[0]]


def _alternatives(segment: Any) -> Transcripts:
    if isinstance(segment, Mapping):
        _check_final(segment)
        if "transcript" in segment:
            raise DialogManagerError("results: expected a list of alternatives for each stretch of speech")
        segment = segment.get("alternatives", [])
    entries = _objects(segment, "alternatives")
    if entries and "text" in entries[0]:
        return _from_likelihoods([(_text(each, "text"), _number(each, "confidence")) for each in entries])
    if any(each and not {"transcript", "confidence", "words"} & each.keys() for each in entries):
        raise DialogManagerError('alternatives: each needs a "transcript"')
    # Google and the browsers give 0 where they have no confidence.
    return _from_confidences(
        [(_text(e, "transcript"), _confidence(e, "confidence") or None) for e in entries]
    )


def _azure(result: Mapping[str, Any]) -> Transcripts:
    status = result.get("RecognitionStatus", "Success")
    if status in _AZURE_NOTHING:
        return []
    if status not in ("Success", 0):
        raise DialogManagerError(f"the recogniser failed: RecognitionStatus is {str(status)[:40]}")
    entries = [
        (_text(each, "Display") or _text(each, "Lexical"), _confidence(each, "Confidence"))
        for each in _objects(result.get("NBest") or [], "NBest")
    ]
    return _from_confidences(entries or [(_text(result, "DisplayText"), None)])


def _from_confidences(entries: Sequence[tuple[str, float | None]]) -> Transcripts:
    """Each confidence is its own entry's chance of being right. Given that at most one is, its probability
    is its odds over one plus the sum of all odds; so a lone confidence stays as it is.

    An entry without one gets a quarter of what is left, and at most half as much as the one before.
    """
    odds: dict[str, float] = {}
    for rank, (text, confidence) in enumerate(entries):
        if confidence is not None or rank == 0:
            sure = min(MOST_CONFIDENCE, UNSTATED_CONFIDENCE if confidence is None else confidence)
            odds[text] = max(odds.get(text, 0.0), sure / (1 - sure))
    left = 1 / (1 + sum(odds.values()))
    found = {text: each * left for text, each in odds.items()}
    before = 1.0
    for text, _ in entries:
        if text not in found:
            found[text] = min(left / 4, before / 2)
            left -= found[text]
        before = found[text]
    return list(found.items())


def _from_likelihoods(entries: Sequence[tuple[str, float | None]]) -> Transcripts:
    """Vosk's `confidence` is a log-likelihood, of which only the differences mean anything."""
    scores = [score for _, score in entries if score is not None]
    if len(scores) < len(entries):
        return _from_confidences([(text, None) for text, _ in entries])
    weights = [math.exp(score - max(scores)) for score in scores]
    return [(text, LISTED * weight / sum(weights)) for (text, _), weight in zip(entries, weights)]


def _objects(entries: Any, key: str, limit: int = MAX_HYPOTHESES) -> Sequence[Mapping[str, Any]]:
    if not isinstance(entries, list | tuple) or not all(isinstance(each, Mapping) for each in entries):
        raise DialogManagerError(f"{key}: expected a list of objects")
    if len(entries) > limit:
        raise LimitError(f"{key} has {len(entries):,} entries; the limit is {limit:,}")
    return entries


def _text(entry: Mapping[str, Any], key: str) -> str:
    if not isinstance(text := entry.get(key, ""), str):
        raise DialogManagerError(f"{key}: expected a string")
    return " ".join(text.replace("[unk]", "").split())


def _number(entry: Mapping[str, Any], key: str) -> float | None:
    if (number := entry.get(key)) is None:
        return None
    if isinstance(number, bool) or not isinstance(number, int | float) or not abs(number) < 1e300:
        raise DialogManagerError(f"{key}: expected a finite number, not {str(number)[:40]!r}")
    return float(number)


def _confidence(entry: Mapping[str, Any], key: str) -> float | None:
    number = _number(entry, key)
    if number is not None and not 0 <= number <= 1.001:  # single precision can round past 1
        raise DialogManagerError(f"{key} is {number:g}; it must be from 0 to 1")
    return number
