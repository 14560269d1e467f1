"""What in a recogniser's text is not a whole turn: a sound, a murmur, an echo, half a sentence."""

import re
from collections.abc import Collection, Iterable
from typing import Literal

from dialog_manager.language.speakable import spoken_words

Passed = Literal["unfinished", "echo", "backchannel", "noise"]
"""Why a request is no turn."""

_TAG = re.compile(r"\[[^\[\]]*\]|<[^<>\s]*>|\*[^*\d]+\*|[♪♫][^♪♫]*[♪♫]?|^\W*\([^()]*\)\W*$")
_SOUND = re.compile(
    r"\([^()]*\b(?:music|noises?|silence|static|applause|inaudible|throat|(?:laugh|cough|sigh|beep|sniff)\w*)\b[^()]*\)",
    re.I,
)
# Recognisers that were trained on subtitles write the end of a video where there is no speech.
_INVENTED = re.compile(
    r"^\W*you\W*$|(?:^|(?<=[.!?]))\W{0,3}(?:thank(?:s| you)(?: (?:so|very) much)? for watching"
    r"|(?:please |don't forget to )?like,? (?:comment,? )?and subscribe"
    r"|(?:please )?subscribe to (?:my|our|the) channel"
    r"|(?:subtitles|captions|captioning|transcribed|transcription|transcript) (?:made |provided )?by"
    r"|(?:i'll |we'll )?see you in the next (?:video|episode))\b.*",
    re.I,
)
_YES = re.compile(r"(?:(?:u+h+|a+h+) ?hu+h|aha|m+ ?h+m+|u+m ?hu?m+) ?")
_LONGEST_MURMUR = 60
_NO = re.compile(r"(?:n?uh uh|mm mm) ?")
_HESITATION = re.compile(r"(?:u+[hm]+|e+r+m*|a+h+|h+m+|m{2,})")

_OPEN_QUESTION = re.compile(r"\b(?:what|which|where|when|who|whose|how|why)\b", re.I)
_ASKS = re.compile(r"(?:^|\b(?:and|so|but) )(?:is|are|does|do|can|could|will) (?:it|they|that|there|i|we)\b")
_JOINING = frozenset("and or but except without than the an a my whose between until".split())  # noqa: SIM905
_PREPOSITIONS = frozenset("in near with for of at from to under about after before by".split())  # noqa: SIM905
_BEFORE_NOT = ("", "but", "and", "though")
_WANTING = re.compile(r"(?:^|\b(?:and|but|so) )(?:i|we)(?: want| need| would like|'d like)$")
# After these a preposition may close a sentence: "to eat in", "I'd love to", "nothing I can think of".
_CLOSING = re.compile(
    r"\b(?:(?:eat|dine|check|checking|walk|drive|log|sign|move|stay|live|staying|interested|count me|it|them"
    r"|get|sleep) in"
    r"|(?:love|like|want|need|have|going|go|listen|not|you) to|(?:think|kind|sort|heard|know|care) of|up for"
    r"|(?:stay|eat|staying|look|dine) at|choose from|go (?:with|for)|(?:do|go) without|\w+ about"
    r"|(?:one|day|week|night) (?:after|before)|(?:as|like|said|there|that|it) before"
    r"|(?:close|near|good|bye) by)$"
)

_LEAST_SENTENCE, _LEAST_PIECE, _LEAST_OWN = 3, 6, 2
"""In words: of an echo that is a whole sentence, of one that is not, and of what no caller would say."""
_LINKS = frozenset("a an the in on at of or and with near for to that".split())  # noqa: SIM905


def sentences(text: str) -> list[str]:
    return re.split(r"(?<=[a-z\d)\"][.?!])(?<!\b[A-Z][a-z]\.)(?<!\bMrs\.) (?=[A-Z\d\"])|(?<=[?!]) ", text)


