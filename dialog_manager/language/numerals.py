"""Numbers, from words to digits and back."""

import re

NUMBER = re.compile(r"-?\d+(?:\.\d+)?")
# fmt: off
_UNITS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
    "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)
# fmt: on
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_NUMERALS = {word: n for n, word in enumerate(_UNITS)} | {word: 20 + 10 * n for n, word in enumerate(_TENS)}
_SCALES = {"hundred": 100, "thousand": 1000, "million": 1_000_000}
_SPOKEN_DECIMAL = re.compile(r"(?<!\S)(\d+) point((?: \d+(?!\S))+)")
_NUMBER_WORDS = frozenset((*_NUMERALS, *_SCALES))
_JOINTS = frozenset({"point", "minus"})
_DIGIT, _TEEN, _TEN = "|".join(_UNITS[1:10]), "|".join(_UNITS[10:]), "|".join(_TENS)
_HALF_A_SCALE = re.compile(r"\bhalf a (thousand|million)\b")
_SCALED = re.compile(rf"\b([0-9]{{1,3}}\.[0-9]+|(?:{_DIGIT}) point (?:{_DIGIT})) (thousand|million)\b")
# "Two twenty" and "nineteen ninety five", but not the end of "sixty two twenty" or of "one point two ten".
_IN_PAIRS = re.compile(
    rf"(?<!ty )(?<!point )\b({_DIGIT}|{_TEEN}|twenty) ((?:{_TEN})(?: (?:{_DIGIT}))?|{_TEEN})\b(?! hundred)"
)


def number_in(value: str) -> float | None:
    match = NUMBER.search(value.replace(",", ""))
    return float(match[0]) if match else None


def in_digits(words: list[str]) -> list[str]:
    """The words, with each run of number words as one number."""
    if _NUMBER_WORDS.isdisjoint(words) and _JOINTS.isdisjoint(words):
        return words
    text = _HALF_A_SCALE.sub(lambda m: written(_SCALES[m[1]] / 2), " ".join(words))
    text = _IN_PAIRS.sub(lambda m: "".join(_with_digits(m[1].split()) + _with_digits(m[2].split())), text)
    text = " ".join(_with_digits(_SCALED.sub(_scaled, text).split()))
    # A recogniser writes 2.75 as "two point seven five".
    text = _SPOKEN_DECIMAL.sub(lambda m: f"{m[1]}.{m[2].replace(' ', '')}", text)
    return re.sub(r"\bminus (?=\d)", "-", text).split()


def _scaled(match: re.Match[str]) -> str:
    """ "1.1 million", "one point one million"."""
    number = " ".join(_with_digits(match[1].split())).replace(" point ", ".")
    return written(float(number) * _SCALES[match[2]])


def written(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _with_digits(words: list[str]) -> list[str]:
    result: list[str] = []
    total = room = 0  # the number so far, and what a numeral must stay below to be part of it
    for word, following, beyond in zip(words, [*words[1:], ""], [*words[2:], "", ""]):
        if word == "and" and following in _NUMERALS and _NUMERALS[following] * _SCALES.get(beyond, 1) < room:
            if room >= 100:  # but "a thousand and fifteen hundred" are two numbers
                continue
        if word not in _NUMBER_WORDS:
            result.append(word)
            total = room = 0
            continue
        if room and (_NUMERALS[word] < room if word in _NUMERALS else total < 10**9):
            result.pop()
        elif word in _SCALES and result and result[-1].isdecimal() and len(result[-1]) < 4:
            total = int(result.pop())
        else:
            total = 0
        if word in _SCALES:
            room = _SCALES[word]
            total += (total % room or 1) * room - total % room
        else:
            total += _NUMERALS[word]
            room = 10 if word in _TENS else 1
        result.append(str(total))
    return result


def digit_names(digits: str) -> str:
    return " ".join(_UNITS[int(digit)] for digit in digits)


def in_words(digits: str) -> str:
    whole, _, part = digits.partition(".")
    said = digit_names(whole) if len(whole) > 9 or whole.startswith("0") else _whole(int(whole))
    return f"{said} point {digit_names(part)}" if part else said


def _whole(number: int) -> str:
    for name, size in reversed(_SCALES.items()):
        if number >= size:
            return f"{_whole(number // size)} {name} {_whole(number % size) if number % size else ''}"
    if number < 20:
        return _UNITS[number]
    return f"{_TENS[number // 10 - 2]} {_UNITS[number % 10] if number % 10 else ''}"
