"""The best texts of a pocketsphinx word lattice.

The library's own `nbest()` ranks paths that stutter short words above the decoder's choice, and gives the
same text many times over.
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable
from functools import cache

from dialog_manager.frontends.speech.ngrams import END, START, Gram

UNIT = math.log(1.0001)
"""Of the library's integer scores, in natural logs."""
_LANGUAGE_WEIGHT = 9.5  # the decoder's own for its last pass
_WORD_PENALTY = math.log(0.65)
_BEAM = 250.0  # a rare word costs over 100 as it is entered


def best_texts(lattice: str, language: Callable[[Gram], float], count: int) -> list[tuple[str, float]]:
    """With the log score of each one's best path, less that of the first.

    `lattice` is in the Sphinx format; `language` gives the log probability of a trigram's last word.
    """
    words, starts, links, first, last = _read(lattice)
    language = cache(language)
    paths: dict[int, dict[Gram, float]] = defaultdict(dict, {first: {(START,): 0.0}})
    best_at: dict[int, float] = defaultdict(lambda: -math.inf)
    for node in sorted(links, key=starts.__getitem__):
        for said, score in heapq.nlargest(count, paths[node].items(), key=lambda entry: entry[1]):
            if score < best_at[starts[node]] - _BEAM:
                break
            for following, acoustic in links[node]:
                longer, total, word = said, score + acoustic, words[following]
                if word[0].isalpha():  # not a pause or a noise
                    longer = (*said, word)
                    total += _LANGUAGE_WEIGHT * language(longer[-3:]) + _WORD_PENALTY
                if total > paths[following].get(longer, -math.inf):
                    paths[following][longer] = total
                    best_at[starts[following]] = max(best_at[starts[following]], total)
    ended = {
        " ".join(said[1:]): score + _LANGUAGE_WEIGHT * language((*said[-2:], END))
        for said, score in paths[last].items()
    }
    best = heapq.nlargest(count, ended.items(), key=lambda entry: entry[1])
    return [(text, score - best[0][1]) for text, score in best]


def _read(
    lattice: str,
) -> tuple[dict[int, str], dict[int, int], dict[int, list[tuple[int, float]]], int, int]:
    words, starts, links, ends, section = {}, {}, defaultdict(list), {}, ""
    for line in lattice.splitlines():
        head, *rest = line.split() or ["#"]
        if head in ("Initial", "Final"):
            ends[head] = int(rest[0])
        elif not head.isdigit():
            section = head
        elif section == "Nodes":
            words[int(head)], starts[int(head)] = rest[0].partition("(")[0], int(rest[1])
        elif section == "Edges":
            links[int(head)].append((int(rest[0]), UNIT * int(rest[1])))
    return words, starts, links, ends["Initial"], ends["Final"]
