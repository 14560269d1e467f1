"""That nothing matches, or nothing else does, and what would."""

from collections.abc import Iterator, Sequence

from dialog_manager.acts import Item
from dialog_manager.language.generation.currencies import other_currencies
from dialog_manager.language.generation.phrasebook import Phrasebook
from dialog_manager.language.grammar import listed
from dialog_manager.language.message import Message, Relaxation

_LONG_DESCRIPTION = 70  # characters


def no_match(
    book: Phrasebook, constraints: Sequence[Item], exhausted: bool, message: Message
) -> Iterator[str]:
    describer, attempt = book.describer, message.attempt
    yield book.reply(
        "no_other" if exhausted else "no_match", attempt, description=describer.describe(constraints)
    )
    if codes := other_currencies(book.domain, constraints):
        yield book.reply("other_currency", currencies=listed(codes, "or"))
    if (unrecorded := message.items("unrecorded"))[1:]:
        names = listed([describer.name(item.value or "") for item in unrecorded[1:]], "or")
        yield describer.words(unrecorded[0].slot).say("missing", name=names)
    ways = message.relaxations
    yield from _relaxations(book, constraints, ways)
    if ways and ways[0].also:
        yield book.reply("widen", attempt)
    elif ways:
        yield describer.words(ways[0].slot).say("relax", attempt)
    elif message.moves[-1].type == "inform":
        yield book.reply("try_again", attempt)


def _relaxations(
    book: Phrasebook, constraints: Sequence[Item], relaxations: Sequence[Relaxation]
) -> Iterator[str]:
    for key, relaxation in zip(("relaxation", "relaxation_also"), relaxations):
        description, first = _relaxed(book, constraints, relaxation), key == "relaxation"
        if relaxation.also or (relaxation.values and len(description) <= _LONG_DESCRIPTION):
            yield book.reply(key, description=description)
            continue
        if first and relaxation.values:  # the search has just been read out, so only the difference is
            kind = [item for item in constraints if item.slot == book.describer.type_slot]
            key = "closest" if relaxation.matches == 1 else "closest_several"
            yield book.reply(key, description=_relaxed(book, kind, relaxation))
        elif first and (words := book.describer.words(relaxation.slot)).profile.slot.kind != "hours":
            yield book.reply(
                "relaxation_unrecorded", description=description, label=words.label, topic=words.topic
            )
        return


def _relaxed(book: Phrasebook, constraints: Sequence[Item], relaxation: Relaxation) -> str:
    """What would match. The values are only the commonest, so no count is claimed for them."""
    kept = [item for item in constraints if item.slot not in (relaxation.slot, *relaxation.also)]
    instead = [Item(relaxation.slot, value) for value in relaxation.values[:3]]
    if relaxation.matches == 1:
        return book.describer.one([*kept, *instead], "and")
    return book.describer.describe([*kept, *instead], many=True)