def without_sounds(text: str) -> str:
    """Empty, if the text is nothing but tags such as "[music]" and a recogniser's stock inventions."""
    kept = _INVENTED.sub("", _SOUND.sub(" ", _TAG.sub(" ", text)))
    if kept == text:
        return text
    return " ".join(kept.split()) if any(map(str.isalnum, kept)) else ""


def murmur(text: str) -> Literal["yes", "no", "hesitation"] | None:
    """What a text means that has no word in it, such as "uh-huh"."""
    sounds = " ".join(re.findall(r"[^\W_]+", text.lower())) if len(text) <= _LONGEST_MURMUR else ""
    if not sounds:
        return None
    if _NO.fullmatch(sounds):
        return "no"
    if not all(map(_HESITATION.fullmatch, _YES.sub(" ", sounds).split())):
        return None
    return "yes" if _YES.search(sounds) else "hesitation"


def invites_yes(reply: str) -> bool:
    """Whether the last question of a reply is one that "yes" answers."""
    questions = [each for each in sentences(reply) if each.endswith("?")]
    return bool(questions) and not any(
        _OPEN_QUESTION.match(clause) for clause in re.split(r"[,:] |^And ", questions[-1])
    )


def is_cut_off(text: str, phrases: Iterable[str] = ()) -> bool:
    """Whether the text stops where no sentence can. The table's own `phrases` may end in anything."""
    tokens = [each for each in re.findall(r"[\w']+", text) if not _HESITATION.fullmatch(each.lower())]
    clause = " ".join(each for each in spoken_words(sentences(text)[-1]) if not _HESITATION.fullmatch(each))
    if not tokens or (tokens[-1].isupper() and not text.isupper()) or text.rstrip().endswith("?"):
        return False  # "block A", "Portland, OR"
    last, before = tokens[-1].lower(), "".join(tokens[-2:-1]).lower()
    trails_off = text.rstrip().endswith(("...", "…", "-", "—"))
    if last in _PREPOSITIONS or last == "without":
        stranded = _OPEN_QUESTION.search(clause) or _ASKS.search(clause) or _CLOSING.search(clause)
        stranded = stranded or re.search(r"\b(?:all|that|one|everything) (?:i|we|you)\b", clause)
        dangles = trails_off or not stranded
    elif last == "not":
        dangles = trails_off or before in _BEFORE_NOT
    else:
        dangles = last in _JOINING or bool(_WANTING.search(clause))
    return dangles and not any(f" {clause}".endswith(f" {' '.join(spoken_words(each))}") for each in phrases)


def without_echo(text: str, reply: str, sayable: Collection[str]) -> str:
    """The text, less any opening that is our own `reply` come back word for word.

    Callers repeat what they are offered, so an echo must hold words beyond the `sayable` ones, and be long.
    """
    tokens = text.split()
    heard = [(word, at) for at, token in enumerate(tokens) for word in spoken_words(token)]
    said: list[str] = []
    starts = []
    for sentence in sentences(reply):
        starts.append(len(said))
        said += spoken_words(sentence)
    starts.append(len(said))
    for start in range(len(said)):
        length = common_length([word for word, _ in heard[: len(said)]], said[start:])
        piece, end = said[start : start + length], start + length
        if length < _LEAST_SENTENCE or (length < len(heard) and end not in starts):
            continue
        is_whole = start in starts and end in starts
        is_ours = "you" in piece or any(start <= each < end for each in starts)
        own = sum(word not in sayable and word not in _LINKS for word in piece)
        if own >= _LEAST_OWN and (is_whole or (is_ours and length >= _LEAST_PIECE)):
            return " ".join(tokens[heard[length - 1][1] + 1 :])
    return text


def common_length(first: Iterable[str], second: Iterable[str]) -> int:
    """Of the words with which both begin."""
    pairs = list(zip(first, second))
    return next((at for at, (a, b) in enumerate(pairs) if a != b), len(pairs))
