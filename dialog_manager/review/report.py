"""Many calls in one document, read one call at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from dialog_manager.acts import format_acts
from dialog_manager.language.understanding.encoder import Vectors, find_encoder
from dialog_manager.logs.dialogue import Dialogue
from dialog_manager.review.findings import EXAMPLES, Example, Finding, Group, Groups, findings, words_of
from dialog_manager.review.masking import Mask, Masking
from dialog_manager.review.outcome import Course, Outcome
from dialog_manager.review.proposals import Proposals, lessons

LONGEST = 20
"""Calls of more turns are counted with those of this many."""
POOR = 0.5
"""A call that is rated below this is lost, whatever its outcome."""


class Report:
    def __init__(self, masking: Masking | None) -> None:
        self._masking = masking
        self._groups = Groups()
        self.proposals = Proposals()
        self._outcomes: Counter[Outcome] = Counter()
        self._lengths: Counter[int] = Counter()
        self._sums: Counter[str] = Counter()
        self._stars = 0.0
        self._examples: dict[Outcome, list[Example]] = {outcome: [] for outcome in Outcome}

    def add(self, call: Dialogue) -> dict[str, Any]:
        """Gives the call's own line. One whose replies are not in the log has no outcome."""
        call, course = replace(call, records=()), Course()
        answered = [turn for turn in call.turns if turn.reply is not None]
        for turn in answered:
            course.add(turn.heard or (), turn.said or turn.reply or ())
        outcome = course.outcome if answered else None
        if outcome is None:
            self._sums["unanswered"] += 1
        else:
            self._count(call, course, outcome)
        return {
            "session": self._masking.session(call.id) if self._masking else call.id,
            "place": _utf8(call.place),
            "outcome": outcome,
            "turns": len(call.turns),
            "corrections": course.corrections,
            "rating": call.rating,
        }

    def _count(self, call: Dialogue, course: Course, outcome: Outcome) -> None:
        lost = outcome.is_lost or (call.rating is not None and call.rating < POOR)
        self._outcomes[outcome] += 1
        self._lengths[min(len(call.turns), LONGEST)] += 1
        self._sums.update(
            turns=len(call.turns), corrections=course.corrections, lost=lost, rated=call.rating is not None
        )
        self._stars += call.rating or 0.0
        if len(self._examples[outcome]) < EXAMPLES:
            self._examples[outcome].append(Example(call, 0, outcome))
        found = list(findings(call))
        learnt = list(lessons(call, found))
        # Masking is slow, and a fruitless search holds only the table's own values.
        if self._masking and (learnt or any(each.kind != "no_match" for each in found)):
            mask = Mask(self._masking, call)
            found = [
                Finding(kind, mask.words(what, turn) if kind == "not_understood" else mask.text(what), turn)
                for kind, what, turn in found
            ]
            learnt = [each for each in learnt if mask.words(each.words, each.turn) == each.words]
        self.proposals.add(learnt)
        self._groups.add(call, outcome, found, lost)

    def document(self, top: int) -> dict[str, Any]:
        calls, sums = self._outcomes.total(), self._sums
        return {
            "dialogues": calls,
            "turns": sums["turns"],
            "outcomes": {outcome.value: self._outcomes[outcome] for outcome in Outcome},
            "lost": sums["lost"],
            "corrections": sums["corrections"],
            "ratings": {
                "count": sums["rated"],
                "mean": self._stars / sums["rated"] if sums["rated"] else None,
            },
            "lengths": [self._lengths[turns] for turns in range(1, LONGEST + 1)],
            "unanswered": sums["unanswered"],
            "masked": self._masking is not None,
            "mend": [self._line(group) for group in self._groups.ranked(_embed)[:top]],
            "proposals": [each._asdict() for each in self.proposals.ranked()[:top]],
            "examples": {key.value: list(map(self._shown, each)) for key, each in self._examples.items()},
        }

    def _line(self, group: Group) -> dict[str, Any]:
        return {
            "kind": group.kind,
            "what": group.what,
            "lost": group.lost,
            "calls": group.calls,
            "wordings": [wording for wording, _ in group.wordings.most_common()],
            "examples": list(map(self._shown, group.examples)),
        }

    def _shown(self, example: Example) -> dict[str, Any]:
        call = self._masking(example.call) if self._masking else example.call
        turns = [
            {
                "caller": words_of(turn),
                "system": turn.reply_text or format_acts(turn.reply or ()),
                "at_fault": turn.number == example.turn,
            }
            for turn in call.turns
        ]
        return {"session": call.id, "place": _utf8(call.place), "outcome": example.outcome, "turns": turns}


def _embed(phrases: Sequence[str]) -> Vectors | None:
    encoder = find_encoder()
    return encoder.phrases(phrases) if encoder else None


def _utf8(place: str) -> str:
    """A file's name may be in any encoding."""
    return place.encode(errors="replace").decode()
