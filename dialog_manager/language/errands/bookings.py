"""The words of a booking that no action of the domain can make. None of them is a wish for the search."""

from collections.abc import Sequence
from typing import Any

from dialog_manager.acts import NAME, Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.errands.inputs import InputReader
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.senses import journey
from dialog_manager.language.errands.words import N, Words
from dialog_manager.language.understander import Context
from dialog_manager.moves import find, items_of, offered_name, wishes

_KINDS: dict[str, Any] = {"people": "number", "nights": "number", "rooms": "number", "time": "time"}
PARTICULARS = {name: Slot(role="input", kind=kind) for name, kind in _KINDS.items()}
_CUE = r"\b(?:book(?:ed|ings?)?|reserv(?:e|ed|ations?)|(?:a|the) table|tickets?|seats?)\b"
_MAY_COUNT = rf"\d|\b(?:{N}|(?:myself|me(?= and|,|\W*$)|and i|us|couple|noon|midday|night|week|room)\b)"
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


def take_particulars(words: Words, scene: Scene, reader: InputReader) -> bool:
    """Of what the table's readers left, with a reader of `PARTICULARS`. Gives whether any was said."""
    found = words.find(_MAY_COUNT) and reader.spans(words, scene)
    same = words.take(r"\b(?:for )?the same (?:(?:group|number|amount)(?: of people)?|people|party)\b")
    if asks_to_book(words):
        words.take(r"\b(?:(?:the|a|my) )?(?:reference|confirmation)(?: (?:number|code))?\b")
    return bool(found or same)


def unbooked(acts: Acts, domain: Domain, context: Context, held: Sequence[Item], particulars: bool) -> Acts:
    """To ask to book the venue on offer is to choose it. "Book a hotel in the north" is only a search."""
    venue = context.venue if offered_name(context.prompt) else None
    searches = find(acts, "reqalts") or any(item not in held for item in wishes(acts))
    searches = searches or (context.venue is None and not particulars)
    chosen = None if venue is None or searches else domain.venues.cell(venue, NAME)[0]
    refused = (particulars or not searches) and not find(acts, "unsupported")
    return (Act("unsupported"),) * refused + (Act("about", (Item(NAME, chosen),)),) * bool(chosen)


def settled_on(acts: Acts, domain: Domain, context: Context) -> Acts:
    """To ask for a detail of the venue on offer, such as its address, is to choose it as well."""
    slots = domain.ontology.slots
    asks = any(item.slot in slots and not slots[item.slot].is_goal for item in items_of(acts, "request"))
    if not asks or context.venue is None or find(acts, "reqalts") or wishes(acts) or journey(domain):
        return ()
    return (Act("about", (Item(NAME, domain.venues.cell(context.venue, NAME)[0]),)),)
