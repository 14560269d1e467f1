"""English text, or a recogniser's N-best list, to an N-best list of acts.

text ─english→ words ─mentions, by the lexicon→ mentions ─rules, by the context→ claims ─claims→ acts
"""

from collections.abc import Callable, Sequence

from dialog_manager.acts import MAX_TEXT_LENGTH, Acts, Hypothesis, NBest
from dialog_manager.domain.domain import Domain
from dialog_manager.errors import LimitError
from dialog_manager.language.understander import Context
from dialog_manager.language.understanding.claims import Choice, acts_of, combinations
from dialog_manager.language.understanding.clauses import passages
from dialog_manager.language.understanding.ellipsis import Ellipsis
from dialog_manager.language.understanding.expectation import Expectation
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.likeness import Likeness
from dialog_manager.language.understanding.mentions import Matcher
from dialog_manager.language.understanding.quantities import Quantities
from dialog_manager.language.understanding.reading import Reading
from dialog_manager.language.understanding.rules import (
    answers,
    comparisons,
    constraints,
    dontcares,
    leftovers,
    numbers,
    particles,
    questions,
    references,
    senses,
    unknowns,
)


class Understanding:
    """Holds nothing of any dialogue, so one serves many threads."""

    def __init__(self, domain: Domain) -> None:
        self._lexicon = Lexicon(domain)
        self._likeness = Likeness(self._lexicon)
        self._matcher = Matcher(self._lexicon, self._likeness)
        self._domain, self._scales = domain, Quantities(domain)

    def text(self, text: str, system: Acts = ()) -> NBest:
        """The readings of what the user said after the system's act `system`."""
        return self.asr([(text, 1.0)], system)

    def asr(self, hypotheses: Sequence[tuple[str, float]], system: Acts = ()) -> NBest:
        """The same for texts with probabilities. Texts that mean the same add up."""
        return self._readings(hypotheses, Expectation.of(system), lambda text, acts: acts)

    def understand(self, texts: Sequence[tuple[str, float]], context: Context) -> NBest:
        """The same in a dialogue, where a short answer leans on what was said before it."""
        return self._readings(texts, Expectation.of(context.prompt), Ellipsis(self._domain, context).filled)

    def _readings(
        self, texts: Sequence[tuple[str, float]], context: Expectation, filled: Callable[[str, Acts], Acts]
    ) -> NBest:
        scores: dict[Acts, float] = {}
        for text, probability in texts:
            if len(text) > MAX_TEXT_LENGTH:
                raise LimitError(f"a text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}")
            for claims, score in combinations(self._read(text, context)):
                acts = filled(text, acts_of(claims, context))
                scores[acts] = scores.get(acts, 0.0) + probability * score
        best = sorted(scores.items(), key=lambda entry: -entry[1])
        return tuple(Hypothesis(acts, min(1.0, round(score, 12))) for acts, score in best)

    def _read(self, text: str, context: Expectation) -> list[Choice]:
        parts = passages(self._matcher.mentions(text))
        readings = [Reading(self._lexicon, self._scales, mentions, context) for mentions in parts]
        for reading in readings:
            self._apply_rules(reading)
        if len(readings) == 1 or not any(reading.choices() for reading in readings):
            leftovers.read_leftovers(readings[-1])
        return [choice for reading in readings for choice in reading.choices()]

    def _apply_rules(self, reading: Reading) -> None:
        senses.settle_terms(reading)
        particles.settle_particles(reading)
        reading.sentence.mark_modes()
        reading.sentence.mark_negation(self._lexicon.type_slot)
        # Each rule takes up the mentions that it accounts for, and the later ones read what is left.
        dontcares.read_dontcares(reading)
        comparisons.read_comparisons(reading)
        references.read_references(reading)
        numbers.read_numbers(reading)
        constraints.read_values(reading)
        constraints.read_absences(reading)
        unknowns.read_unknown_values(reading, self._likeness)
        questions.read_questions(reading)
        references.read_plurals(reading)
        answers.read_plain_acts(reading)
