"""DSTC's JSON acts in Cambridge notation."""

from functools import lru_cache
from typing import Any

import orjson

from dialog_manager.acts import ACT_TYPES, NAME, NONE, NULL, THIS, Act, Acts, Item
from dialog_manager.errors import LogError

_RENAMED = {
    "welcomemsg": "hello",
    "expl-conf": "confirm",
    "confirm-domain": "confirm",
    "canthear": "repeat",
    "impl-conf": "confreq",
    "offer": "inform",
    "canthelp.missing_slot_value": "inform",
    "canthelp.exception": "canthelp",
}


# A corpus says the same few thousand things over and over, and JSON text is the quickest key for them.
def user_acts(logged: Any) -> Acts:
    """One act for each item, in order: `deny(a)|deny(b)` must not turn into "not a but b"."""
    return _user_acts(orjson.dumps(logged))


def system_acts(logged: Any) -> Acts:
    """DSTC's one-item acts gathered into whole ones: an offer and its informs are one `inform`."""
    return _system_acts(orjson.dumps(logged))


@lru_cache(maxsize=8192)
def _user_acts(logged: bytes) -> Acts:
    acts = []
    for act_type, items in _read(logged):
        if act_type not in ACT_TYPES:
            raise LogError(f"unknown user act {act_type[:40]!r}")
        acts += [Act(act_type, (item,)) for item in items] or [Act(act_type)]
    return tuple(acts) or NULL


@lru_cache(maxsize=8192)
def _system_acts(logged: bytes) -> Acts:
    read = _read(logged)
    confirms_implicitly = any(act_type == "impl-conf" for act_type, _ in read)
    gathered: dict[str, list[Item]] = {}
    for act_type, items in read:
        if act_type == "canthelp.exception":
            items = [Item(item.slot, item.value, "!=") for item in items]
        elif act_type == "canthelp.missing_slot_value":
            items = [Item(item.slot, item.value or NONE) for item in items]
        kind = "confreq" if act_type == "request" and confirms_implicitly else act_type
        kind = _RENAMED.get(kind, kind)
        if kind not in ACT_TYPES and kind != "canthelp":
            raise LogError(f"unknown system act {act_type[:40]!r}")
        gathered.setdefault(kind, []).extend(items)
    return tuple(_whole(kind, list(dict.fromkeys(items))) for kind, items in gathered.items()) or NULL


def _whole(kind: str, items: list[Item]) -> Act:
    if kind == "canthelp":
        return Act("inform", (Item(NAME, NONE), *items))
    if kind == "inform":
        items.sort(key=lambda item: item.slot != NAME)
    elif kind == "confreq":
        items.sort(key=lambda item: item.value is None)
    return Act(kind, tuple(items))


def _read(logged: bytes) -> list[tuple[str, list[Item]]]:
    match orjson.loads(logged):
        case list(acts):
            return [_act(act) for act in acts]
    raise LogError(f"expected a list of acts, not {logged.decode()[:60]}")


def _act(act: Any) -> tuple[str, list[Item]]:
    match act:
        case {"act": str(act_type), "slots": list(pairs)}:
            return act_type, [_item(pair) for pair in pairs]
    raise LogError(f'expected {{"act": ..., "slots": [...]}}, not {orjson.dumps(act).decode()[:60]}')


def _item(pair: Any) -> Item:
    match pair:
        case ["slot", str(slot)]:
            return Item(slot)
        case [str(slot), str() | int() | float() as value]:
            return Item(THIS if slot == "this" else slot, value_text(value))
    raise LogError(f"expected [slot, value], not {orjson.dumps(pair).decode()[:60]}")


def value_text(value: str | float) -> str:
    """Counts are logged as numbers, and yes-or-no slots may be booleans."""
    return value if isinstance(value, str) else orjson.dumps(value).decode()
