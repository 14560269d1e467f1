"""What a word that the lexicon lacks may stand for."""

import re
from collections import Counter

from dialog_manager.acts import NAME
from dialog_manager.language.english import NATIONALITIES, is_word, key_of, stem
from dialog_manager.language.understanding.lexicon import FEW_VALUES, Lexicon, Sense

_LIKE_A_NATIONALITY = re.compile(r".{2,}(an|ese|ish|ch|ic|i)")
_LONGEST_STEMMED = 16
# Proper names have no other forms: "parking" is not about the park.
_KINDS_OF_COMMON_WORDS = ("text", "type", "attribute", "level")


class Likeness:
    def __init__(self, lexicon: Lexicon) -> None:
        kinds = {name: profile.kind for name, profile in lexicon.profiles.items()}
        values = [
            (slot, value)
            for slot in lexicon.domain.ontology.goal_slots
            if slot != NAME and lexicon.profiles[slot].slot.kind == "text"
            for value in lexicon.domain.values(slot)[:FEW_VALUES]
        ]
        common = [(slot, value) for slot, value in values if kinds[slot] in _KINDS_OF_COMMON_WORDS]
        self._lexicon, self._common_slots = lexicon, {slot for slot, _ in common}
        keys = [key for key, senses in lexicon.senses.items() if senses[0].role == "slot"]
        keys += [key_of(value) for _, value in common]
        self._by_stem = {
            stem(key): lexicon.senses[key]
            for key in keys
            if key in lexicon.senses and len(key) < _LONGEST_STEMMED and len(stem(key)) > 3
        }
        self._by_single_letters = {
            _undoubled(key): lexicon.senses[key] for key in keys if key in lexicon.senses
        }
        self._of_nations = next(
            (slot for slot, _ in values if kinds[slot] in ("food", "cuisine", "origin")), None
        )
        endings = Counter((value[-2:].lower(), slot) for slot, value in values)
        self._by_ending = {
            ending: slot
            for (ending, slot), count in reversed(endings.most_common())
            if count > 1 or kinds[slot] in ("food", "cuisine")
        }

    def as_other_form(self, word: str) -> tuple[Sense, ...]:
        """ "Cooking" for "cookery", and "adres" for "address"."""
        if (senses := self._by_single_letters.get(_undoubled(word))) and not is_word(word):
            return senses
        noun = self._lexicon.senses.get(stem(word), ()) if word.endswith("y") else ()  # "sunny"
        described = tuple(sense for sense in noun if sense.slot in self._common_slots and sense.values)
        return self._by_stem.get(stem(word)) or self._by_stem.get(word, described)

    def slot_of_words_like(self, word: str) -> str | None:
        """The slot that has most values with this word's ending, as "Martian" has that of "Italian"."""
        of_a_nation = self._of_nations if word in NATIONALITIES else None
        return (
            self._by_ending.get(word[-2:], of_a_nation)
            if _LIKE_A_NATIONALITY.fullmatch(word)
            else of_a_nation
        )


def _undoubled(word: str) -> str:
    return re.sub(r"([a-z])\1", r"\1", word)
