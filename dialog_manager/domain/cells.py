"""What the text of a cell means: nothing, a value, several, a number, or yes or no."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from decimal import Decimal
from itertools import starmap
from typing import Any
from unicodedata import combining, normalize

import numpy as np
import orjson
from numpy.typing import NDArray

from dialog_manager.acts import DONTCARE, NONE
from dialog_manager.domain.currencies import SYMBOLS, currency

_ERRORS = ("#value!", "#ref!", "#div/0!", "#name?", "#num!", "#null!")
BLANKS = frozenset({"", "n/a", "n.a.", "#n/a", "not available", "-", "--", "–", "—", "null", "\\n"})
EMPTY_CELLS = BLANKS | {NONE, "na", "nan", "?", "unknown", "not applicable", "tbc", "tbd", *_ERRORS}
"""The longer list is for every column but the names: a film may well be called Unknown."""
PLACEHOLDER = re.compile(
    r"""(?-i:[-+() .0-9]*+)xx[-+() ./]*+x[-+() ./]*+x[-+() ./x\d]* | (?-i:xxx|TBA|tba|TODO)
      | [+( ]*+0(?:[-() /]*+0){6,} | \(?9(?:[-() ]*+9){9,} | [-_?.…–— ]{2,} | … | \#{4,}
      | [\[<(](?:insert|enter|your|tb[acd]|blank|empty)\b.*[\]>)] | lorem\ ipsum.* | placeholder | undefined
      | t\.b\.[acd]\.? | n[./]a\.? | to\ be\ (?:confirmed|announced|decided|determined|advised)
      | not\ (?:known|given|provided|specified|stated) | no\ (?:data|info|information)""",
    re.VERBOSE | re.IGNORECASE,
)
"""What stands in for a value that is still to come, such as `xxx-xxx-xxxx` or `000 000 0000`."""

TICKS = frozenset({"x", "✓", "✔", "✅", "☑", "checked"})
TRUTHS = dict.fromkeys(("yes", "true", "1", "y", "t", *sorted(TICKS)), True) | dict.fromkeys(
    ("no", "false", "0", "n", "f", NONE, "✗", "✘", "❌", "☐", "unchecked"), False
)

_HYPHEN = re.compile(r"(?<=[^\W\d])-(?=[^\W\d])")
_REMARKED = re.compile(r"(yes|no)(?: ?\(|, | [-–] )")
_UNSEEN = re.compile("[\\u200b\\ufeff]|(?<=[✓✔☑⭐★✘❌])\\ufe0f")
_DATE_HEADING = re.compile(
    r"(?:\b|_|(?-i:(?=[A-Z])))(?:date|datum|dob|born|when|opened|created|updated|added|joined"
    r"|released|published|since|until|deadline|expires|expiry)(?:[ _](?:on|at|of .*))?$|^date\b",
    re.IGNORECASE,
)
_DAY_NUMBER = re.compile(r"[2-5]\d{4}(?:\.\d+)?", re.ASCII)  # from 1954 to 2064
_DAY_ZERO = datetime(1899, 12, 30)
_GUARDED = re.compile(r'="([^"]*)"')  # how exports keep a spreadsheet from dropping leading zeros
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_PYTHON_LIST = re.compile(rf"\[(?:{_STRING})(?:, (?:{_STRING}))*+\]")

_SIGN = rf"(?:[A-Z]{{0,2}}[{SYMBOLS}￥]|[A-Z]{{3}}(?= )|CHF|EUR|GBP|USD|(?:Rs|Rp|S?Fr)\.?|RM(?= ))"
_QUANTITY = re.compile(
    rf"""(?P<minus>[-−])? \+? (?P<before>{_SIGN})? \ ? (?P<inner_minus>-)?
         (?P<digits> \d{{1,3}} (?:[ '’]\d{{3}})+ (?:[.,]\d+)? | \d[\d.,]{{0,30}} | [.,]\d{{1,30}} )
         (?P<exponent> [eE][-+]?\d{{1,2}} )?
         \ ? (?P<after> [^\d\s.,:/+(-][^\d,]{{0,14}} (?:(?<=m)[23])? )?""",
    re.VERBOSE | re.ASCII,
)
_NARROW = str.maketrans("０１２３４５６７８９．，－", "0123456789.,-")
_CLEAR_LEAD = 1_000  # of one decimal mark over the other, after which the rest of a column is not read
_SCALES = {"k": 3, "m": 6}
_CURRENCY_NAMES = {"pound": "GBP", "dollar": "USD", "euro": "EUR"}
_WHOLE = re.compile(r"0|[1-9][0-9]{0,17}")
_PLAIN = re.compile(r"((?:0|[1-9][0-9]{0,11})\.)([0-9]{1,15})")
_PRICE = re.compile(r"([£$€])([1-9][0-9]{0,2}(?:,[0-9]{3}){0,4})")
_GROUPED = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3})(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+)(?:,\d*)?"),
}


@dataclass(frozen=True, eq=False)
class Cells:
    """A column as the database holds it. Row `r` holds `texts[codes[r]]`, so each text is read once."""

    texts: Sequence[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, cells: Iterable[Any]) -> "Cells":
        texts: dict[str, int] = {}
        codes = np.array([texts.setdefault(cell_text(cell), len(texts)) for cell in cells], np.int32)
        return cls(list(texts), codes)

    @classmethod
    def blank(cls, rows: int) -> "Cells":
        return cls([""], np.zeros(rows, np.int32))

    def joined(self, other: "Cells", join: Callable[[str, str], str]) -> "Cells":
        """Each row's two texts as one."""
        pairs, codes = np.unique(
            self.codes.astype(np.int64) * len(other.texts) + other.codes, return_inverse=True
        )
        halves = (divmod(pair, len(other.texts)) for pair in pairs.tolist())
        rows = ((self.texts[one], other.texts[two]) for one, two in halves)
        texts = list(starmap(join, rows))
        return Cells(texts, codes.astype(np.int32))

    def counts(self) -> list[int]:
        """How many rows hold each text."""
        return np.bincount(self.codes, minlength=len(self.texts)).tolist()


def cell_text(cell: Any) -> str:
    """Whatever a driver, a workbook or JSON gives, as text. Several values become a JSON list."""
    if isinstance(cell, str):
        return cell
    if cell is None or isinstance(cell, bytes | memoryview):
        return ""
    if isinstance(cell, bool):
        return "true" if cell else "false"
    if isinstance(cell, float):
        return f"{cell:.15g}"  # as a spreadsheet shows it: 4, not 4.0, and 0.3, not 0.30000000000000004
    if isinstance(cell, dict):
        cell = [f"{key}: {text}" for key, part in cell.items() if (text := ", ".join(split(cell_text(part))))]
    if isinstance(cell, list | tuple):
        return orjson.dumps([text for part in cell for text in split(cell_text(part))]).decode()
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    if isinstance(cell, time) and not cell.second:
        return cell.isoformat("minutes")
    return str(cell)


def fold(text: str) -> str:
    """The form under which two spellings are one value: no case, accents or stray spaces."""
    if not text.isascii():
        letters = normalize("NFKD", text.replace("’", "'"))
        text = "".join(letter for letter in letters if not combining(letter))
    return " ".join(text.casefold().split())


def unhyphened(text: str) -> str:
    """As `fold`, and `full-time.` is `full time`. Not for names: two venues may differ by no more."""
    text = fold(text).removesuffix(".")
    return _HYPHEN.sub(" ", text) if "-" in text else text


def dated(heading: str, cells: Cells) -> Cells:
    """A column of dates that lost its format holds a spreadsheet's day numbers: 44269 is 2021-03-14."""
    if not _DATE_HEADING.search(heading):
        return cells
    days = {text: _DAY_NUMBER.fullmatch(text.strip()) for text in cells.texts if read_number(text.strip())}
    if not all(days.values()):
        return cells
    dates = {text: _DAY_ZERO + timedelta(minutes=round(float(text) * 1440)) for text in days}
    return Cells([cell_text(dates.get(text, text)) for text in cells.texts], cells.codes)


def tidy(text: str) -> str:
    if not text.isascii():
        text = _UNSEEN.sub("", normalize("NFC", text))
    if text.startswith('="') and (guarded := _GUARDED.fullmatch(text)):
        text = guarded[1]
    return " ".join(text.split())


def split(text: str, separator: str | None = None) -> list[str]:
    """The parts of a cell, without stray spaces. A list as JSON or Python writes it needs no separator."""
    if text.startswith("[") and (parts := _listed(text)) is not None:
        return list(map(tidy, parts))
    if separator and text.strip().lower() not in BLANKS:
        return [tidy(part) for part in text.split(separator)]
    return [tidy(text)]


def _listed(text: str) -> list[str] | None:
    if text.startswith(('["', "[]")):
        with suppress(orjson.JSONDecodeError, RecursionError):  # text that only begins like a list
            return list(map(cell_text, orjson.loads(text)))
    if _PYTHON_LIST.fullmatch(text):
        return [re.sub(r"\\(['\"\\])", r"\1", part[1:-1]) for part in re.findall(_STRING, text)]
    return None


def escaped(value: str) -> str:
    """A value that acts would take for one of their own words, or for a reference, is put in quotes."""
    return f"“{value}”" if value.startswith("@") or value.lower() in (NONE, DONTCARE) else value


NOT_ANY = escaped(NONE)
"""The value of a cell that says "none", as under allergens. Unlike an empty cell, it is known."""


def truth(text: str) -> bool | None:
    """A remark does not change the answer: `Yes (on a lead)`."""
    text = tidy(text).lower()
    return TRUTHS.get(remarked[1] if (remarked := _REMARKED.match(text)) else text)


def read_number(text: str, decimal: str = ".") -> tuple[str, str] | None:
    """`£1,200.50` as ("1200.5", "£"): the canonical decimal, and the currency or unit if there is one."""
    if _WHOLE.fullmatch(text):
        return text, ""
    if (plain := _PLAIN.fullmatch(text)) and (decimal == "." or len(plain[2]) != 3):
        return ((plain[1] + plain[2].rstrip("0")).rstrip("."), "") if decimal == "." else None
    if decimal == "." and (price := _PRICE.fullmatch(text)):
        return price[2].replace(",", ""), price[1]
    if not (match := _QUANTITY.fullmatch(text if text.isascii() else text.translate(_NARROW))):
        return None
    digits = match["digits"].replace(" ", "").replace("'", "").replace("’", "")
    if not _GROUPED[decimal].fullmatch(digits):
        return None
    digits = digits.replace("," if decimal == "." else ".", "").replace(",", ".")
    number, after = Decimal(digits + (match["exponent"] or "")), match["after"]
    if match["before"] and after and after.lower() in _SCALES:  # £250k
        number, after = number.scaleb(_SCALES[after.lower()]), None
    if number and (match["minus"] or match["inner_minus"]):
        number = -number
    return f"{number.normalize():f}", " ".join(filter(None, (match["before"], after)))


def decimal_mark(texts: Iterable[str]) -> str | None:
    """The mark under which more of a column reads as numbers. None if only forms like 1,234 tell."""
    votes: Counter[str] = Counter()
    doubt = False
    for text in texts:
        if "," in text or "." in text:
            point = read_number(text, ".")
            # Pounds and dollars are written with a point.
            comma = None if point and text.startswith(("£", "$")) else read_number(text, ",")
            if point and comma:
                doubt |= point != comma
            elif point or comma:
                votes["." if point else ","] += 1
                if abs(votes["."] - votes[","]) > _CLEAR_LEAD:
                    break
    if votes["."] != votes[","]:
        return votes.most_common(1)[0][0]
    return None if doubt else "."


def unit_words(unit: str) -> tuple[str, ...]:
    """The form under which `1 Star` and `4 stars` have one unit, and so have `£5` and `5 GBP`."""
    words = ((word, word.lower().rstrip(".").removesuffix("s") or word) for word in unit.split())
    return tuple(currency(word) or _CURRENCY_NAMES.get(plain, plain) for word, plain in words)
