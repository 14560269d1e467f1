"""English text, or a recogniser's N-best list, to an N-best list of acts."""

from collections.abc import Callable, Iterable, Sequence

from dialog_manager.acts import DONTCARE, MAX_TEXT_LENGTH, NULL, THIS, Act, Acts, Hypothesis, Item, NBest
from dialog_manager.domain.domain import Domain
from dialog_manager.errors import LimitError
from dialog_manager.language.lexicon import Lexicon
from dialog_manager.language.mentions import Matcher
from dialog_manager.language.quantities import Scales, number_in
from dialog_manager.language.reading import Choice, Claim, Context, Reading
from dialog_manager.language.rules import (
    answers,
    comparisons,
    constraints,
    dontcares,
    questions,
    references,
    senses,
    unknowns,
)

MAX_READINGS = 5
_LEAST_SCORE = 0.01
_MARKS = ("@that", "@similar")  # they stand beside a name, not in its place


class Understanding:
    """Holds nothing of any dialogue, so one serves many threads."""

    def __init__(self, domain: Domain) -> None:
        self._lexicon = Lexicon(domain)
        self._matcher = Matcher(self._lexicon)
        self._scales = Scales(self._lexicon)

    def text(self, text: str, system: Acts = ()) -> NBest:
        """The readings of what the user said after the system's act `system`."""
        return self.asr([(text, 1.0)], system)

    def asr(self, hypotheses: Sequence[tuple[str, float]], system: Acts = ()) -> NBest:
        """The same for texts with probabilities. Texts that mean the same add up."""
        context = Context.of(system)
        scores: dict[Acts, float] = {}
        for text, probability in hypotheses:
            if len(text) > MAX_TEXT_LENGTH:
                raise LimitError(f"a text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}")
            for claims, score in _combinations(self._read(text, context)):
                acts = _acts(claims, context)
                scores[acts] = scores.get(acts, 0.0) + probability * score
        best = sorted(scores.items(), key=lambda entry: -entry[1])
        return tuple(Hypothesis(acts, min(1.0, round(score, 12))) for acts, score in best)

    def scales_like(self, slot: str) -> list[str]:
        """The slot, and after a price range also the price."""
        lexicon = self._lexicon
        finer = lexicon.of_kind("price") if lexicon.profiles[slot].kind == "price_level" else []
        return [slot, *(name for name in finer if name in self._scales)]

    def graded(self, slot: str, op: str, value: str | None) -> tuple[str, ...]:
        """The values of a text slot that are `<` or `>` a value. With none, the cheap or the expensive."""
        if value is not None:
            return self._scales.graded(slot, op, value)
        lexicon, grade = self._lexicon, 1 if op == ">" else -1
        return tuple(
            value for value in lexicon.domain.values(slot)[:20] if lexicon.price_grade(value) == grade
        )

    def ranking(self, slot: str) -> Callable[[str], float]:
        """What orders a slot's values from the lowest."""
        if self._lexicon.profiles[slot].kind == "price_level":
            return self._lexicon.price_grade
        return lambda value: number_in(value) or 0

    def _read(self, text: str, context: Context) -> list[Choice]:
        reading = Reading(self._lexicon, self._scales, self._matcher.mentions(text), context)
        senses.settle_terms(reading)
        senses.settle_no(reading)
        reading.sentence.mark_modes()
        reading.sentence.mark_negation(self._lexicon.type_slot)
        # Each rule takes up the mentions that it accounts for, and the later ones read what is left.
        dontcares.read_dontcares(reading)
        comparisons.read_comparisons(reading)
        references.read_references(reading)
        constraints.read_numbers(reading)
        constraints.read_values(reading)
        unknowns.read_unknown_values(reading)
        questions.read_questions(reading)
        answers.read_plain_acts(reading)
        return reading.choices()


def _combinations(choices: Iterable[Choice]) -> list[tuple[tuple[Claim, ...], float]]:
    """The likeliest ways to take one reading of each mention."""
    beam: list[tuple[tuple[Claim, ...], float]] = [((), 1.0)]
    for choice in choices:
        options: list[tuple[tuple[Claim, ...], float]] = [((claim,), score) for claim, score in choice]
        if (rest := 1 - sum(score for _, score in choice)) >= _LEAST_SCORE:
            options.append(((), rest))
        beam = [(claims + more, score * share) for claims, score in beam for more, share in options]
        if len(options) > 1:
            beam = sorted(beam, key=lambda entry: -entry[1])[:MAX_READINGS]
    return beam


def _acts(claims: Sequence[Claim], context: Context) -> Acts:
    wishes = _wishes([claim for claim in claims if claim.act == "inform"], context)
    grouped: dict[str, list[Item]] = {}
    for claim in claims:
        grouped.setdefault(claim.act, []).extend(claim.items)
    if "affirm" in grouped and "negate" in grouped:  # "yes, I mean no"
        last = next(claim.act for claim in reversed(claims) if claim.act in ("affirm", "negate"))
        del grouped["negate" if last == "affirm" else "affirm"]
    if "bye" in grouped and grouped.keys() & {"request", "confirm", "reqalts", "reqmore", "options", "count"}:
        del grouped["bye"]  # the answer is still wanted
    if "request" in grouped:  # "send me the address"
        grouped.pop("unsupported", None)
    acts: list[Act] = []
    for act, items in grouped.items():
        acts += wishes if act == "inform" else [Act(act, tuple(dict.fromkeys(items)))]
    return tuple(acts) or NULL


def _wishes(claims: Sequence[Claim], context: Context) -> list[Act]:
    """The constraints that stand at the end of the utterance."""
    wanted: dict[str, list[Item]] = {}
    refused: dict[str, list[Item]] = {}
    marks: list[Item] = []
    for _, items, link in claims:
        slot, earlier = items[0].slot, wanted.get(items[0].slot, [])
        if items[0].value in _MARKS:
            marks += items
        elif items[0].op == "!=":
            refused.setdefault(slot, []).extend(items)
            wanted[slot] = [item for item in earlier if Item(slot, item.value, "!=") not in items]
        elif earlier and earlier[0].value != DONTCARE and (link == "otherwise" or items[0].value == DONTCARE):
            continue
        else:
            bounds = bool(earlier) and {earlier[0].op[0], items[0].op[0]} == {"<", ">"}
            either = link == "or" and all(
                item.op == "=" and item.value != DONTCARE for item in (*earlier, *items)
            )
            wanted[slot] = [*earlier, *items] if bounds or either else list(items)
            refused[slot] = [item for item in refused.get(slot, ()) if Item(slot, item.value) not in items]
    if context.asked and all(slot in wanted for slot in context.asked):
        wanted.pop(THIS, None)
    denials, informed = [], marks[:1]
    for slot, kept in wanted.items():
        out = list(dict.fromkeys(refused.get(slot, ())))
        kept = [item for item in dict.fromkeys(kept) if not (out and item.value == DONTCARE)]
        if len(out) == len(kept) == 1 and kept[0].op == "=":
            denials.append(Act("deny", (Item(slot, out[0].value), kept[0])))
        else:
            informed += kept + out
    return [*denials, Act("inform", tuple(informed))] if informed else denials
