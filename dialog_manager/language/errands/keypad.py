"""Keys pressed on a telephone, read by the question that they answer."""

import re
from datetime import date

from dialog_manager.acts import NULL, Act, Acts, Item
from dialog_manager.domain.cells import fold
from dialog_manager.domain.ontology import Slot
from dialog_manager.language.errands.dates import find_dates
from dialog_manager.language.errands.scene import Scene
from dialog_manager.language.errands.words import Words
from dialog_manager.moves import find, items_of

_KEYS = str.maketrans("abcdefghijklmnopqrstuvwxyz", "22233344455566677778889999")


def keyed(name: str) -> str:
    """The keys that bear a name's letters."""
    return re.sub(r"\D", "", fold(name).translate(_KEYS))


def read_keys(keys: str, scene: Scene, prompt: Acts, day_first: bool) -> Acts | str:
    """Acts; or the words that the keys stand for, to be read as if they had been said."""
    keys, question = keys.rstrip("#"), scene.question or prompt
    slot = scene.action.inputs.get(scene.asked or "") if scene.action else None
    choices = items_of(question, "select") or items_of(question, "options")
    if keys == "*":
        return (Act("repeat"),)
    if not keys.isdecimal():
        return NULL
    if choices and len(keys) == 1 and 0 < int(keys) <= len(choices):
        return (Act("inform", (choices[int(keys) - 1],)),)
    if keys in ("1", "2") and (find(question, "confirm", "reqmore") or (slot and slot.kind == "boolean")):
        return "yes" if keys == "1" else "no"
    if slot is not None and not (keys == "0" and slot.kind != "number"):
        return _for_input(keys, scene.asked or "", slot, scene, day_first)
    return (Act("handover"),) if keys == "0" else keys


def _for_input(keys: str, name: str, slot: Slot, scene: Scene, day_first: bool) -> Acts | str:
    value: str | None = keys
    if slot.kind == "time" and len(keys) <= 4:
        return f"at {keys[:-2]}:{keys[-2:]}" if len(keys) > 2 else f"at {keys}"
    if slot.kind == "date":
        value = _date(keys, scene.now.date(), day_first)
    elif slot.kind == "person" or (slot.kind == "text" and slot.values):
        # A key stands for three letters, so keys can choose among names but cannot write a new one.
        options = slot.values or scene.candidates.get(name, ())
        value = next((each for each in options if keys in map(keyed, (each, *each.split()))), None)
    return (Act("inform", (Item(name, value),)),) if value else NULL


def _date(keys: str, today: date, day_first: bool) -> str | None:
    parts = [keys] if len(keys) <= 2 else list(filter(None, (keys[:2], keys[2:4], keys[4:])))
    found = find_dates(Words("/".join(parts)), today, day_first, asked=True) if len(keys) != 3 else []
    return found[0].value or None if found else None
