"""The results of Vosk, Google, Azure, Deepgram, Amazon, Whisper and Web Speech, as texts with probabilities.

No vendor gives a distribution over its alternatives. Each rule here leaves some mass for "none of these".
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any, Literal

from dialog_manager.acts import MAX_HYPOTHESES
from dialog_manager.errors import DialogManagerError, LimitError

Transcripts = list[tuple[str, float]]
Utterance = Literal["continues", "ended"]
"""What a stream says of the utterance: that more of it will come, or only that no more will."""

MOST_CONFIDENCE = 0.99
UNSTATED_CONFIDENCE = 0.8
"""Of a top alternative that comes without one."""
LISTED = 0.9
"""The chance that the truth is in a list whose scores only compare its entries."""
MAX_SEGMENTS = 100
_MAX_WORDS = 10_000
_JOINED_KEPT = 10
_DECIMAL = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_LEAST_LOG_PROBABILITY = math.log(0.001)

# Whisper's own thresholds for a segment that is silence, and for one in which it repeats itself.
_NO_SPEECH, _LEAST_AVERAGE, _MOST_COMPRESSION = 0.6, -1.0, 2.4
_INVENTED_WORDS = 4  # on silence it writes "Thank you." or "Bye.", and is sure of it

_AZURE_NOTHING = (
    "NoMatch",
    "InitialSilenceTimeout",
    "BabbleTimeout",
    "InitialBabbleTimeout",
    "EndOfDictation",
)
# As the JavaScript SDK numbers them.
_AZURE_STATUSES = dict(enumerate(("Success", *_AZURE_NOTHING[:3], "Error", "EndOfDictation")))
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
    return joined(_segments(result))


def utterance_in(result: Any) -> Utterance | None:
    """Deepgram's final segments add up until `speech_final`, or until it sends `UtteranceEnd`."""
    if not isinstance(result, Mapping):
        return None
    if result.get("type") == "UtteranceEnd":
        return "ended"
    return "continues" if result.get("speech_final") is False and not result.get("from_finalize") else None


def joined(segments: Sequence[Sequence[tuple[str, float]]]) -> Transcripts:
    """The likeliest texts of consecutive stretches of speech, best first."""
    spoken = [segment for segment in segments if any(text for text, _ in segment)]
    whole = spoken[0] if spoken else []
    for segment in spoken[1:]:
        whole = _best([(f"{a} {b}".strip(), p * q) for a, p in _best(whole) for b, q in _best(segment)])
    return sorted(((text, p) for text, p in whole if text), key=lambda entry: -entry[1])


def log_offset(scores: Sequence[float]) -> float:
    """What to add to natural logs to make them those of probabilities.

    Nothing, unless even the best is too low to be one: then they are a decoder's raw likelihoods.
    """
    best = max(scores, default=0.0)
    if not -math.inf < best < _LEAST_LOG_PROBABILITY:
        return 0.0
    return math.log(LISTED / sum(math.exp(score - best) for score in scores)) - best


def _best(transcripts: Sequence[tuple[str, float]]) -> Transcripts:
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
    if result.get("type") == "UtteranceEnd":
        return []
    if result.get("type") == "TurnInfo":
        return [_from_confidences([(_text(result, "transcript"), _of_words(result, "words", "confidence"))])]
    if isinstance(event := result.get("TranscriptEvent") or result.get("Transcript"), Mapping):
        return _segments(event)
    if "Results" in result:
        return [_amazon(each, str.capitalize) for each in _one_channel(result["Results"], "ChannelId")]
    if "segments" in result and "text" in result:
        return [_whisper(result)]
    if isinstance(results := result.get("results"), Mapping):
        if "transcripts" in results:
            return _amazon_batch(results)
        channels = [_alternatives(each) for each in _objects(results.get("channels"), "results.channels")]
        return [channel for channel in channels if any(text for text, _ in channel)][:1]
    if results is not None:
        return _consecutive(results)
    if isinstance(result.get("channel"), Mapping):
        return [_alternatives(result["channel"])]
    if "alternatives" in result or "transcript" in result:
        return [_alternatives(result if "alternatives" in result else [result])]
    if "text" in result and "score" not in result:
        return [_from_confidences([(_text(result, "text"), _of_words(result, "result", "conf"))])]
    if result.get("type") == "nomatch" or _GOOGLE_BOOKKEEPING.issuperset(
        str(key).replace("_", "").lower() for key in result
    ):
        return []
    raise DialogManagerError(
        'expected a list such as [{"text": "north", "score": 0.7}], or a result of Vosk, Google, Azure, '
        "Deepgram, Amazon, Whisper or Web Speech; "
        f"found the keys {', '.join(map(str, result))[:100]}"
    )


def _check_final(result: Mapping[str, Any]) -> None:
    final = result.get("isFinal", result.get("is_final"))
    under_way = result.get("IsPartial") or result.get("type") == "SpeechStarted"
    under_way = under_way or (result.get("type") == "TurnInfo" and result.get("event") != "EndOfTurn")
    if final is False or under_way or "partial" in result or (result.get("stability") and not final):
        raise DialogManagerError("this is an interim result, which may still change; send only final ones")


