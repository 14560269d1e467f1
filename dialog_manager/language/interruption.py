"""A reply that the caller cut short: which of its acts they heard, and what is left to say."""

from collections.abc import Callable, Iterator, Mapping
from itertools import accumulate, takewhile

from dialog_manager.acts import GREETING, NAME, NONE, Act, Acts, Item
from dialog_manager.language.slots import SlotProfile
from dialog_manager.language.speakable import speakable, spoken_words
from dialog_manager.language.turn_taking import common_length, sentences
from dialog_manager.moves import prompt_in

_QUESTIONS = ("request", "confirm", "select", "confreq", "reqmore")


class Interruption:
    def __init__(self, said: Acts, text: str, spoken: str, profiles: Mapping[str, SlotProfile]) -> None:
        """`spoken` is the beginning of the reply's text or of its speech, or of what was left of it."""
        self._said, self._profiles, self._sentences = said, profiles, sentences(text)
        heard = spoken_words(spoken)
        forms: list[Callable[[str], list[str]]] = [
            spoken_words,
            lambda part: spoken_words(speakable(part, said, profiles)),
        ]
        best = -1
        for form in forms:
            parts = [form(sentence) for sentence in self._sentences]
            words, bounds = [word for part in parts for word in part], [0, *accumulate(map(len, parts))]
            for start in bounds[:-1]:
                if (shared := common_length(heard, words[start:])) > best:
                    best, self._form, self._words, self._bounds = shared, form, words, bounds
                    self._reached = start + max(shared, len(heard) - 1)  # the last word may be broken off

    @property
    def rest(self) -> str:
        """From the start of the sentence that was cut."""
        return " ".join(each for each, end in zip(self._sentences, self._bounds[1:]) if end > self._reached)

    @property
    def delivered(self) -> Acts | None:
        """The acts as far as they were heard. None if nothing that the caller could answer was lost."""
        if not self.rest or not prompt_in(self._said):
            return None
        own = tuple(takewhile(lambda act: act.type != "standing", self._said))
        if (kept := tuple(part for act in own for part in self._heard_of(act))) == own:
            return None
        # The question before this reply has been answered, so a "yes" must not fall back on it.
        return kept if prompt_in(kept) else (*GREETING, *kept)

    def _heard_of(self, act: Act) -> Iterator[Act]:
        if act.type in _QUESTIONS:
            start, end = self._question
            stated = [self._end_of(item, start) or end for item in act.items if item.value is not None]
            if self._reached >= max(stated, default=(start + end + 1) // 2):
                yield act
        elif act.type == "inform" and Item(NAME, NONE) in act.items:
            if self._reached >= self._bounds[1]:
                yield act
        elif act.type in ("inform", "options") and act.items:
            ends = {item: self._end_of(item, 0) for item in act.items}
            # A venue that the text calls "it" was named before. Another fact that is not found needs it all.
            items = tuple(
                item for item, end in ends.items() if (self._reached >= end if end else item.slot == NAME)
            )
            if items and all(item in items for item in act.items[:1] if item.slot == NAME):
                yield Act(act.type, items)
        else:
            yield act

    @property
    def _question(self) -> tuple[int, int]:
        """Where the last question begins and ends, in words."""
        asking = [at for at, sentence in enumerate(self._sentences) if sentence.endswith("?")]
        at = asking[-1] if asking else len(self._sentences) - 1
        return self._bounds[at], self._bounds[at + 1]

    def _end_of(self, item: Item, start: int) -> int | None:
        """Where the reply has said an item, by preference from `start` on."""
        profile = self._profiles.get(item.slot)
        wanted = self._form(profile.subject if profile and profile.is_yes_no else item.value or "")
        places = (*range(start, len(self._words)), *range(start)) if wanted else ()
        return next((at + len(wanted) for at in places if self._words[at : at + len(wanted)] == wanted), None)
