"""Which columns callers must not hear, by their headings and by what they hold.

A venue's address and a vacancy's salary are public, and an employee's are not, so the rows matter too.
"""

import re
from collections.abc import Callable, Mapping, Sequence

from dialog_manager.domain.cells import EMPTY_CELLS, TRUTHS, Cells, fold

SECRET, PERSONAL, INTERNAL = "may be secret", "may be personal", "may be internal"

_SAMPLE = 200


def _phrases(pattern: str) -> re.Pattern[str]:
    """For headings as `_plain` gives them. A space may be left out, as in `apikey`."""
    joined = re.sub(r"\n *", "", pattern)
    return re.compile(rf"\b(?:{joined.replace(' ', ' ?')})\b")


_NUMBERED = "(?: (?:no|nr|num|number|id|code|details|info))"
# A secret is what the heading ends in: `Wifi password`, but not `Secret menu` or `Pin count`.
_SECRET = _phrases(
    r"""(?:\w*pass(?: word|wd| code| phrase|wort)s?|pwd?|kennwort|mot de passe|contrasena|senha|wachtwoord
    |пароль|(?:wifi|wi fi|user|admin|login|db) pass|secrets?|token|hash|credentials?|cvv|cvc|t?otp
    |login|user name
    |(?:security|secret) (?:question|answer)|2 fa seed|codes? (?:for|to) (?:the )?(?:door|gate|alarm|safe)
    |(?:api|access|private|secret|licen[cs]e|wifi|wi fi|wlan|network|wpa\d?|ssh|encryption|signing|auth) keys?
    |(?:door|gate|alarm|access|entry|entrance|lock|locker|padlock|box|safe|key|pad|security|wifi|wi fi|unlock
    |auth|recovery|backup|verification|activation|garage|keysafe|lockbox|keypad|keybox)
    \s?(?:codes?|combo|combination|pin)
    |key safe|lock box)(?: (?:\d+|no|number|code|key|hint|salt|value|plain|reset|for .*))*$"""
)
_PIN = _phrases(f"pin{_NUMBERED}?(?: for .*)?$")
# These say little until the cells are long numbers: a `Gate` may be B7, and a `Pass` may be weekly.
_IF_DIGITS = _phrases(
    f"(?:pass|gate|alarm|door|safe|lock|entry|combination|account|acct|card|cc|sin){_NUMBERED}?"
)
_PERSONAL = _phrases(
    rf"""ssn|social security|national (?:insurance|id|identity)|nino|iban|sort code|next of kin|maiden name
    |(?:ni|nhs|passport|tax|taxpayer|driving licen[cs]e|drivers? (?:s )?licen[cs]e|account|acct|routing|card
    |bank|medicare|aadhaar|identity){_NUMBERED}|bank (?:account|acct)|(?:credit|debit) card$
    |(?:home|private|personal|residential) (?:address|street|post code|phone|telephone|tel|mobile|cell|e mail
    |number)|(?:medical|health|clinical) (?:notes?|history|records?|conditions?$|issues?$)
    |(?:owner|host|manager|landlord|guardian|parent) (?:s )?(?:dob|date of birth|birth date)"""
)
_INTERNAL = _phrases(
    """confidential|do not (?:share|publish|disclose)|(?:internal|staff|office) (?:use )?only
    |(?:internal|private|staff|admin|hr) (?:notes?|comments?|remarks?)|(?:cost|wholesale) price|supplier cost
    |(?:profit|gross) margin|^margin$|mark up|^commission$|unit cost"""
)
_OF_PEOPLE = _phrases(
    r"""salary|salaries|wages?|(?<!self\s)pay|bonus|income|compensation|earnings|pension|payroll|gehalt|salaire|salario
    |date of birth|birth (?:date|day)|dob|d o b|geburtsdatum|emergency (?:contact|phone|number)|passport
    |ethnicity|marital|sexual|sexuality|criminal|convictions?|blood (?:type|group)|diagnosis|medications?
    |sick|sickness|disciplinary|appraisal|credit (?:score|limit)"""
)
_OF_INSIDERS = _phrases(
    r"""(?<!work\s)(?<!office\s)(?<!mail\s)(?<!business\s)(?<!web\s)(?:address|street
    |post code|postal code|zip)|age|born|religion|disability|disabilities|allergy|allergies|medical|health$
    |conditions?|pregnant|balance|race|performance|review score|birth year|year of birth|spouse|children
    |dependants|visa|immigration|union|gender identity|reason for leaving|stock options|^home$
    |(?:hourly|day|daily) rate|comp$|^gross$"""
)
_INSIDER = _phrases(
    """(?:employee|staff|staff member|team member|member|colleague|worker|patient|student|pupil|customer
    |client|volunteer|resident|tenant|guest|user|donor|applicant|attendee|child)s?
    (?: (?:name|id|no|number))?"""
)
_JOBS = _phrases(
    "job|vacancy|position|role|career|opening|internship|occupation|apprenticeship|course|degree"
)
_FULL_NAME = re.compile(r"[^\W\d_][\w'’.-]*,?(?: [^\W\d_][\w'’.-]*){1,3}")

