"""Sets of venues as bitsets, and the constraints that narrow them."""

from dialog_manager.compiled import Ints, jitable, kernel
from dialog_manager.domain.index import ANY, NOTHING, WORD, Index, is_set

_FULL = (1 << WORD) - 1
SAMPLE = 256  # venues looked at to judge a question


@jitable
def _bit_count(word: int) -> int:
    word -= (word >> 1) & 0x5555555555555555
    word = (word & 0x3333333333333333) + ((word >> 2) & 0x3333333333333333)
    word = (word + (word >> 4)) & 0x0F0F0F0F0F0F0F0F
    word += word >> 8
    word += word >> 16
    return (word + (word >> 32)) & 0x7F


@jitable
def _lowest_bit(word: int) -> int:
    return _bit_count((word & -word) - 1)


@jitable
def contains(venues: Ints, venue: int) -> bool:
    return venue >= 0 and (venues[venue // WORD] >> (venue % WORD)) & 1 == 1


@jitable
def add(venues: Ints, venue: int) -> None:
    venues[venue // WORD] |= 1 << (int(venue) % WORD)


@kernel
def select_all(index: Index, venues: Ints) -> None:
    for word in range(len(venues) - 1):
        venues[word] = _FULL
    venues[-1] = (1 << (index.venues % WORD)) - 1


@jitable
def count(venues: Ints) -> int:
    total = 0
    for word in venues:
        total += _bit_count(word)
    return total


@jitable
def count_outside(venues: Ints, others: Ints) -> int:
    total = 0
    for word in range(len(venues)):
        total += _bit_count(venues[word] & ~others[word])
    return total


@jitable
def first_of(venues: Ints, others: Ints, inside: bool) -> int:
    """The first venue that is also in `others`, or that is not; NOTHING if there is none."""
    for word in range(len(venues)):
        bits = venues[word] & (others[word] if inside else ~others[word])
        if bits:
            return word * WORD + _lowest_bit(bits)
    return NOTHING


@jitable
def following(venues: Ints, venue: int) -> int:
    """The next venue of the set after `venue` (NOTHING to begin), or NOTHING."""
    start = venue + 1
    for word in range(start // WORD, len(venues)):
        bits = venues[word]
        if word == start // WORD:
            bits = bits >> (start % WORD) << (start % WORD)
        if bits:
            return word * WORD + _lowest_bit(bits)
    return NOTHING


@kernel
def keep(index: Index, venues: Ints, slot: int, value: int) -> None:
    """Keep the venues that have the value."""
    if is_set(index, slot, value):
        for word in range(len(venues)):
            venues[word] &= index.sets[value - index.slots[slot].values, word]
    elif value != ANY:
        row = index.slots[slot].first + value
        at, stop = index.posting_start[row], index.posting_start[row + 1]
        for word in range(len(venues)):
            if at < stop and index.posting_word[at] == word:
                venues[word] &= index.posting_bits[at]
                at += 1
            else:
                venues[word] = 0


@jitable
def keep_best(index: Index, venues: Ints) -> None:
    """Keep those of the lowest rank."""
    if len(index.rank) == 0:
        return
    best = venue = following(venues, NOTHING)
    while venue != NOTHING:
        best = venue if index.rank[venue] < index.rank[best] else best
        venue = following(venues, venue)
    venue = following(venues, NOTHING)
    while venue != NOTHING:
        if index.rank[venue] > index.rank[best]:
            venues[venue // WORD] &= ~(1 << (venue % WORD))
        venue = following(venues, venue)


@jitable
def drop(index: Index, venues: Ints, slot: int, value: int) -> None:
    """Drop the venues that have the value, which is not a set."""
    row = index.slots[slot].first + value
    for at in range(index.posting_start[row], index.posting_start[row + 1]):
        venues[index.posting_word[at]] &= ~index.posting_bits[at]


@kernel
def rule_out(index: Index, venues: Ints, slot: int, value: int) -> None:
    """Keep the venues that are known not to have the value. An empty cell may hide it."""
    drop(index, venues, slot, value)
    drop(index, venues, slot, ANY)


@kernel
def having_any(index: Index, venues: Ints, slot: int, values: Ints) -> None:
    """Add the venues that have one of the values."""
    for value in values:
        row = index.slots[slot].first + value
        for at in range(index.posting_start[row], index.posting_start[row + 1]):
            venues[index.posting_word[at]] |= index.posting_bits[at]


@jitable
def first_with(index: Index, slot: int, value: int) -> int:
    row = index.slots[slot].first + value
    at = index.posting_start[row]
    if at == index.posting_start[row + 1]:
        return NOTHING
    return int(index.posting_word[at]) * WORD + _lowest_bit(int(index.posting_bits[at]))


@jitable
def any_has(index: Index, venues: Ints, slot: int, value: int) -> bool:
    if is_set(index, slot, value):
        return first_of(venues, index.sets[value - index.slots[slot].values], True) != NOTHING
    row = index.slots[slot].first + value
    for at in range(index.posting_start[row], index.posting_start[row + 1]):
        if venues[index.posting_word[at]] & index.posting_bits[at]:
            return True
    return False


@jitable
def has(index: Index, venue: int, slot: int, value: int) -> bool:
    """Whether a venue meets one constraint."""
    if is_set(index, slot, value):
        return contains(index.sets[value - index.slots[slot].values], venue)
    for at in range(index.cell_start[slot, venue], index.cell_start[slot, venue + 1]):
        if index.cell_value[at] == value:
            return True
    return value == ANY


@jitable
def may_have(index: Index, venue: int, slot: int, value: int) -> bool:
    """Whether `rule_out` would drop a venue."""
    if first_value(index, venue, slot) != NOTHING:
        return has(index, venue, slot, value)
    return index.parent == NOTHING or index.applies[slot, max(ANY, first_value(index, venue, index.parent))]


@jitable
def first_value(index: Index, venue: int, slot: int) -> int:
    at = index.cell_start[slot, venue]
    return int(index.cell_value[at]) if at < index.cell_start[slot, venue + 1] else NOTHING


@jitable
def take_sample(venues: Ints, size: int, sample: Ints) -> int:
    """Put evenly spaced members of a set of `size` venues in `sample`, and say how many."""
    stride, taken, wait = (size - 1) // len(sample) + 1, 0, 0
    for word in range(len(venues)):
        bits = venues[word]
        if wait >= _bit_count(bits):
            wait -= _bit_count(bits)
            continue
        while bits:
            if wait == 0:
                sample[taken] = word * WORD + _lowest_bit(bits)
                taken, wait = taken + 1, stride
            wait -= 1
            bits &= bits - 1
    return taken


@jitable
def narrowing(index: Index, sample: Ints, slot: int, tally: Ints) -> float:
    """The share of the venues that an answer about the slot is expected to rule out.

    The answer is taken to be a value of one of them; an empty cell stands for "any". `tally` is all zero
    before and after. Its length is a power of two, and rare collisions in it do no harm.
    """
    entries = pairs = filled = 0
    for venue in sample:
        start, stop = index.cell_start[slot, venue], index.cell_start[slot, venue + 1]
        filled += start < stop
        for at in range(start, stop):
            place = index.cell_value[at] & (len(tally) - 1)
            pairs += 2 * tally[place] + 1
            tally[place] += 1
            entries += 1
    for place in range(min(len(tally), index.slots[slot].values)):
        tally[place] = 0
    return filled / len(sample) * (1 - pairs / (entries * len(sample))) if entries else 0.0
