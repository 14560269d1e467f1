"""Fits understanding to a domain's own examples. The shipped model stays as it is, and needs no torch."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import log_softmax

from dialog_manager.acts import DONTCARE, NAME, Act, Item, format_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.language.anaphora import points_back
from dialog_manager.language.english import is_everyday, key_of
from dialog_manager.language.understanding import Understanding
from dialog_manager.language.understanding.adaptation import Adaptation, Phrase, signs
from dialog_manager.language.understanding.candidates import Role
from dialog_manager.language.understanding.encoder import Encoder, find_encoder
from dialog_manager.language.understanding.expectation import Expectation
from dialog_manager.language.understanding.features import Case
from dialog_manager.language.understanding.gathering import stated
from dialog_manager.language.understanding.lexicon import Lexicon
from dialog_manager.language.understanding.nearness import strange_phrases
from dialog_manager.language.utterances import Utterances
from dialog_manager.learning.understanding.examples import (
    GUESSED_KINDS,
    UNLABELLED,
    Example,
    is_read_rightly,
    labels,
    meaning,
    roles_for,
)

_RESTRAINT = 0.02
"""The cost of a weight's square. One example can then overturn a reading, and only where it applies."""
_LEAST_WEIGHT = 0.02
_ANCHORS = 12  # values of each slot
_LONGEST_PHRASE = 4  # words
_LEAST_LIKENESS = 0.3


class Fitted(NamedTuple):
    adaptation: Adaptation
    right_before: int
    """How many of the examples the shipped model read rightly."""
    still_wrong: list[Example]


def adapt(domain: Domain, examples: Sequence[Example]) -> Fitted:
    lexicon = Lexicon(domain)

    def misread(reader: Understanding) -> list[Example]:
        heard = (reader.text(each.text, each.system)[0].acts for each in examples)
        return [each for each, acts in zip(examples, heard) if not is_read_rightly(acts, each, lexicon)]

    shipped = Understanding(domain, adaptation=Adaptation())
    wrong = misread(shipped)
    learnt = Adaptation(phrases=list(dict.fromkeys(_phrases(shipped, examples, find_encoder()))))
    weights = _weights(Understanding(domain, adaptation=learnt), [*examples, *_anchors(domain)])
    learnt = learnt.model_copy(update={"weights": weights})
    left = misread(Understanding(domain, adaptation=learnt))
    # Words that were given two meanings, or that answer one question, must not always mean the same.
    meanings = defaultdict(set)
    for each in examples:
        meanings[key_of(each.text)].add(None if Expectation.of(each.system).asked else each.acts)
    whole = {
        key_of(each.text): format_acts(each.acts)
        for each in left
        if meanings[key_of(each.text)] == {each.acts}
    }
    left = [each for each in left if key_of(each.text) not in whole]
    return Fitted(learnt.model_copy(update={"sentences": whole}), len(examples) - len(wrong), left)


def _cases(reader: Understanding, examples: Sequence[Example]) -> Iterator[tuple[Example, Case]]:
    for example in examples:
        cases = reader.cases(example.text, Expectation.of(example.system))
        if len(cases) == 1:
            yield example, cases[0]


def _phrases(reader: Understanding, examples: Sequence[Example], encoder: Encoder | None) -> Iterator[Phrase]:
    """For each value or slot that look-up missed, the strange words that most likely stood for it."""
    cases = list(_cases(reader, examples))
    meant_with: dict[str, list[set[str]]] = defaultdict(list)
    for example, case in cases:
        topics = {topic for _, item in stated(example.acts) for topic in (item.slot, item.value or "")}
        for word in set(case.utterance.words):
            meant_with[word].append(topics)

    def is_free(span: range, taken: set[int], topic: str, words: Sequence[str]) -> bool:
        """Nothing else accounts for it, and a word of it comes only in examples about the topic."""
        loyal = (all(topic in topics for topics in meant_with[words[at]]) for at in span)
        return len(span) <= _LONGEST_PHRASE and taken.isdisjoint(span) and any(loyal)

    for example, case in cases:
        lexicon, words = case.reading.lexicon, case.utterance.words
        roles, _ = roles_for(case, meaning(example.acts, lexicon, case.reading.context.asked))
        found = [each for each, role in zip(case.candidates, roles) if role and each.words]
        spelt = [each for each in found if each.kind not in GUESSED_KINDS]
        taken = {at for each in spelt for at in each.words}
        for phrase in _unspelt(example, lexicon):
            if any(each.slot == phrase.slot and phrase.value in (None, each.text) for each in spelt):
                continue
            topic = phrase.value or phrase.slot
            spans = [span for span in strange_phrases(case.utterance) if is_free(span, taken, topic, words)]
            guessed = [each.words for each in found if (each.slot, each.text) == (phrase.slot, phrase.value)]
            spans = [span for span in spans if any(own <= set(span) for own in guessed)] or spans
            # The words may be known already, as another value of the slot.
            rivals = (each for each in case.candidates if (each.kind, each.slot) == ("value", phrase.slot))
            mistaken = [range(min(each.words), max(each.words) + 1) for each in rivals]
            mistaken = [span for span in mistaken if phrase.value and is_free(span, taken, topic, words)]
            spans = mistaken or spans
            texts = {" ".join(words[span.start : span.stop]): span for span in spans}
            if said := _likeliest(list(texts), phrase, encoder):
                taken.update(texts[said])
                yield phrase.model_copy(update={"words": said})