# One such cell in a column of notes is enough. Each pattern is tried only where one of its words occurs.
_TELLTALES = {
    "pass pwd": r"\b(?:pass(?:word|code|phrase)|pwd)\W{0,2}"
    r"(?:[:=]| \S*\d| is (?!req|need|avail|giv|prov|sent|(?:on|at|in|not)\b))",
    "pin": r"\bpin(?: number)?(?: is)?[ :=#]{1,3}\d{4,5}\b",
    "code combination safe lockbox": r"\b(?:(?:door|gate|alarm|access|entry|lock|safe|box|keypad|wi-?fi)"
    r" ?(?:code|combination)|key ?safe|lockbox)(?: is)?[ :=#]{1,3}[a-z]?\d{3}",
    "://": r"://[^\s/:@]+:[^\s/@]+@",
    "private _live_ ghp_ xox": r"begin [a-z ]*private key|\b(?:[sr]k_live_|ghp_|xox[bp]-)[\w-]{10}",
}
_ILLNESS = re.compile(
    r"\b(?:depress(?:ion|ed)|anxiety|diabet|insulin|cancer|pregnan|epilep|asthma|hiv\b|surgery|diagnos|medicat"
    r"|sick leave|off sick|an operation|disciplinary|written warning)",
    re.IGNORECASE,
)
_NOTES = _phrases("notes?|comments?|remarks?|other|info|information|details|status|misc|column \\d+")
_KEY = re.compile(
    r"\$(?:2[aby]|argon2\w*|[156])\$\S{20,}|pbkdf2\S{20,}|eyJ[\w-]+\.[\w-]+\.[\w-]+|AKIA[A-Z0-9]{16}"
    r"|sk-[\w-]{16,}|[0-9a-f]{32,}|(?=.*\d)(?=.*[A-Z])(?=.*[a-z])(?!.*[a-z]{7})[A-Za-z0-9+/]{24,}={0,2}"
)
_DIGITS = re.compile(r"[#*]?\d(?:[ -]?\d){3,}[#*]?")
_NATIONAL_ID = re.compile(r"\d{3}-\d\d-\d{4}|[A-Z]{2} ?\d\d ?\d\d ?\d\d ?[A-D]")
_IBAN = re.compile(r"[A-Z]{2}\d\d(?: ?[A-Z0-9]){11,30}")
_CARD = re.compile(r"[2-6]\d{3}(?:[ -]?\d){11,12}")


