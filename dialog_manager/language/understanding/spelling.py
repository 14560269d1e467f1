"""The nearest phrase to a misspelt one, in time that hardly depends on how many phrases there are."""

from bisect import bisect_left
from collections.abc import Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

_MAX_CANDIDATES = 600
_LAST = "\U0010ffff"


def allowed_edits(key: str) -> int:
    return 0 if len(key) < 4 else 1 if len(key) < 8 else 2


class Speller:
    """A slip leaves the beginning or the end of a phrase whole, so only keys sharing one are compared."""

    def __init__(self, keys: Iterable[str]) -> None:
        self._forwards = sorted(keys)
        self._backwards = sorted([key[::-1] for key in self._forwards])

    def nearest(self, key: str, edits: int) -> tuple[list[str], int]:
        """The keys that the fewest edits lead to, and how many those are."""
        found = dict(_within(self._forwards, key, edits))
        found.update(
            (other[::-1], distance) for other, distance in _within(self._backwards, key[::-1], edits)
        )
        fewest = min(found.values(), default=0)
        return sorted(other for other, distance in found.items() if distance == fewest), fewest

    def completions(self, beginning: str, limit: int) -> list[str]:
        start = bisect_left(self._forwards, beginning)
        return [key for key in self._forwards[start : start + limit] if key.startswith(beginning)]


def _within(keys: list[str], key: str, edits: int) -> list[tuple[str, int]]:
    start, end = 0, len(keys)
    for shared in range(max(1, len(key) // 4), len(key) + 1):
        start = bisect_left(keys, key[:shared], start, end)
        end = bisect_left(keys, key[:shared] + _LAST, start, end)
        if end - start <= _MAX_CANDIDATES:
            break
    if start == end:
        return []
    matches = process.extract(key, keys[start:end][:_MAX_CANDIDATES], scorer=OSA.distance, score_cutoff=edits)
    return [(other, int(distance)) for other, distance, _ in matches]
