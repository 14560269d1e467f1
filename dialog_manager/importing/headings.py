"""What the names of columns, tables and files say, in words that a dialogue can use."""

import gzip
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import resources

import orjson

from dialog_manager.domain.cells import fold, unit_words
from dialog_manager.domain.currencies import NAMES, SYMBOLS, sign_of


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# fmt: off
_ABBREVIATIONS = {
    "addr": "address", "amt": "amount", "avg": "average", "dept": "department", "desc": "description",
    "ext": "extension",
    "max": "maximum", "mfr": "manufacturer", "min": "minimum", "qty": "quantity", "ref": "reference",
    "sys": "system", "tel": "phone", "url": "website", "yr": "year",
}
_SAME_THINGS = (
    ("phone", "telephone", "phone number", "telephone number"),
    ("postcode", "post code", "postal code", "zip code"),
    ("email", "email address"), ("website", "web site"), ("price", "cost"), ("colour", "color"),
    ("internet", "wifi", "wi-fi"), ("tv", "television"), ("brand", "make", "manufacturer"),
    ("area", "district", "neighbourhood", "neighborhood"), ("city", "town"), ("food", "cuisine"),
    ("author", "writer"), ("children", "kids"),
)
# fmt: on
_UNITS = words(
    "kg g lb lbs oz km cm mm ml mph kw hp bhp gb tb mb kcal mins minutes hours sqm sqft m2 gbp usd eur"
    " mah chf jpy aud inr years yrs months"
)
HOURS = ("opening hours", "open hours", "business hours", "office hours", "visiting hours")
_SHORT_WORDS = words("is of in on to by at id tv sys max min num avg wifi colour flavour")
_SUFFIXES = words("less able ship")
_WEAK_WORDS = words(
    "range class rating type level number name size count total of in on to by at for per the and or a"
    " allowed available included friendly free no first last maximum minimum average system time date from"
    " is has have had with takes accepts allows offers includes serves needs can an"
    " my our your left remaining required needed"
)
_NO_ENTITY = words(
    "data database db dbase dataset table tbl sheet list listing export dump backup copy final new old all my"
    " our the of and test sample example clean messy file book1 workbook catalogue catalog inventory stock"
    " directory info input source main rows row results result record records key big small large plain"
    " library shop store town city company office guide collection domain demo raw sheets details entries"
    " timetable schedule programme report draft spring summer autumn winter january february march april may"
    " june july august september october november december features items values"
    " form responses common display short trade legal official preferred saved updated merged hire sale"
)
_QUESTIONS = (
    (r"what(?: is|'s| are) (?:your|the|its) (.+)", r"\1"),
    (r"(?:which|what|how many) (.+?) (?:do|does|are|is|can|would|will|have|has) .+", r"\1"),
    (r"(?:do you|does it) have (?:an? |any )?(.+)", r"has \1"),
    (r"(?:are you|is it) (.+)", r"is \1"),
)
IRREGULAR_PLURALS = {
    "person": "people", "child": "children", "man": "men", "woman": "women", "foot": "feet",
    "knife": "knives", "shelf": "shelves", "loaf": "loaves", "scarf": "scarves", "mouse": "mice",
    "tomato": "tomatoes", "potato": "potatoes", "quiz": "quizzes", "bus": "buses",
    **{noun: noun for noun in ("series", "species", "fish", "sheep", "aircraft")},
}  # fmt: skip
_SINGULARS = {
    "staff": "staff member", "personnel": "staff member", "team": "team member", "menu": "dish",
    "fleet": "vehicle", "weather": "forecast", "police": "police station", "media": "title",
    "music": "recording", "cafes": "cafe", "movies": "movie", "cookies": "cookie",
    **{several: one for one, several in IRREGULAR_PLURALS.items()},
}  # fmt: skip
_COUNTABLE = 150  # a noun that is more than so many times as common as its plural is hardly counted


@dataclass(frozen=True)
class Heading:
    slot: str
    """A name that acts can hold without quotes."""
    words: tuple[str, ...]
    unit: str | None

    @classmethod
    def of(cls, heading: str) -> "Heading":
        """`Weight (kg)`, `weight_kg` and `WeightKg` are all the weight, in kg."""
        unit, heading = None, _subject(heading)
        if note := re.search(r"(?<=.)[(\[]\s*(?:in )?([^\s\d()\[\]][^()\[\]]{0,11}?)\s*[)\]]\W*$", heading):
            heading, unit = heading[: note.start()], note[1]
        elif sign := re.search(rf"(?:\b[A-Z]{{1,2}})?[{SYMBOLS}]|%", heading):
            unit = sign[0]
        slot = "_".join(re.findall(r"[^\W_]+", fold(heading)))
        found = _words_of(heading)
        measured = len(found) > 1 and found[-1] in _UNITS and not found[-2].isdecimal()  # not `Open 24 hours`
        if unit is None and measured and " ".join(found[-2:]) not in HOURS:
            unit = found.pop()
            if len(found) > 1 and found[-1] == "in":
                found.pop()
        if unit is not None:  # a reply can say £700, and not 700 gbp or 700 £ pcm
            unit = sign_of(code) if (code := unit_words(unit)[0]) in NAMES else unit
        return cls(slot, tuple(_ABBREVIATIONS.get(word, word) for word in found), unit)

    def has(self, vocabulary: frozenset[str]) -> bool:
        return not vocabulary.isdisjoint(self.words)

    def ends(self, vocabulary: frozenset[str]) -> bool:
        """Whether the word that says what the column is, the last, is one of these."""
        return bool(self.words) and self.words[-1] in vocabulary

    def label(self, kind: str) -> str:
        """`num_of_doors` is doors. `isVegan` keeps its verb, which tells how to word it."""
        kept = list(self.words)
        while kind == "number" and len(kept) > 1 and kept[0] in ("number", "num", "no", "nr", "of"):
            del kept[0]
        if kind == "boolean" and len(kept) == 2 and kept[1] == "free" and kept[0] != "is":
            kept.insert(0, "is")
        if len(kept) > 1 and kept[-1] in ("no", "num", "nr"):
            kept[-1] = "number"
        return " ".join(kept)


