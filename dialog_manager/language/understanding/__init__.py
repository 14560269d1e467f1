"""English text, or a recogniser's N-best list, to an N-best list of acts.

text ─english→ words ─mentions, by the lexicon→ mentions ─rules→ proposals
  ─gathering→ candidates ─network, verdicts→ claims ─claims→ acts
"""

from collections.abc import Callable, Sequence
from functools import lru_cache

from dialog_manager.acts import MAX_TEXT_LENGTH, Acts, NBest, parse_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.errors import LimitError
from dialog_manager.language.english import PUNCTUATION, key_of
from dialog_manager.language.understander import Context
from dialog_manager.language.understanding.adaptation import Adaptation
from dialog_manager.language.understanding.candidates import Utterance
from dialog_manager.language.understanding.claims import acts_of, combinations, summed
from dialog_manager.language.understanding.clauses import passages
from dialog_manager.language.understanding.ellipsis import Ellipsis
from dialog_manager.language.understanding.encoder import Encoder, find_encoder
from dialog_manager.language.understanding.expectation import Expectation
from dialog_manager.language.understanding.features import Case, features
from dialog_manager.language.understanding.gathering import Gatherer
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.likeness import Likeness
from dialog_manager.language.understanding.mentions import Matcher, Mention
from dialog_manager.language.understanding.network import Outputs, shipped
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
from dialog_manager.language.understanding.verdicts import choices, is_courtesy


def _has_words(mentions: Sequence[Mention]) -> bool:
    return any(mention.kind not in PUNCTUATION for mention in mentions)


class Understanding:
    """Holds nothing of any dialogue, so one serves many threads."""

    def __init__(
        self,
        domain: Domain,
        encoder: Callable[[], Encoder | None] = find_encoder,
        adaptation: Adaptation | None = None,
    ) -> None:
        """`adaptation` stands in for the one that `domain learn` left in the domain's folder."""
        self._adaptation = adaptation or Adaptation.read(domain.folder)
        self._lexicon = Lexicon(domain)
        for phrase in self._adaptation.phrases:
            self._lexicon.teach(phrase.words, phrase.slot, phrase.value)
        self._likeness = Likeness(self._lexicon)
        self._matcher = Matcher(self._lexicon, self._likeness)
        self._domain, self._scales = domain, Quantities(domain)
        self.gatherer = Gatherer(self._lexicon, encoder())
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
        readings = []
        for text, probability in texts:
            if len(text) > MAX_TEXT_LENGTH:
                raise LimitError(f"a text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}")
            read = self._read(text, context, probability < 1)
            readings += [(filled(text, acts), probability * score) for acts, score in read]
        return summed(readings)

    def _read_anew(self, text: str, context: Expectation, spoken: bool) -> list[tuple[Acts, float]]:
        if self._adaptation.sentences and (taught := self._adaptation.sentences.get(key_of(text))):
            return [(parse_acts(taught), 1.0)]
        cases = self.cases(text, context, spoken)
        judged = [choices(case, self.outputs(case)) for case in cases]
        readings = []
        for claims, score in combinations(choice for parts, _ in judged for choice in parts):
            if claims and is_courtesy(claims):  # "OK, and is it open late?"
                claims += tuple(choice[0][0] for choice in cases[-1].reading.guesses)
            if claims or not cases:
                readings.append((claims, score))
            else:
                readings += [(gist, score * share) for gist, share in combinations([judged[-1][1]])]
        return [(acts_of(claims, context), score) for claims, score in readings]

    def outputs(self, case: Case) -> Outputs:
        model = shipped()
        inputs = features(case, self.gatherer.nearness).inputs(model.vocabulary)
        return self._adaptation.corrected(case, model.judge(inputs))

    def cases(self, text: str, context: Expectation, spoken: bool = False) -> list[Case]:
        """What the model is to judge: a case for each passage of the text."""
        parts = [part for part in passages(self._matcher.mentions(text)) if _has_words(part)]
        utterances = [Utterance(mentions) for mentions in parts]
        readings = [Reading(self._lexicon, self._scales, mentions, context) for mentions in parts]
        for reading in readings:
            self._apply_rules(reading)
        if len(readings) == 1:
            leftovers.read_leftovers(readings[0])
        return [self.gatherer.case(*pair, spoken) for pair in zip(utterances, readings)]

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
