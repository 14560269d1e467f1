"""Talk about the conversation itself, which is the same under every policy.

Each row of the table answers one kind of act, and no simulated user makes any of them. Where the turn also
holds a wish or a question, the policy's reply follows; otherwise the question that was standing is put again.
"""

from collections.abc import Callable
from typing import NamedTuple

from dialog_manager.acts import NAME, NONE, Act, Acts, Item
from dialog_manager.discourse.ground import Ground
from dialog_manager.engine import suggestions
from dialog_manager.language.anaphora import GONE, points_back
from dialog_manager.language.message import counted, lead, remark
from dialog_manager.language.slots import headline_slots
from dialog_manager.moves import (
    asked_slot,
    asks_about_venue,
    failed_search,
    find,
    inform,
    is_only,
    items_of,
    wanted_name,
    wanted_names,
    wishes,
    without,
)

_VALUES_READ_OUT = 6
_NAMES_READ_OUT = 4
_DIFFERENCES_TOLD = 3


class Talk(NamedTuple):
    acts: Acts
    goes_on: bool = False
    """Whether the policy's reply follows."""
    venue: int | None = None


def talk_about(ground: Ground, acts: Acts) -> Talk | None:
    for row in _TABLE:
        if talk := row(ground, acts):
            return talk
    return None


def is_for_policy(acts: Acts) -> bool:
    """Whether a turn holds something for the policy: a wish, or a request about venues."""
    return bool(wishes(acts) or find(acts, "request", "confirm", "reqalts", "reqmore", "bye"))


def again(ground: Ground, move: Act, *remarks: Act) -> Acts:
    """The move, and then the question that still stands."""
    return move, *remarks, *_attempt(ground, move), Act("standing"), *_question_in(ground.prompt)


def _question_in(prompt: Acts) -> Acts:
    return tuple(act for act in prompt if act.type not in ("inform", "bye"))


def _attempt(ground: Ground, move: Act) -> Acts:
    return counted("attempt", ground.transcript.attempts((move,)))


def _aside(ground: Ground, acts: Acts, move: Act, *remarks: Act) -> Talk:
    return Talk((move, *remarks), True) if is_for_policy(acts) else Talk(again(ground, move, *remarks))


def _request(slot: str) -> Act:
    return Act("request", (Item(slot),))


def _unknown(ground: Ground, acts: Acts) -> Talk | None:
    if not (items := items_of(acts, "unknown")):
        return None
    item, act = items[0], Act("unknown", items[:1])
    others = remark("ignored", *(other for other in items[1:] if not points_back(other)))
    if item == GONE:
        return Talk((Act("reqmore"), *lead("gone")))
    if item.slot == NAME or points_back(item):
        if wishes(acts) and (item.slot != NAME or (points_back(item) and not asks_about_venue(acts))):
            return Talk((act, *others), True)
        return Talk(again(ground, act, *others))  # a question about it is not one about the venue on offer
    if not (examples := suggestions.examples(ground, item.slot)):
        return _aside(ground, acts, act, *others)
    kept = [each for each in ground.constraints() if each.slot == item.slot and each.op == "="]
    remarks = (
        *others,
        *remark("examples", *(each for each in examples if each not in kept)),
        *_attempt(ground, act),
    )
    return Talk((act, *remarks, *remark("kept", *kept)) if kept else (act, _request(item.slot), *remarks))


def _options(ground: Ground, acts: Acts) -> Talk | None:
    if not find(acts, "options", "reqalts", "reqmore"):
        return None
    pages = list(ground.transcript.pages())
    reading = pages[0][0].slot if pages and asked_slot(ground.prompt) == pages[0][0].slot else None
    more = reading is not None and is_only(acts, "reqalts", "reqmore")
    if not (more or find(acts, "options")) or wanted_name(acts):
        return None
    slot = reading if more and reading else _slot_of_options(ground, acts)
    told = {
        item.value for page in pages for item in page if more or (slot == reading and find(acts, "reqalts"))
    }
    room = _NAMES_READ_OUT if slot == NAME else _VALUES_READ_OUT
    values, total = suggestions.open_values(ground, slot, len(told) + room + 1)
    if len(ground.domain.venues) and total <= (slot == NAME):
        if len(ground.search.matches(ground.constraints())) > (slot == NAME):
            return Talk(again(ground, Act("options")))
        return Talk(lead("only") if total else (), True)  # the mask leaves only the offer, or the apology
    if not (values := [value for value in values if value not in told]):
        return Talk((_request(slot), *lead("listed_all"), *counted("attempt", 1)))
    values = values if len(values) + len(told) == total else values[:room]
    options = Act("options", suggestions.in_order(ground, slot, values))
    return Talk((options, _request(slot), *counted("total", total), *(Act("continued"),) * bool(told)))


