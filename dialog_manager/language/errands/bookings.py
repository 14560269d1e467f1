"""The words of a booking that no action of the domain can make. None of them is a wish for the search."""

from dialog_manager.language.errands import counts
from dialog_manager.language.errands.words import Words

_CUE = r"\b(?:book(?:ed|ings?)?|reserv(?:e|ed|ations?)|(?:a|the) table|tickets?|seats?)\b"
_NOT_ASKED = (
    r"(?:n't|\bnot|\bno need|\bwithout|\bbefore|\bas)\b[^,.?!]{0,40}$"
    r"|\b(?:how much|price|cost|fare)\b[^,.?!]{0,30}$"
)


def asks_to_book(words: Words) -> bool:
    return any(
        not (
            words.precedes(cue.start(), _NOT_ASKED)
            or words.after(cue.end(), "price|cost|(?:it )?(?:myself|later)")
        )
        for cue in words.each(_CUE)
    )


def names_an_hour(words: Words) -> bool:
    """Once the table's readers have taken theirs, a time can only be a booking's."""
    return words.find(r"\b\d\d?(?::\d\d| ?[ap]\.?m)\b") is not None


def take_particulars(words: Words) -> bool:
    """For how many and for how long. Gives whether any was said."""
    found = counts.take_party(words) + counts.take_counted(words, ["nights", "days", "rooms"])
    same = words.take(r"\b(?:for )?the same (?:(?:group|number|amount)(?: of people)?|people|party)\b")
    if asks_to_book(words):
        words.take(r"\b(?:(?:the|a|my) )?(?:reference|confirmation)(?: (?:number|code))?\b")
    return bool(found or same)
