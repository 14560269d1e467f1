"""Where: "from Ely to Cambridge", "nearest to me", "near the Gonville", "on Milwaukee Avenue"."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from rapidfuzz import fuzz, process

from dialog_manager.acts import DONTCARE, NAME, Act, Acts, Item
from dialog_manager.domain.domain import Domain
from dialog_manager.language.english import is_everyday, is_word
from dialog_manager.language.errands.roles import REFUSED, Candidate, Purpose, assign
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.senses import (
    HERE,
    POSTCODE,
    ROADS,
    THERE,
    address_slot,
    is_on,
    journey,
    noun_of,
    plain_words,
    postcode_slot,
)
from dialog_manager.language.errands.words import Found, Words, is_filler
from dialog_manager.language.message import remark
from dialog_manager.language.understander import Context
from dialog_manager.moves import asked_slot

NEAR = (
    r"(?:near(?:est|by)?(?: to)?|close(?:st)? (?:to|by)|next to|around"
    r"|(?:within )?walking distance (?:of|from|to)|not (?:too )?far from)"
)
_STOP_LEAD = (
    r"(?:not |instead of |rather than )?(?:(?:go(?:es|ing)?|coming|get(?:ting)?|head(?:ed|ing)|travell?ing"
    r"|back|leav(?:e|es|ing)|depart(?:s|ing|ure)?(?: (?:site|station|point))?|start(?:s|ing)?|land(?:s|ing)?"
    r"|fly(?:ing)?|arriv(?:e|es|ing|al)|stops?|destination|reach|visit(?:ing)?) ?)?"
    r"(?:from|out of|to|into|towards?|for|at|in|is|will be|of)?(?: the)?"
)
_ROAD = "|".join([*ROADS, *ROADS.values(), "terrace", "way", "parade", "square", "row", "hill"])
_MOST_NAMES = 20_000


def _shape(code: str) -> str:
    return re.sub(r"\d", "9", re.sub("[a-z]", "a", code.lower()))


class Names:
    """Values by their whole spelling, by a telling part of it, and despite a slip."""

    def __init__(self, values: Iterable[str], shared: bool = False) -> None:
        """With `shared`, a part of several values, as "London" may be, gives them all, one to a line."""
        whole = {" ".join(plain_words(value)): value for value in values}
        parts = {(part, value) for key, value in whole.items() for part in self._parts(key.split())}
        claims: dict[str, list[str]] = {}
        for part, value in sorted(parts):
            claims.setdefault(part, []).append(value)
        self._values = {part: "\n".join(own) for part, own in claims.items() if shared or not own[1:]} | whole

    def shorten(self, values: Iterable[str], noun: str) -> None:
        """Know these values also without a noun that they end in."""
        for value in values:
            *rest, last = plain_words(value) or [""]
            if last == noun and not all(map(is_everyday, rest)):
                self._values.setdefault(" ".join(rest), value)

    @staticmethod
    def _parts(words: Sequence[str]) -> Iterator[str]:
        for size in range(1, len(words)):
            for part in (words[:size], words[-size:]):
                if not (is_filler(part[0]) or is_filler(part[-1])) and (size > 1 or not is_everyday(part[0])):
                    yield " ".join(part)

    def at(self, words: Words, start: int) -> Found | None:
        """The longest that begins at a place."""
        tokens = list(re.finditer(r"[^\W_]+(?: ?'s)?", words.text[start : start + 80].partition("\0")[0]))[:6]
        phrases = [
            (" ".join(plain_words(words.text[start : start + token.end()].replace(" '", "'"))), token)
            for token in tokens
        ]
        for at, (phrase, token) in reversed(list(enumerate(phrases))):
            if phrase in self._values:
                # A part, as "London" is, may go on to a whole that is said a little differently.
                whole = self._longer(phrases[at + 1 :], start) if "\n" in self._values[phrase] else None
                return whole or Found(start, start + token.end(), self._values[phrase])
        for phrase, token in reversed(phrases[:3]):
            may_be_slip = len(phrase) > 14 or not all(map(is_word, phrase.split()))
            if len(phrase) > 4 and may_be_slip and not is_filler(token[0]):
                close = process.extractOne(phrase, self._values.keys(), scorer=fuzz.ratio, score_cutoff=82)
                if close and close[0].count(" ") <= phrase.count(" ") + 1 and close[0][0] == phrase[0]:
                    return Found(start, start + token.end(), self._values[close[0]])
        return None

    def _longer(self, phrases: Sequence[tuple[str, re.Match[str]]], start: int) -> Found | None:
        for phrase, token in reversed(phrases):
            if close := process.extractOne(phrase, self._values.keys(), scorer=fuzz.ratio, score_cutoff=93):
                return Found(start, start + token.end(), self._values[close[0]])
        return None


class Journeys:
    """Both ends of a journey have the same values, so only the words before one tell which it is."""

    def __init__(self, domain: Domain) -> None:
        self._domain, self._ends = domain, journey(domain)
        self.is_route = self._ends is not None
        # Where a row holds the way back too, "return" is about those columns and turns nothing round.
        self._is_one_way = not any(re.search("return|inbound", name) for name in domain.ontology.slots)

    @cached_property
    def _names(self) -> Names:
        return Names(
            (value for slot in self._ends or () for value in self._domain.values(slot)[:_MOST_NAMES]),
            shared=True,
        )

    def read(self, words: Words, scene: Scene, context: Context, wishes: Sequence[Item]) -> Acts:
        if self._ends is None:
            return ()
        origin, destination = self._ends
        held = {slot: tuple(i.value or "" for i in wishes if i.slot == slot) for slot in self._ends}
        purposes = [
            Purpose(slot, "stop", ("stop", end), held[slot])
            for slot, end in ((origin, "origin"), (destination, "destination"))
        ]
        stops = [Candidate(s.start, s.end, "stop", {"stop": s.value.split("\n")}) for s in self._stops(words)]
        items: dict[str, str] = {}
        for stop, slot in assign(words, stops, purposes, scene, asked_slot(context.prompt)):
            words.take_with(stop.start, stop.end, _STOP_LEAD)
            if slot != REFUSED:
                named, meant = items.get(slot) or "\n".join(held[slot]), stop.values["stop"]
                items[slot] = named if named in meant else "\n".join(meant)  # "London" again
        for stop in stops:  # the table's understander would take any that is left for a wish
            words.strike(stop.start, stop.end)
        if items:
            words.take(
                r"\b(?:station|back|home|instead of|flying|travel(?:l?ing)?|journey|trip)\b(?! times?\b)"
            )
        elif self._is_one_way and words.take(
            r"\b(?:(?:the |a )?return(?: \w+)?|(?:coming|going|way|get|come|trains?|one) back)\b"
        ):
            other = {origin: destination, destination: origin}
            items = {
                other[item.slot]: item.value or "" for item in wishes if item.slot in other and item.op == "="
            }
            items |= {
                item.slot: DONTCARE
                for item in wishes
                if self._domain.ontology.slots[item.slot].kind == "time"
            }
        return remark(
            "inform", *(Item(slot, each) for slot, value in items.items() for each in value.split("\n"))
        )

    def _stops(self, words: Words) -> Iterator[Found]:
        end, last = 0, None
        for word in words.each(r"\b[^\W\d]"):
            if word.start() >= end and (found := self._names.at(words, word.start())):
                if (
                    last and {*found.value.split("\n")} & {*last.split("\n")} and word.start() - end < 3
                ):  # "London King Cross" is one stop
                    words.strike(found.start, found.end)
                else:
                    yield found
                end, last = found.end, found.value


class Nearness:
    """`landmarks` are all the tasks whose rows have a position, since one may be near another's."""

    def __init__(self, domain: Domain, landmarks: Mapping[str, Domain]) -> None:
        self._domain, self._landmarks = domain, landmarks
        self._place, self._address = next(iter(domain.ontology.of_kind("place")), None), address_slot(domain)
        self._postcode = postcode_slot(domain)

    @cached_property
    def _names(self) -> Names:
        """ "The Gonville" is the Gonville Hotel, sooner than Gonville and Caius College."""
        names = {key: task.values(NAME)[:_MOST_NAMES] for key, task in self._landmarks.items()}
        found = Names(name for own in names.values() for name in own)
        for key, own in names.items():
            found.shorten(own, noun_of(key, self._landmarks[key]))
        return found

    def read(self, words: Words, follows: bool) -> Acts:
        """`follows`: whether this search comes after another, so that "nearby" is near that one's venue."""
        cued = self._place and words.find(r"near|close|next to|around|walking|\bfar\b")
        return (
            *self._on_street(words),
            *self._in_postcode(words),
            *(self._near(words, self._place or "", follows) if cued else ()),
        )

    def _near(self, words: Words, slot: str, follows: bool) -> Acts:
        if words.take(r"\bhow far(?: away)?(?: is (?:it|that))?(?: from (?:me|here|us))?\W*$"):
            return (Act("request", (Item(slot),)),)
        here = words.take(
            rf"\b(?!around here){NEAR} (?:me|us|here|my (?:location|position)|where (?:i am|we are))\b"
        )
        origin = HERE if here else self._landmark(words) or self._antecedent(words)
        nearest = words.find(r"\b(?:the )?((?:nearest|closest)(?: \w+)?)\b(?!(?: \w+)? to (?:the )?\w)")
        labels = (own.label or name for name, own in self._domain.ontology.slots.items())
        if origin or (
            nearest and nearest[1].lower() not in labels and not words.find("(?:nearest|closest) to")
        ):
            origin = origin or HERE
            words.take(r"\b(?:the )?(?:nearest|closest)\b")
        elif (follows or "area" not in self._domain.ontology.slots) and not words.mentions(
            r"^\W*(?:what(?:'s| is)|is it)\b"
        ):
            origin = (
                THERE
                if words.take(rf"\b(?:nearby|close by|{NEAR} (?:it|there))\b(?! (?:the|to)\b)")
                else None
            )
        return (Act("prefer", (Item(slot, origin),)),) if origin else ()

    def _landmark(self, words: Words) -> str | None:
        """A row by its name, or as `@hotel` the one that another task has offered."""
        for cue in words.each(
            rf"\b(?:(?:nearest|closest)(?: \w+){{1,2}} (to)|{NEAR}) (?=(the |my |our |that )?)"
        ):
            start = cue.end() + len(cue[2] or "")
            options = [self._names.at(words, cue.end()), self._names.at(words, start)]
            for task, domain in self._landmarks.items() if cue[2] and len(self._landmarks) > 1 else ():
                noun = words.after(start, re.escape(noun_of(task, domain)))
                options.insert(0, Found(start, noun.end(), f"@{task}") if noun else None)
            found = max(filter(None, options), key=lambda each: each.end, default=None)
            if found and not self._is_value(words, start, found.end):
                words.strike(cue.start(1) if cue[1] else cue.start(), found.end)
                return found.value
        return None

    def _antecedent(self, words: Words) -> str | None:
        """As Uptown is in "Uptown is shut, what is near it?"."""
        cue = words.find(rf"\b(?:(?:(?:the )?next )?{NEAR} (?:it|there|that|here)|nearby|close by)\b")
        at = cue and words.find(r"\b(?:i|we)(?:'m|'re| am| are)(?: staying)? at (?=(the )?)")
        base = self._names.at(words, at.end() + len(at[1] or "")) if at else None
        if cue and at and base and not self._is_value(words, base.start, base.end):
            words.strike(at.start(), base.end)
            words.strike(*cue.span())
            return base.value
        starts = (word.start() for word in words.each(r"\b\w") if cue and word.start() < cue.start())
        found = next(filter(None, (self._names.at(words, start) for start in starts)), None)
        if not (cue and found and cue[0].endswith(("it", "there", "that"))) or self._is_value(
            words, found.start, found.end
        ):
            return None
        said = words.said[found.start : found.end]
        if plain_words(said) != plain_words(found.value):  # a part of a name may be any word
            return None
        words.strike(found.start, cue.end())
        return found.value

    def _is_value(self, words: Words, start: int, end: int) -> bool:
        """ "Near the castle" is for a column that says so, and not for the Castle Inn."""
        slots = (slot for slot in self._domain.ontology.goal_slots if slot != NAME)
        return any(self._domain.position(slot, words.said[start:end]) is not None for slot in slots)

    @cached_property
    def _shapes(self) -> set[str]:
        """Of the table's postcodes, whole and by their first part."""
        codes = map(plain_words, self._domain.values(self._postcode or "")[:_MOST_NAMES])
        return {_shape(" ".join(part)) for code in codes for part in (code, code[:1])}

    def _in_postcode(self, words: Words) -> Acts:
        """Known by its shape, so that one which no row has is still a wish, and is said to be unmet."""
        if not self._postcode or words.mentions(r"^\W*is (?:it|that)\b"):
            return ()
        lead = rf"(?:in|near|around|within)(?: the)?(?: {POSTCODE})?|{POSTCODE}(?: is| of|:)?"
        for match in words.each(r"\b([a-z]{0,2}\d\w{0,5})\b( \d[a-z]\w\b)?"):
            code = next((each for each in (match[0], match[1]) if _shape(each) in self._shapes), None)
            known = code and len(code) > 4 and code in self._domain.values(self._postcode)
            if code and (known or words.before(match.start(), lead)):
                if not words.before(match.start(), rf"(?:not|outside|except)(?: (?:{lead}))?"):
                    words.take_with(match.start(), match.start() + len(code), lead)
                    words.take(rf"\b{POSTCODE}\b")
                    return (Act("prefer", (Item(self._postcode, code),)),)
        return ()

    def _bare_streets(self, words: Words) -> Iterator[re.Match[str]]:
        """ "On Halsted"."""
        for match in words.each(r"\b(?:on|along) ([^\W\d]{4,})\b"):
            if not (is_everyday(match[1].lower()) or is_filler(match[1])):
                yield match

    def _on_street(self, words: Words) -> Acts:
        match = self._address and words.find(
            rf"\b(?:on|in|along|at) ((?:(?!on |in |at |the )[\w']+\.? ){{1,3}}(?:{_ROAD}))\b"
        )
        match = match or (self._address and next(self._bare_streets(words), None))
        if (
            not (self._address and match)
            or self._is_value(words, *match.span(1))
            or words.mentions(r"^\W*is (?:it|that)\b")
        ):
            return ()
        if not any(is_on(address, match[1]) for address in self._domain.values(self._address)[:_MOST_NAMES]):
            return ()
        words.strike(*match.span())
        return (Act("prefer", (Item(self._address, match[1]),)),)