def _slot_of_options(ground: Ground, acts: Acts) -> str:
    """The slot that was named or asked about; and once there is a search, the venues themselves."""
    ontology, wanted, named = ground.domain.ontology, ground.constraints(), items_of(acts, "options")
    if named and named[0].slot in ontology.goal_slots:
        return named[0].slot
    if failed_search(ground.prompt) and not len(ground.search.matches(wanted)):
        return next((way.slot for way in suggestions.relaxations(ground, wanted) if not way.also), NAME)
    if wishes(acts) or (wanted and find(ground.transcript.last.acts, "count")):  # "how many?" ... "name them"
        return NAME
    if (slot := asked_slot(ground.prompt)) in ontology.goal_slots:
        return slot or NAME
    askable = (name for name, slot in ontology.slots.items() if slot.role == "ask")
    return NAME if wanted else ontology.parent or next(askable, NAME)


def _count(ground: Ground, acts: Acts) -> Talk | None:
    if not find(acts, "count"):
        return None
    wanted = [Item(NAME, name)] if (name := wanted_name(acts)) else ground.constraints()
    total = len(ground.search.matches(wanted))
    if total == 0 and wanted and len(ground.domain.venues):
        return None  # the mask leaves only the apology
    return _aside(ground, acts, Act("count", tuple(wanted)), *counted("total", total))


def _several_names(ground: Ground, acts: Acts) -> Talk | None:
    """Each is answered for, or the user picks one."""
    search, lists = ground.search, [wanted_names((act,)) for act in acts if act.items[1:]]
    if not lists or not (names := next((names for names in lists if names[1:]), [])):
        return None
    venues = [venue for name in names for venue in search.called(name)]
    venues = (venues and search.among(venues, without(wishes(acts), NAME))) or venues
    if len(venues) < 2:
        return None
    items = tuple(dict.fromkeys(Item(NAME, search.name_of(venue)) for venue in venues))
    chain = not ground.transcript.is_certain and _begin_alike(names)  # and the words were that beginning
    if not (asks_about_venue(acts) and len(items) == len(venues) <= _NAMES_READ_OUT) or chain:
        return Talk((Act("options", items), _request(NAME), *counted("total", len(items))))
    known = ground.domain.ontology.slots
    asked = [
        item.slot for item in (*items_of(acts, "request"), *items_of(acts, "confirm")) if item.slot in known
    ]
    slots = [*dict.fromkeys(slot for slot in asked if slot != NAME)] or _differences(ground, venues)
    answers = (
        inform(name, *(fact for slot in slots for fact in search.facts(venue, slot) or [Item(slot, NONE)]))
        for name, venue in zip(items, venues)
    )
    return Talk((*answers, *remark("asked", *map(Item, slots))), venue=venues[-1])


def _begin_alike(names: list[str]) -> bool:
    return len({name.lower().removeprefix("the ").partition(" ")[0] for name in names}) == 1


def _differences(ground: Ground, venues: list[int]) -> list[str]:
    """The slots to search by in which these venues differ, the most telling first."""
    domain = ground.domain
    slots = (slot for slot in (*headline_slots(domain), *domain.ontology.goal_slots) if slot != NAME)
    cells = {slot: {domain.venues.cell(venue, slot) for venue in venues} for slot in slots}
    return [slot for slot, held in cells.items() if len(held) > 1 and () not in held][:_DIFFERENCES_TOLD]


def _unsupported(ground: Ground, acts: Acts) -> Talk | None:
    if (asked := find(acts, "unsupported")) is None or find(acts, "bye"):
        return None
    current = ground.transcript.current
    if current is None or is_for_policy(acts) or asked_slot(ground.prompt):
        return _aside(ground, acts, Act("unsupported"))
    act = Act("unsupported", (Item(NAME, current.name),))
    return Talk((act, *remark("asked", *(Item(item.slot) for item in asked.items)), *_attempt(ground, act)))


def _help(ground: Ground, acts: Acts) -> Talk | None:
    if not find(acts, "help") or find(acts, "bye"):
        return None
    if find(acts, "negate") and not is_for_policy(acts):  # a complaint, which a long lesson would not mend
        return Talk((Act("help"), *lead("apology"), *counted("attempt", 1)))
    return _aside(ground, acts, Act("help"), *() if is_for_policy(acts) else suggestions.for_prompt(ground))


_TABLE: tuple[Callable[[Ground, Acts], Talk | None], ...] = (
    _unknown,
    _options,
    _count,
    _several_names,
    _unsupported,
    _help,
)
