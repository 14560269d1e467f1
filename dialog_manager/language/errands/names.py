"""A caller's name and phone number, said or spelt."""

import re
from collections.abc import Callable

from rapidfuzz.distance import Levenshtein

from dialog_manager.importing.headings import words as vocabulary
from dialog_manager.language.english import FUNCTION_WORDS, is_everyday, is_word
from dialog_manager.language.errands.words import UNIT, Found, Words, is_filler, number, pattern

_WORD = r"[^\W\d_]+(?:['-][^\W\d_]+)*"
_STYLE = r"(?:mr|mrs|ms|mx|miss|dr|prof)\.?"
_TITLE = rf"(?:{_STYLE} (?:(?:and|&) {_STYLE} )?)?"
_CONTRACTED = r".+(?:'(?:ll|re|ve|d|m)|n't)"
_NAMING = (
    r"(?:(?:my|the|our|his|her|first|last|full|family) (?:sur)?name(?: is"
    r"|'s| will be| would be)|(?:sur)?name(?: is|'s|:)"
    r"|(?:under|in) (?:the|my) (?:last |sur)?name(?: of)?,?|name (?:of"
    r"|to)|(?:listed|booked|it|that|it's|is|be|put) under|call me|(?:i am|i'm) called|my names)"
)
_HINTING = r"(?:under|for|this is|i am|i'm|it's|it is|its|name|with|by)"
_NOT_NAMES = vocabulary("""
yes yeah yep no nope not thanks thank bye goodbye help cancel stop repeat pardon wait wrong right correct
spelt spelled spell speaking here booking reservation table people tonight today tomorrow again start else
never nothing address phone number why who where sure don't mind hold hang another something anything
next week weekend month earlier later different oops whoops
""")
_PARTICLES = frozenset({"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "bin", "al"})
_ALPHABET = """
alpha alfa bravo charlie delta echo foxtrot golf hotel india juliet kilo lima mike november oscar papa
quebec romeo sierra tango uniform victor whiskey x-ray yankee zulu
"""
_LETTER = (
    r"(?:(?:double|capital) )?(?:[a-z](?: (?:as in|for"
    rf"|like) [a-z]{{2,}})?|{'|'.join(_ALPHABET.split())})(?![\w'])"
)
_SPELLING = rf"(?<![\w'])(?:{_LETTER}[-., ]+){{2,40}}{_LETTER}"
_DIGIT = rf"(?:(?:double |triple )?(?:\d+|(?:{UNIT}|zero|oh?|nought)\b))"
_MOST_WORDS = 4


def _run(words: Words, start: int, fits: Callable[[str], bool]) -> Found | None:
    """The words from `start` on that may be a name."""
    parts: list[re.Match[str]] = []
    at = start
    while len(parts) < _MOST_WORDS and (part := pattern(rf"[ ,\"]*({_TITLE}{_WORD})").match(words.text, at)):
        word = part[1].split()[-1]
        if word.lower() in _NOT_NAMES or not (fits(word) or (parts and word in _PARTICLES)):
            break
        if parts and "," in part[0] and (parts[1:] or not word.istitle()):
            break
        parts.append(part)
        at = part.end()
    return Found(parts[0].start(1), at, " ".join(part[1] for part in parts)) if parts else None


def _may_be_name(word: str) -> bool:
    """ "Will" and "May" are names where they have a capital."""
    plain = word.lower()
    if pattern(_CONTRACTED).fullmatch(word) and is_everyday(plain.partition("'")[0]):
        return False
    return len(word) > 1 and (word in ("Will", "May") or not (is_filler(plain) or plain in FUNCTION_WORDS))


def _looks_like_name(word: str) -> bool:
    return _may_be_name(word) and (word[0].isupper() or not is_word(word.lower()))


def take_name(
    words: Words, asked: bool, is_known: Callable[[str], bool], beside: bool = False
) -> Found | None:
    """`is_known` tells the table's own values, which are not the caller's name unless they say so.

    `beside` another input, the words left over may be only the rest of its sentence.
    """
    fits = _looks_like_name if beside else _may_be_name
    for cue in words.each(rf"\b{_NAMING} "):
        if found := _run(words, cue.end(), _may_be_name):
            words.strike(cue.start(), found.end)
            return found
    if found := _before_cue(words):
        return found
    for cue in words.each(rf"\b{_HINTING} "):
        sure = cue[0].lower() == "under " or (asked and cue[0].lower() not in ("with ", "by "))
        found = _run(
            words,
            cue.end(),
            (_may_be_name if cue[0].lower() == "under " else fits) if sure else _looks_like_name,
        )
        if found and cue[0].lower() != "under " and _is_in_sentence(words, found):
            found = found if _stands_out(words, found) or not _is_state(found.value) else None
        if found and not is_known(found.value) and (sure or _is_unusual(found.value)):
            words.strike(cue.start(), found.end)
            return found
    return _bare(words, is_known, beside) if asked else None


def _is_state(text: str) -> bool:
    """What follows "I'm" more often than a name does."""
    first = text.split()[0].lower()
    return is_everyday(first) or first.endswith(("ing", "ed"))


def _is_unusual(name: str) -> bool:
    parts = name.lower().split()
    return not all(map(is_everyday, parts)) and (len(parts) > 1 or not is_word(parts[0]))


def _before_cue(words: Words) -> Found | None:
    match = words.find(rf"(?:^|[,.] )({_WORD}(?: {_WORD})?) (?:is (?:my|the) (?:sur)?name|speaking|here)\b")
    if not match or not all(map(_looks_like_name, match[1].split())):
        return None
    words.strike(match.start(1), match.end())
    return Found(*match.span(1), match[1])


def _bare(words: Words, is_known: Callable[[str], bool], beside: bool) -> Found | None:
    """The whole answer, but for words such as "yes" and "please"."""
    said = [m for m in words.each(_WORD) if _may_be_name(m[0]) and m[0].lower() not in _NOT_NAMES]
    asks = words.find(
        r"^\W*(?:what|where|when|how|is|does|do|are|which)\b|\b(?:another|else|again|start|about)\b"
    )
    found = _run(words, said[0].start(), _may_be_name) if said and not asks else None
    if found is None or found.end < said[-1].end() or is_known(found.value):
        return None
    parts = found.value.split()
    others = [part for part in parts if not is_known(part)]
    is_wish = others != parts and all(map(is_everyday, others))  # as "Italian food" is, and not "Ada North"
    if is_wish or ((beside or _is_in_sentence(words, found)) and not _stands_out(words, found)):
        return None
    words.strike(found.start, found.end)
    return found


def _is_in_sentence(words: Words, found: Found) -> bool:
    """As "lost" is in "I lost my phone", and "raining" in "it's raining". "It's brown, please" is a name."""
    subject = words.before(
        found.start, r"(?:i|we|you|they|he|she)(?:'\w+| am| are| have| was| were)?(?: \w+)?"
    )
    is_verb = re.search(r"\w{3}(?:ing|ed)$", found.value.split()[0]) is not None
    goes_on = words.after(
        found.end, r"(?:my|our|the|an?|it|me|us|to|for|at|in|on|with|here|now)\b(?! (?:is|will))"
    )
    return bool(subject or goes_on or (is_verb and words.before(found.start, r"it'?s|is")))


def take_correction(words: Words, is_known: Callable[[str], bool]) -> Found | None:
    """A full name and nothing else, in answer to a read-back."""
    match = words.find(rf"^[\W\0]*({_TITLE}{_WORD}(?: {_WORD}){{1,2}})\W*$")
    parts = match[1].split() if match else []
    if not (match and all(map(_looks_like_name, parts)) and _is_unusual(match[1])) or any(
        map(is_known, parts)
    ):
        return None
    return _bare(words, is_known, True)


def _stands_out(words: Words, found: Found) -> bool:
    """As no word, by a capital that opens no sentence, or set off as in "Chen, for five", unlike "Sadly,"."""
    parts, lead = found.value.split(), words.said[: found.start].rstrip()
    opens = not lead or lead[-1] in ".?!"
    if not all(is_word(part.lower()) for part in parts) or any(part.istitle() for part in parts[opens:]):
        return True
    set_off = words.said.startswith((",", "."), found.end) and parts[0].istitle()
    return set_off and not (is_everyday(parts[0].lower()) or parts[0].endswith("ly"))


def take_spelling(words: Words) -> str | None:
    """ "O-K-A-F-O-R", "b as in boy, e, double l" and "oscar kilo alpha"."""
    if not (match := words.find(_SPELLING)):
        return None
    words.take_with(
        *match.span(), r"(?:(?:that's|that is|it's|it is) )?(?:spelt|spelled|spell it)|that's|that is"
    )
    letters = ""
    for letter in pattern(_LETTER).finditer(match[0]):
        first, _, rest = letter[0].lower().partition(" ")
        letters += rest[0] * (1 + (first == "double")) if first in ("double", "capital") else first[0]
    return letters.title()


def respelt(name: str | None, spelling: str) -> str:
    """The name with the spelling in place of the part, or the whole, that is most like it."""
    parts = (name or "").split()
    if not parts:
        return spelling

    def likeness(text: str) -> float:
        return Levenshtein.normalized_similarity(text.lower(), spelling.lower())

    nearest = max(range(len(parts)), key=lambda at: (likeness(parts[at]), at))
    if parts[1:] and likeness("".join(parts)) > likeness(parts[nearest]):
        cut = min(range(1, len(spelling)), key=lambda at: Levenshtein.distance(parts[0], spelling[:at]))
        return f"{spelling[:cut]} {spelling[cut:].title()}"
    if likeness(parts[nearest]) < 0.3:  # it is another part of the name
        return f"{parts[0]} {spelling}"
    return " ".join([*parts[:nearest], spelling, *parts[nearest + 1 :]])


def take_phone(words: Words) -> Found | None:
    """Seven digits or more, in figures or in words."""
    for match in words.each(rf"(?:\+|\bplus |\(|\b){_DIGIT}(?:[-(), ]{{0,3}}{_DIGIT}){{0,15}}+"):
        digits = ""
        for part in pattern(_DIGIT).finditer(match[0]):
            *times, said = part[0].lower().split()
            figures = (
                said if said.isdecimal() else "0" if said in ("o", "oh", "nought") else str(number(said))
            )
            digits += figures[0] * {"double": 1, "triple": 2}.get("".join(times), 0) + figures
        if len(digits) >= 7 and not re.fullmatch(r"\d{4}-\d\d-\d\d|\d\d-\d\d-\d{4}", match[0]):
            words.take_with(
                *match.span(), r"(?:my |the )?(?:phone |mobile |contact )?(?:number|phone|mobile)(?: is|'s)?"
            )
            return Found(*match.span(), "+" * match[0].lower().startswith(("+", "plus")) + digits)
    return None