def _unspelt(example: Example, lexicon: Lexicon) -> Iterator[Phrase]:
    """What an example speaks of that other words could name, each under its own name."""
    for act, item in sorted(stated(example.acts), key=str):
        if (
            (profile := lexicon.profiles.get(item.slot)) is None
            or points_back(item)
            or item.value == DONTCARE
        ):
            continue
        if act == "request" or profile.is_yes_no:
            yield Phrase(words=profile.subject, slot=item.slot)
        elif (
            item.value
            and not profile.is_number
            and lexicon.domain.position(item.slot, item.value) is not None
        ):
            yield Phrase(words=item.value, slot=item.slot, value=item.value)


def _likeliest(texts: Sequence[str], meant: Phrase, encoder: Encoder | None) -> str | None:
    """Words that are unlike their meaning, as slang is, are learnt only where no others could be meant."""
    if encoder is None:
        rare = [text for text in texts if not all(map(is_everyday, text.split()))]
        return max(rare, key=len) if meant.value and rare else None
    scores = {text: float(encoder.phrase(text) @ encoder.phrase(meant.words)) for text in texts}
    is_lone = bool(meant.value) and all(text in max(texts, key=len) for text in texts)
    fitting = [
        text for text in texts if scores[text] >= _LEAST_LIKENESS or (is_lone and not is_everyday(text))
    ]
    return max(fitting, key=lambda text: scores[text] + 0.05 * text.count(" "), default=None)


def _anchors(domain: Domain) -> Iterator[Example]:
    """Each slot in the plainest words, which no lesson may spoil."""
    speaker = Utterances(domain)
    for name, slot in domain.ontology.slots.items():
        values = domain.values(name)[:_ANCHORS] if slot.is_goal and name != NAME else ()
        acts = [Act("request", (Item(name),)), *(Act("inform", (Item(name, value),)) for value in values)]
        for variant, act in enumerate(acts):
            yield Example("", (Act("reqmore"),), speaker.say((act,), variant), (act,), foreign=False)


def _weights(reader: Understanding, examples: Sequence[Example]) -> dict[str, dict[str, float]]:
    """A softmax regression of each candidate's role on its signs, with the model's logits as offsets."""
    places: dict[str, int] = {}
    offsets, truths, columns, readiness = [], [], [], dict[str, float]()
    for example, case in _cases(reader, examples):
        for candidate, logits, role in zip(
            case.candidates, reader.outputs(case).roles, labels(example, case).roles
        ):
            if role != UNLABELLED:
                own = signs(case, candidate)
                readiness |= own
                columns.append([places.setdefault(sign, len(places)) for sign in own])
                offsets.append(logits)
                truths.append(role)
    if not places:
        return {}
    flat = [column for row in columns for column in row]
    scales = np.array([readiness[sign] for sign in places])
    shown = csr_array((scales[flat], flat, np.cumsum([0, *map(len, columns)])))
    given, true = np.array(offsets, np.float64), np.eye(len(Role))[truths]

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(given + shown @ theta.reshape(-1, len(Role)), axis=1)
        slope = shown.T @ (np.exp(logs) - true)
        return -(logs * true).sum() + _RESTRAINT * theta @ theta, slope.ravel() + 2 * _RESTRAINT * theta

    fitted = minimize(loss, np.zeros(len(places) * len(Role)), jac=True, method="L-BFGS-B").x
    weights = {
        sign: {role.name: round(float(w), 3) for role, w in zip(Role, row) if abs(w) > _LEAST_WEIGHT}
        for sign, row in zip(places, fitted.reshape(-1, len(Role)) * scales[:, None])
    }
    return {sign: own for sign, own in weights.items() if own}