def _subject(heading: str) -> str:
    """What a form's question is about: `Which area do you live in?` is the area."""
    for question, subject in _QUESTIONS:
        if asked := re.fullmatch(question + r"\?", heading[:200], re.IGNORECASE):
            return asked.expand(subject)
    return heading


def _words_of(text: str) -> list[str]:
    text = re.sub("WiFi|Wi-[Ff]i|wi-fi", "wifi", text)
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[a-z]{3})(?=[A-Z])", " ", text)
    spaced = re.sub(r"\b((?:is|in)(?=[A-Z])|(?i:addr|address)(?=\d))", r"\1 ", spaced)
    return [word for run in re.findall(r"[^\W_]+", spaced.lower()) for word in unglued(run)]


@cache
def frequencies() -> Mapping[str, int]:
    """How common each English word is."""
    # The library's own reader takes five times as long, to build tables that are not needed here.
    packed = resources.files("spellchecker").joinpath("resources/en.json.gz").read_bytes()
    counts: dict[str, int] = orjson.loads(gzip.decompress(packed))
    return counts


def unglued(run: str) -> tuple[str, ...]:
    """`pricerange` as `price range`, if it is no word itself and splits into common ones."""
    if not 5 <= len(run) <= 40 or run in _SHORT_WORDS or run in _SINGULARS or run in frequencies():
        return (run,)
    best: dict[int, tuple[float, tuple[str, ...]]] = {0: (0.0, ())}
    for end in range(2, len(run) + 1):
        splits = []
        for start, (cost, before) in best.items():
            word = run[start:end]
            count = 20_000 if word in _SHORT_WORDS else frequencies().get(word, 0)
            # Short rare words would make something of any foreign heading.
            if word in _SHORT_WORDS or count >= {1: math.inf, 2: math.inf, 3: 10_000, 4: 2_000}.get(
                len(word), 100
            ):
                splits.append((cost + math.log(1e9 / count), (*before, word)))
        if splits:
            best[end] = min(splits)
    return best[len(run)][1] if len(run) in best and best[len(run)][1][-1] not in _SUFFIXES else (run,)


def aliases(label: str, kind: str, unit: str | None) -> list[str]:
    """What else people may call a column: its telling words, everyday equivalents, and its unit."""
    measured = label.partition(" per ")[0]  # a price per night is a price, not a night
    parts = [word for word in measured.split() if word not in _WEAK_WORDS and len(word) > 1]
    # A job title is a title, but "for business" may mean business computing.
    found = [] if len(parts) > 2 else parts if kind == "boolean" else parts[-1:]
    found = [word for word in found if len(word) > 3 or len(parts) == 1]
    for group in _SAME_THINGS:
        measures = kind == "number" and "area" in group  # a floor area is no district
        if (label in group or (found and found[0] in group)) and not measures:
            found = [*found, *group]
    if unit is not None and not unit.startswith("out of"):
        code = unit_words(unit)[0]
        found.append(f"{NAMES[code][0]}s" if code in ("GBP", "USD", "EUR") else unit.lower().split()[0])
    return [alias for alias in dict.fromkeys(found) if alias != label and alias[0].isalpha()]


def entity_in(titles: Iterable[str]) -> str | None:
    """What one row is, from the names of a table and its file: the first plural, or else a last noun."""
    found = (_words_of(re.sub(r"\d+", " ", title)) for title in titles)
    nouns = [[w for w in each if len(w) > 2 and w not in _NO_ENTITY and is_count_noun(w)] for each in found]
    plurals = [noun for each in nouns for noun in each if singular(noun) != noun]
    return singular(plurals[0]) if plurals else next((each[-1] for each in nouns if each), None)


def is_count_noun(word: str) -> bool:
    """ "A hotel" can be said, and "an equipment" or "a hidden" cannot."""
    if word in _SINGULARS or word in IRREGULAR_PLURALS:
        return True
    count = frequencies().get
    if not count(word) or singular(word) != word:
        return bool(count(word))
    several = max(count(form, 0) for form in (f"{word}s", f"{word}es", f"{word[:-1]}ies"))
    # The dictionary lacks the plurals of many rare nouns.
    rare = count(word, 0) < 1_000 and not word.endswith(("ing", "ed"))
    return rare or _COUNTABLE * several > count(word, 0)


def singular(noun: str) -> str:
    if noun in _SINGULARS:
        return _SINGULARS[noun]
    if not noun.endswith("s") or noun.endswith(("ss", "us", "is")):
        return noun
    forms = [noun[:-1]]
    if noun.endswith(("ses", "xes", "ches", "shes", "oes")):
        forms.append(noun[:-2])
    if noun.endswith("ies"):
        forms.append(noun[:-3] + "y")
    return max(forms, key=lambda form: frequencies().get(form, 0))
