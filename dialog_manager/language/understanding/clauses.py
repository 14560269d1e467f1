"""How far a cue reaches: which mentions are wished for, asked about or negated."""

from collections.abc import Collection, Iterator, Sequence

from dialog_manager.acts import NAME
from dialog_manager.language.understanding.mentions import Mention

STOPS = frozenset(".?")
_MODES = frozenset({"wish", "about", "ask", "check", "suppose"})
_ENDS_NEGATION = (
    STOPS | _MODES | {",", "but", "correction", "change", "dontcare", "no_objection", "otherwise"}
)
_AUXILIARIES = frozenset({"is", "are", "does", "do", "has"})
_NEGATION_REACH = 10
_LONGEST_PASSAGE = 50  # mentions; the model is trained on no longer ones


def passages(mentions: Sequence[Mention]) -> Iterator[Sequence[Mention]]:
    """A long text in parts, cut at punctuation where there is any. A rule may look over the whole of one."""
    start = 0
    while len(mentions) - start > _LONGEST_PASSAGE:
        ends = range(start + _LONGEST_PASSAGE, start + _LONGEST_PASSAGE // 2, -1)
        end = next((at for marks in (STOPS, ",") for at in ends if mentions[at - 1].kind in marks), ends[0])
        yield mentions[start:end]
        start = end
    yield mentions[start:]


class Sentence:
    def __init__(self, mentions: Sequence[Mention]) -> None:
        self.mentions = mentions

    def walk(self, at: int, step: int, over: Collection[str] = ("word",), reach: int = 6) -> Iterator[int]:
        """The places after or before `at`, but for mentions of the kinds to pass over."""
        end = min(len(self.mentions), at + reach + 1) if step > 0 else max(-1, at - reach - 1)
        return (place for place in range(at + step, end, step) if self.mentions[place].kind not in over)

    def beside(self, at: int, step: int, over: Collection[str] = ("word",), reach: int = 6) -> Mention:
        """The nearest mention on one side. Past the edge of the text it is a full stop."""
        place = next(self.walk(at, step, over, reach), None)
        return Mention(".", (".",)) if place is None else self.mentions[place]

    def touching(self, at: int, step: int) -> Mention:
        place = at + step
        return self.mentions[place] if 0 <= place < len(self.mentions) else Mention(".", (".",))

    def neighbours(self, at: int) -> tuple[Mention, Mention]:
        return self.touching(at, -1), self.touching(at, 1)

    def clause(self, at: int, step: int) -> Iterator[Mention]:
        """The mentions on one side, up to the punctuation or "but" that ends the clause."""
        for place in self.walk(at, step, (), 12):
            if self.mentions[place].kind in (",", ".", "?", "but"):
                return
            yield self.mentions[place]

    def mark_modes(self) -> None:
        mode = "check" if self._is_queried_statement() else ""
        for at, mention in enumerate(self.mentions):
            if mention.kind in STOPS or (mode == "suppose" and mention.text in (",", "then")):
                mode = ""
            elif mention.kind == "check" and mode == "ask" and self._follows_question_word(at):
                pass  # "what area is it in"
            elif mention.kind == "wish" and mode == "suppose" and mention.words[0] not in ("i", "we"):
                pass
            elif mention.kind in _MODES:
                mode = mention.kind
            elif mention.kind in ("change", "otherwise", "reqalts", "dontcare"):
                mode = "wish"
            elif (
                mention.kind == "word"
                and mention.text in _AUXILIARIES
                and not mode
                and self._opens_question(at)
            ):
                mode = "check"
            mention.mode = mode

    def _is_queried_statement(self) -> bool:
        """ "They do wine?", "that one is cheap, correct?"."""
        said = [mention for mention in self.mentions if mention.text not in ("and", "so")]
        if len(said) < 3 or said[-1].kind != "?" or said[0].text not in ("it", "that", "they"):
            return False
        tag = said[next(at for at, mention in enumerate(said) if mention.kind in (",", ".", "?")) + 1 :]
        return all(mention.kind in ("word", "not", "check", "right", "affirm", "no", "?") for mention in tag)

    def _follows_question_word(self, at: int) -> bool:
        words = (mention.text for mention in self.clause(at, -1))
        return next((word for word in words if word in ("what", "which", "and")), "and") != "and"

    def _opens_question(self, at: int) -> bool:
        """ "Is the Golden Wok cheap", "does Sakura have a garden", "are children allowed"."""
        if self.touching(at, -1).text in ("it", "that") or self.touching(at, -1).is_value_of(NAME):
            # "It is cheap, right?"
            stated = self.beside(at, 1, ("word", "not"), 4).kind == "value"
            return stated and self.mentions[-1].kind in ("?", "right", "check")
        before, subject = self.touching(at, -1), self.beside(at, 1, reach=2)
        if before.kind not in (".", "?", ",", "and", "ack", "but", "thankyou", "hello"):
            return False
        if subject.kind not in ("value", "feature"):
            return subject.kind == "slot" and self.touching(at, 1).text == "the"
        # "... and is cheap" and "... and has a garden" go on with a wish.
        asks = self.mentions[-1].kind == "?" and before.kind not in ("and", "but")
        its_own = subject.kind == "feature" and self.touching(at, 1).text == "the"
        return asks or its_own or subject.slot == NAME or self.mentions[at].text == "are"

    def mark_negation(self, type_slot: str | None) -> None:
        """A negation takes the next value, and those listed with it."""
        for at, mention in enumerate(self.mentions):
            if mention.kind == "not":
                self._negate_from(at, type_slot)
            elif mention.kind == "not_after":
                self.beside(at, -1, ("word", "slot")).negated = True

    def _negate_from(self, at: int, type_slot: str | None) -> None:
        for place in self.walk(at, 1, reach=_NEGATION_REACH):
            target = self.mentions[place]
            is_its_verb = place == at + 1 and target.kind == "correction"  # "I can't wait more than a week"
            if (target.kind in _ENDS_NEGATION and not is_its_verb) or (
                target.kind == "other" and place > at + 3
            ):
                return
            if target.kind in ("value", "feature", "number", "other"):
                # "not a bar in the north" is about the north
                following = self.beside(place, 1, ("word", "with"), 4)
                if (
                    target.slot == type_slot
                    and following.kind in ("value", "feature")
                    and following.slot != type_slot
                ):
                    continue
                target.negated = True
                if target.kind != "other":
                    return self._negate_list(place)

    def _negate_list(self, at: int) -> None:
        slot, joint, listed = self.mentions[at].slot, "", []
        for place in self.walk(at, 1, reach=20):
            mention = self.mentions[place]
            if mention.kind in ("or", "and", ","):
                joint = mention.kind
            elif mention.kind in ("value", "feature", "number") and (
                joint == "or" or (joint and mention.slot == slot)
            ):
                if mention.kind == "feature" and joint != "or":
                    return
                listed.append(mention)
                if joint != ",":  # "not Thai, Indian" corrects; "not Thai, Indian or Greek" lists
                    for item in listed:
                        item.negated = True
                joint = ""
            elif mention.kind != "slot":
                return
