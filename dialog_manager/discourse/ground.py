"""The common ground: what both sides know so far, read by name from the memory and the transcript."""

from dialog_manager.acts import Acts, Item
from dialog_manager.discourse.memory import Memory, is_moot
from dialog_manager.discourse.transcript import Transcript
from dialog_manager.domain.encoding import Codec
from dialog_manager.domain.index import ANY, NOTHING
from dialog_manager.domain.search import Search
from dialog_manager.language.understander import Context


class Ground:
    def __init__(self, codec: Codec, memory: Memory, transcript: Transcript) -> None:
        self.domain, self.search, self.transcript = codec.domain, Search(codec), transcript
        self.codec, self._memory = codec, memory

    def _state(self, field: str) -> int:
        """By the field's column, since numpy finds a record's attributes in Python."""
        value: int = self._memory.state[field].item()
        return value

    @property
    def prompt(self) -> Acts:
        return self.transcript.prompt.prompt

    @property
    def venue(self) -> int | None:
        """The venue on offer when the user last spoke."""
        venue = self._state("venue")
        return None if venue == NOTHING else venue

    @property
    def by_name(self) -> bool:
        """Whether the user asked for the venue on offer by its name."""
        return bool(self._state("by_name"))

    @property
    def unheard(self) -> int:
        return self._state("unheard")

    @property
    def newest(self) -> set[str]:
        """The slots of the user's latest wishes."""
        wished = self._memory.notes["wished"].tolist()
        return {slot for slot, turn in zip(self.codec.slots, wished) if turn == max(1, *wished)}

    def constraints(self) -> list[Item]:
        """What the table is searched with: what the user probably wants, and what they have ruled out."""
        query = enumerate(self._memory.query.tolist())
        wanted = [item for slot, value in query if value != ANY for item in self.codec.items(slot, value)]
        return wanted + self.exclusions()

    def exclusions(self) -> list[Item]:
        """Those that bear on the search: "not Chinese" is set aside while the user wants a hotel."""
        codec, memory = self.codec, self._memory
        if not (count := self._state("exclusions")):
            return []
        excluded = memory.excluded[:count].tolist()
        return [
            codec.refusal(slot, value) for slot, value in excluded if not is_moot(codec.index, memory, slot)
        ]

    def context(self) -> Context:
        transcript = self.transcript
        return Context(
            prompt=self.prompt,
            said=transcript.prompt.acts,
            last=transcript.last.acts,
            listed=transcript.listed,
            heard=transcript.last_heard,
            venue=self.venue,
            by_name=self.by_name,
        )
