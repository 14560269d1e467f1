"""From what each mention claims to the acts of the whole utterance."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from dialog_manager.acts import BOTH, DONTCARE, NULL, THIS, Act, Acts, Item, NBest
from dialog_manager.language.anaphora import SIMILAR, THAN, THAT
from dialog_manager.language.understanding.expectation import Expectation
from dialog_manager.moves import merged

COURTESIES = frozenset({"hello", "ack", "thankyou"})
MAX_READINGS = 6
_LEAST_SCORE = 0.01


Link = Literal["or", "and", "otherwise", "instead"]
"""How a wish stands to an earlier one for its slot: it widens, narrows, yields to or corrects it."""


class Claim(NamedTuple):
    act: str
    items: tuple[Item, ...] = ()
    link: Link = "instead"


Claims = tuple[Claim, ...]
Choice = Sequence[tuple[Claim, float]]
"""Rival readings of one mention. What their scores leave below 1 is that it claims nothing."""


def combinations(choices: Iterable[Choice]) -> list[tuple[tuple[Claim, ...], float]]:
    """The likeliest ways to take one reading of each mention."""
    beam: list[tuple[tuple[Claim, ...], float]] = [((), 1.0)]
    for choice in choices:
        options: list[tuple[tuple[Claim, ...], float]] = [((claim,), score) for claim, score in choice]
        if (rest := 1 - sum(score for _, score in choice)) >= _LEAST_SCORE:
            options.append(((), rest))
        beam = [(claims + more, score * share) for claims, score in beam for more, share in options]
        if len(options) > 1:
            beam = sorted(beam, key=lambda entry: -entry[1])[:MAX_READINGS]
    total = sum(score for _, score in beam)
    return [(claims, score / total) for claims, score in beam]


def summed(readings: Iterable[tuple[Acts, float]]) -> NBest:
    """Readings that differ only in a courtesy are one, in the form of the likeliest: there is no doubt."""
    forms: dict[Acts, Acts] = {}
    return merged(
        (forms.setdefault(tuple(act for act in acts if act.type not in COURTESIES) or acts, acts), score)
        for acts, score in sorted(readings, key=lambda reading: -reading[1])
    )


def acts_of(claims: Sequence[Claim], context: Expectation) -> Acts:
    wishes = _wishes([claim for claim in claims if claim.act == "inform"], context)
    grouped: dict[str, list[Item]] = {}
    for claim in claims:
        grouped.setdefault(claim.act, []).extend(claim.items)
    if "affirm" in grouped and "negate" in grouped:  # "yes, I mean no"
        last = next(claim.act for claim in reversed(claims) if claim.act in ("affirm", "negate"))
        del grouped["negate" if last == "affirm" else "affirm"]
    if "bye" in grouped and grouped.keys() & {"request", "confirm", "reqalts", "reqmore", "options", "count"}:
        del grouped["bye"]  # the answer is still wanted
    if "request" in grouped and grouped.get("unsupported") == []:  # "send me the address"
        del grouped["unsupported"]
    acts: list[Act] = []
    for act, items in grouped.items():
        acts += wishes if act == "inform" else [Act(act, tuple(dict.fromkeys(items)))]
    return tuple(acts) or NULL


def _wishes(claims: Sequence[Claim], context: Expectation) -> list[Act]:
    """The constraints that stand at the end of the utterance."""
    wanted: dict[str, list[Item]] = {}
    refused: dict[str, list[Item]] = {}
    marks: list[Item] = []
    for _, items, link in claims:
        slot, earlier = items[0].slot, wanted.get(items[0].slot, [])
        if items[0] in (THAT, SIMILAR, THAN):  # they stand beside a name, not in its place
            marks += items
        elif items[0].op == "!=":
            refused.setdefault(slot, []).extend(items)
            wanted[slot] = [item for item in earlier if Item(slot, item.value, "!=") not in items]
        elif earlier and earlier[0].value != DONTCARE and (link == "otherwise" or items[0].value == DONTCARE):
            continue
        elif (
            link == "and"
            and len(earlier) == len(items) == 1
            and DONTCARE not in (earlier[0].value, items[0].value)
        ):
            wanted[slot] = [Item(slot, f"{earlier[0].value}{BOTH}{items[0].value}")]
        else:
            bounds = bool(earlier) and {earlier[0].op[0], items[0].op[0]} == {"<", ">"}
            either = link in ("or", "and") and all(
                item.op == "=" and item.value != DONTCARE for item in (*earlier, *items)
            )
            wanted[slot] = [*earlier, *items] if bounds or either else list(items)
            refused[slot] = [item for item in refused.get(slot, ()) if Item(slot, item.value) not in items]
    if context.asked and all(slot in wanted for slot in context.asked):
        wanted.pop(THIS, None)
    denials, informed = [], marks[:1]
    for slot, kept in wanted.items():
        out = list(dict.fromkeys(refused.get(slot, ())))
        kept = [item for item in dict.fromkeys(kept) if not (out and item.value == DONTCARE)]
        if len(out) == len(kept) == 1 and kept[0].op == "=":
            denials.append(Act("deny", (Item(slot, out[0].value), kept[0])))
        else:
            informed += kept + out
    return [*denials, Act("inform", tuple(informed))] if informed else denials
