"""A trigram language model, in the ARPA format."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

START, END = "<s>", "</s>"
Gram = tuple[str, ...]

# The share that each order leaves to the one below. It is fixed, not estimated from the counts: the sentences
# are drawn from rules, so their counts say nothing of how often a real caller departs from the rules.
_LEFT_BY_TRIGRAMS = 0.35
_LEFT_BY_BIGRAMS = 0.15
_GENERAL_SHARE = 0.2


def count(sentences: Iterable[str]) -> Counter[Gram]:
    grams: Counter[Gram] = Counter()
    for sentence in sentences:
        words = [START, *sentence.split(), END]
        grams.update(zip(words[1:]))
        grams.update(pairwise(words))
        grams.update(zip(words, words[1:], words[2:]))
    return grams


def arpa(counts: Mapping[Gram, float], general: Mapping[Gram, float]) -> Iterator[str]:
    """The lines of an interpolated model. `general` weighs words and pairs of words of English at large."""
    own, others = _conditional(counts), _conditional(general)
    orders: list[dict[Gram, float]] = [{(START,): 1e-99}, {}, {}]
    left: dict[Gram, float] = {}
    for history in sorted(own.keys() | others.keys(), key=lambda history: (len(history), history)):
        mine, theirs = own.get(history, {}), others.get(history, {})
        share = _GENERAL_SHARE if mine and theirs else float(not mine)
        left[history] = (0.0, _LEFT_BY_BIGRAMS if mine else 0.5, _LEFT_BY_TRIGRAMS)[len(history)]
        for word in sorted(mine.keys() | theirs.keys()):
            here = (1 - share) * mine.get(word, 0.0) + share * theirs.get(word, 0.0)
            below = orders[len(history) - 1][*history[1:], word] if history else 0.0
            orders[len(history)][*history, word] = (1 - left[history]) * here + left[history] * below
    yield "\\data\\"
    yield from (f"ngram {n}={len(grams)}" for n, grams in enumerate(orders, 1))
    for n, grams in enumerate(orders, 1):
        yield f"\n\\{n}-grams:"
        for gram, probability in grams.items():
            back_off = f" {math.log10(left.get(gram, 1.0)):.4f}" if n < len(orders) else ""
            yield f"{math.log10(probability):.4f} {' '.join(gram)}{back_off}"
    yield "\n\\end\\\n"


def _conditional(counts: Mapping[Gram, float]) -> dict[Gram, dict[str, float]]:
    following: dict[Gram, dict[str, float]] = defaultdict(dict)
    for gram, weight in counts.items():
        following[gram[:-1]][gram[-1]] = weight
    totals = {history: sum(words.values()) for history, words in following.items()}
    return {
        history: {word: weight / totals[history] for word, weight in words.items()}
        for history, words in following.items()
    }