def _consecutive(results: Any) -> list[Transcripts]:
    return [_alternatives(each) for each in _one_channel(results, "channelTag", "channel_tag")]


def _one_channel(results: Any, *keys: str) -> list[Any]:
    """Google and Amazon repeat the speech for each channel that they were asked to recognise."""
    if not isinstance(results, list | tuple):
        raise DialogManagerError("results: expected a list")
    if len(results) > MAX_SEGMENTS:
        raise LimitError(f"a result has {len(results):,} segments; the limit is {MAX_SEGMENTS}")
    tags = [[each.get(key) for key in keys] if isinstance(each, Mapping) else None for each in results]
    return [each for each, tag in zip(results, tags) if tag == tags[0]]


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
    status = _AZURE_STATUSES.get(status, status) if isinstance(status, int) else status
    if status in _AZURE_NOTHING:
        return []
    if status != "Success":
        raise DialogManagerError(f"the recogniser failed: RecognitionStatus is {str(status)[:40]}")
    entries = [  # `Lexical` has the words as they were said; `Display` may shorten "west" to "W"
        (_text(each, "Lexical") or _text(each, "Display"), _confidence(each, "Confidence"))
        for each in _objects(result.get("NBest") or [], "NBest")
    ]
    if entries and not entries[0][0]:  # the others are what it would have been, had anything been said
        return []
    return _from_confidences(entries or [(_text(result, "DisplayText"), None)])


def _amazon_batch(results: Mapping[str, Any]) -> list[Transcripts]:
    if results.get("segments"):  # only where alternatives were asked for
        return [_amazon(each, str.lower) for each in _objects(results["segments"], "segments", MAX_SEGMENTS)]
    text = " ".join(_text(each, "transcript") for each in _objects(results["transcripts"], "transcripts"))
    items = _objects(results.get("items", []), "items", _MAX_WORDS)
    spoken = (item for item in items if item.get("type") != "punctuation")
    words = [word for item in spoken for word in _objects(item.get("alternatives", []), "alternatives")[:1]]
    return [_from_confidences([(text, _of_words({"items": words}, "items", "confidence"))])]


def _amazon(segment: Any, cased: Callable[[str], str]) -> Transcripts:
    """A stream has the keys of a batch job, with capitals."""
    _check_final(_objects([segment], cased("results"))[0])
    return _from_confidences(
        [
            (_text(each, cased("transcript")), _of_words(each, cased("items"), cased("confidence")))
            for each in _objects(segment.get(cased("alternatives"), []), cased("alternatives"))
        ]
    )


def _whisper(result: Mapping[str, Any]) -> Transcripts:
    if not (segments := _objects(result["segments"] or [], "segments", MAX_SEGMENTS)):
        return _from_confidences([(_text(result, "text"), None)])
    texts, confidences = [], []
    for segment in segments:
        text, average = _text(segment, "text"), _number(segment, "avg_logprob")
        silence = _confidence(segment, "no_speech_prob") or 0.0
        doubtful = (average or 0.0) < _LEAST_AVERAGE or len(text.split()) <= _INVENTED_WORDS
        loops = (_number(segment, "compression_ratio") or 0.0) > _MOST_COMPRESSION
        if not (loops or (silence > _NO_SPEECH and doubtful)):
            texts.append(text)
            confidences += [] if average is None else [math.exp(min(average, 0.0)) * (1 - silence)]
    return _from_confidences([(" ".join(texts), fmean(confidences) if confidences else None)])


def _of_words(entry: Mapping[str, Any], key: str, confidence: str) -> float | None:
    """The mean of the words' confidences. Their product would doubt a text for its length alone."""
    words = _objects(entry.get(key) or [], key, _MAX_WORDS)
    spoken = (word for word in words if "punctuation" not in (word.get("type"), word.get("Type")))
    stated = [sure for word in spoken if (sure := _confidence(word, confidence)) is not None]
    return fmean(stated) if stated else None


def _from_confidences(entries: Sequence[tuple[str, float | None]]) -> Transcripts:
    """Each confidence is its own entry's chance of being right. Given that at most one is, its probability
    is its odds over one plus the sum of all odds; so a lone confidence stays as it is.

    An entry without one gets a quarter of what is left, and at most half as much as the one before.
    Every vendor puts its best first, so a later confidence that is no lower is not believed.
    """
    odds: dict[str, float] = {}
    for rank, (text, confidence) in enumerate(entries):
        if confidence is not None or rank == 0:
            sure = min(MOST_CONFIDENCE, UNSTATED_CONFIDENCE if confidence is None else confidence)
            if (own := sure / (1 - sure)) < next(iter(odds.values()), math.inf):
                odds.setdefault(text, own)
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
    if isinstance(number, str) and _DECIMAL.fullmatch(number):  # as Amazon writes them
        number = float(number)
    if isinstance(number, bool) or not isinstance(number, int | float) or not abs(number) < 1e300:
        raise DialogManagerError(f"{key}: expected a finite number, not {str(number)[:40]!r}")
    return float(number)


def _confidence(entry: Mapping[str, Any], key: str) -> float | None:
    number = _number(entry, key)
    if number is not None and not 0 <= number <= 1.001:  # single precision can round past 1
        raise DialogManagerError(f"{key} is {number:g}; it must be from 0 to 1")
    return number
