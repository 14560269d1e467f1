"""How a wish stands to an earlier one for the same slot: it joins it, yields to it, or corrects it."""

from dialog_manager.acts import NAME
from dialog_manager.language.understanding.claims import Link
from dialog_manager.language.understanding.reading import Reading

_REACH = 20
_AND_REACH = 6  # mentions between two values that "and" still joins
_HEDGES = frozenset({"maybe", "perhaps", "possibly", "could"})


def link(reading: Reading, at: int) -> Link:
    mention = reading.mentions[at]
    earlier = reading.sentence.walk(at, -1, reach=_REACH)
    alike = (
        p
        for p in earlier
        if (reading.mentions[p].kind, reading.mentions[p].slot) == (mention.kind, mention.slot)
    )
    place = next(alike, None)
    between = reading.mentions[max(0, at - _REACH) if place is None else place + 1 : at]
    kinds = {each.kind for each in between}
    if kinds & {"correction", "change"}:
        return "instead"
    if kinds & {"otherwise", "suppose"} or (place is not None and _yields(reading, place, at)):
        return "otherwise"
    return "or" if "or" in kinds or (place is not None and _joins(reading, place, at)) else "instead"


def _yields(reading: Reading, first: int, second: int) -> bool:
    earlier, *between, later = reading.mentions[first : second + 1]
    kinds, texts = {each.kind for each in between}, [each.text for each in between]
    if later.score < earlier.score and kinds.isdisjoint(("or", "and")):
        return True  # what is only guessed from a slip does not overrule what is spelt right
    if later.slot == reading.lexicon.type_slot and between:
        # "A hotel with a bar" is a hotel, and "a hotel and then a bar" is one search at a time.
        return kinds <= {"with", "slot", "word"} or "and" in kinds
    prefers = texts == ["to"] and reading.sentence.beside(first, -1).words[-1] == "prefer"
    return later.slot != NAME and (prefers or texts in (["over"], ["than"]))


def _joins(reading: Reading, first: int, second: int) -> bool:
    earlier, *between, later = reading.mentions[first : second + 1]
    kinds, texts = [each.kind for each in between if each.kind != "word"], [each.text for each in between]
    if later.slot == NAME and ("than" in kinds or not {"than", "vs", "versus"}.isdisjoint(texts)):
        return True  # "is A cheaper than B?"
    if texts == ["to"]:  # "cheap to moderate", unlike "from north to south"
        return later.kind == "number" or reading.scales.has_grades(later.slot)
    if not between:
        return earlier.text in ("north", "south") and later.text in ("east", "west")
    goes_on = reading.sentence.beside(second, 1, ("word", "slot")).kind in ("or", "and", ",")
    listed = kinds == [","] and (goes_on or reading.sentence.touching(first, -1).kind == ",")
    hedged = set(kinds) <= {","} and not _HEDGES.isdisjoint(texts)
    added = "and" in kinds and "wish" not in kinds and len(between) < _AND_REACH
    return listed or hedged or added or any(map(reading.sums_up, reading.sentence.walk(second, 1, ())))
