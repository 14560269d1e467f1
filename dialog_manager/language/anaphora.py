"""The values that point at something said before. Understanding writes them, and the discourse resolves them.

Besides these, `name=@2` is the second of a list or of the offers so far.
"""

from dialog_manager.acts import NAME, Item

MARK = "@"
SAME, LOWER, HIGHER, LOWEST, HIGHEST = "@same", "@lower", "@higher", "@lowest", "@highest"
LAST, PREVIOUS = "@last", "@previous"
ALL = "@all"
"""The names just read out, or else the last two offers."""
OTHER = "@other"
"""As the previous one or, where there has been but one offer, the next."""

THAT = Item(NAME, "@that")
"""The venue, of those named, that the other wishes of the turn describe."""
SIMILAR = Item(NAME, "@similar")
THAN = Item(NAME, "@than")
"""The name beside it is the venue to compare with, as in "cheaper than Sakura", and not the one wanted."""
CHECKED = Item(NAME, "@checked")
"""A venue of which the answer to the last yes-or-no question is yes."""
GONE = Item(NAME, "@gone")
"""A venue that has left the table since it was offered."""


def points_back(item: Item) -> bool:
    return (item.value or "").startswith(MARK)
