"""English text, or a recogniser's N-best list, to an N-best list of acts.

text ─english→ words ─mentions, by the lexicon→ mentions ─rules, by the context→ claims ─claims→ acts
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

from dialog_manager.acts import MAX_TEXT_LENGTH, Acts, Hypothesis, NBest
from dialog_manager.domain.domain import Domain
from dialog_manager.errors import LimitError
from dialog_manager.language.english import PUNCTUATION
from dialog_manager.language.understander import Context
from dialog_manager.language.understanding.candidates import Utterance
from dialog_manager.language.understanding.claims import Claims, acts_of, combinations
from dialog_manager.language.understanding.clauses import passages
from dialog_manager.language.understanding.ellipsis import Ellipsis
from dialog_manager.language.understanding.encoder import Encoder, find_encoder
from dialog_manager.language.understanding.expectation import Expectation
from dialog_manager.language.understanding.features import Case
from dialog_manager.language.understanding.judge import Judge, is_courtesy
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.likeness import Likeness
from dialog_manager.language.understanding.mentions import Matcher, Mention
from dialog_manager.language.understanding.network import shipped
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


def _has_words(mentions: Sequence[Mention]) -> bool:
    return any(mention.kind not in PUNCTUATION for mention in mentions)


class Understanding:
    """Holds nothing of any dialogue, so one serves many threads."""

    def __init__(self, domain: Domain, encoder: Callable[[], Encoder | None] = find_encoder) -> None:
        self._lexicon = Lexicon(domain)
        self._likeness = Likeness(self._lexicon)
        self._matcher = Matcher(self._lexicon, self._likeness)
        self._domain, self._scales = domain, Quantities(domain)
        self.judge = Judge(self._lexicon, encoder())
        # Callers say much the same things, and the same again in each hypothesis of an N-best list.
        self._read = lru_cache(2048)(self._read_anew)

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
            for claims, score in self._read(text, context, probability < 1):
                acts = filled(text, acts_of(claims, context))
                scores[acts] = scores.get(acts, 0.0) + probability * score
        best = sorted(scores.items(), key=lambda entry: -entry[1])
        return tuple(Hypothesis(acts, min(1.0, round(score, 12))) for acts, score in best)

    def _read_anew(self, text: str, context: Expectation, spoken: bool) -> list[tuple[Claims, float]]:
        cases = self.cases(text, context, spoken)
        judged = [self.judge.choices(case, shipped()) for case in cases]
        readings = []
        for claims, score in combinations(choice for choices, _ in judged for choice in choices):
            if claims and is_courtesy(claims):  # "OK, and is it open late?"
                claims += tuple(choice[0][0] for choice in cases[-1].reading.guesses)
            if claims or not cases:
                readings.append((claims, score))
            else:
                readings += [(gist, score * share) for gist, share in combinations([judged[-1][1]])]
        return readings

    def cases(self, text: str, context: Expectation, spoken: bool = False) -> list[Case]:
        """What the model is to judge: a case for each passage of the text."""
        parts = [part for part in passages(self._matcher.mentions(text)) if _has_words(part)]
        utterances = [Utterance(mentions) for mentions in parts]
        readings = [Reading(self._lexicon, self._scales, mentions, context) for mentions in parts]
        for reading in readings:
            self._apply_rules(reading)
        if len(readings) == 1:
            leftovers.read_leftovers(readings[0])
        return [self.judge.case(*pair, spoken) for pair in zip(utterances, readings)]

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