def private_columns(columns: Mapping[str, Cells], entity: str) -> dict[str, str]:
    """Each with the reason. `entity` is what a row is called."""
    headings = {name: _plain(name) for name in columns}
    samples = {name: _sample(cells) for name, cells in columns.items()}
    people, insiders = _rows_are_people(headings, samples, entity.lower())
    located = any(re.search("address|city|state|district", heading) for heading in headings.values())
    found = {}
    for name, heading in headings.items():
        sample, texts = samples[name], columns[name].texts
        # `Password: yes` or `Credit card: no` gives nothing away, but `Criminal record: yes` does.
        answers = bool(sample) and all(text.lower() in TRUTHS for text in sample)
        postal = located and _most(sample, re.compile(r"\d{3} ?\d{3}").fullmatch)  # as in India
        headed = _SECRET.search(heading) or (_PIN.search(heading) and not postal)
        headed = headed or (_IF_DIGITS.fullmatch(heading) and _most(sample, _DIGITS.fullmatch))
        if (headed and not answers) or _most(sample, _KEY.fullmatch) or _tells_a_secret(texts):
            found[name] = SECRET
        elif (
            (_PERSONAL.search(heading) and (people or not answers))
            or (people and _OF_PEOPLE.search(heading))
            or (insiders and _OF_INSIDERS.search(heading))
            or (insiders and _NOTES.search(heading) and any(map(_ILLNESS.search, texts)))
            or _most(sample, _identifies)
        ):
            found[name] = PERSONAL
        elif _INTERNAL.search(heading):
            found[name] = INTERNAL
    # The cell of a nested object holds all its parts.
    wholes = {name[:at]: why for name, why in found.items() for at, mark in enumerate(name) if mark == "."}
    return {name: why for name, why in wholes.items() if name in columns} | found


def _plain(heading: str) -> str:
    """`doorCode_2 (front)` is `door code 2`, but a remark that warns is kept."""
    spaced = fold(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[a-z])(?=\d)", " ", heading[:200]))
    words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=.)[(\[].*", "", spaced)))
    return (
        f"confidential {words}"
        if re.search(r"[(\[](?:private|personal|internal|secret|conf|do not)", spaced)
        else words
    )


def _sample(cells: Cells) -> list[str]:
    texts = (text.strip()[:200] for text in cells.texts[:_SAMPLE])
    return [text for text in texts if text.lower() not in EMPTY_CELLS]


def _most(sample: Sequence[str], test: Callable[[str], object]) -> bool:
    return 2 * sum(1 for text in sample if test(text)) > len(sample)


def _rows_are_people(
    headings: Mapping[str, str], samples: Mapping[str, Sequence[str]], entity: str
) -> tuple[bool, bool]:
    """Whether they are; and whether they are staff or clients, whose address is a home and no practice."""

    def has(pattern: str) -> bool:
        return any(re.fullmatch(pattern, heading) for heading in headings.values())

    if _JOBS.search(entity):
        return False, False
    naming = [
        name
        for name, heading in headings.items()
        if re.fullmatch("(?:full )?name|person|nom|nombre", heading)
    ]
    named = has("(?:first|last|given|family) ?name|surname|forename")
    full_names = named or any(_most(samples[name], _FULL_NAME.fullmatch) for name in naming)
    paid = has(r"(?:\w+ )?(?:salary|wages?|gehalt|salaire|salario)|(?:hourly |annual |base )pay")
    employed = has("department|dept|team|job title|line manager") and not has(".*(?:price|fee|special).*")
    born = has("date of birth|birth ?(?:date|day)|dob") and not has("breed|species")
    insiders = (
        any(map(_INSIDER.fullmatch, (entity, *list(headings.values())[:1])))
        or (paid and bool(named or naming))
        or (full_names and employed and entity in ("", "person", "item", "place"))
    )
    return insiders or named or entity == "person" or (born and bool(naming)), insiders


def _tells_a_secret(texts: Sequence[str]) -> bool:
    text = "\n".join(texts).lower()
    return any(
        re.search(pattern, text[max(0, found.start() - 20) : found.end() + 200])
        for words, pattern in _TELLTALES.items()
        for word in words.split()
        for found in re.finditer(word, text)
    )


def _identifies(text: str) -> bool:
    """A national number by its form; an account or a card by its check digits."""
    compact = re.sub("[ -]", "", text)
    if _IBAN.fullmatch(text) and compact.isascii():
        return int("".join(str(int(mark, 36)) for mark in compact[4:] + compact[:4])) % 97 == 1
    if _CARD.fullmatch(text):
        return sum(sum(divmod(int(digit) << at % 2, 10)) for at, digit in enumerate(compact[::-1])) % 10 == 0
    return _NATIONAL_ID.fullmatch(text) is not None
