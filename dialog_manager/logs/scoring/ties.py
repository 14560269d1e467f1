"""The order in which the official scorer ranks values with equal scores.

It runs on Python 2 and keeps tied values in the order of that Python's dictionaries. The order is
arbitrary, but published accuracies depend on it in the third decimal place, so it is worked out here.
"""

from functools import lru_cache

_WORD = 2**64 - 1
_MULTIPLIER = 1_000_003


@lru_cache(maxsize=4096)
def official_order(keys: tuple[str, ...]) -> tuple[str, ...]:
    """The keys as a 64-bit Python 2.7 lists them after inserting them in this order."""
    table: list[str | None] = [None] * 8
    for used, key in enumerate(keys, 1):
        _insert(table, key)
        if 3 * used >= 2 * len(table):
            held = [each for each in table if each is not None]
            table = [None] * (1 << (4 * used).bit_length())
            for each in held:
                _insert(table, each)
    return tuple(key for key in table if key is not None)


def _insert(table: list[str | None], key: str) -> None:
    at = perturbation = _hash(key)
    while table[at % len(table)] is not None:
        at = (5 * at + perturbation + 1) % len(table)
        perturbation >>= 5
    table[at % len(table)] = key


@lru_cache(maxsize=4096)
def _hash(key: str) -> int:
    value = ord(key[0]) << 7 if key else 0
    for letter in key:
        value = (value * _MULTIPLIER & _WORD) ^ ord(letter)
    return value ^ len(key)
