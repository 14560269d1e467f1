"""The actions that no function or webhook was given for. They do not expire with their dialogues."""

import time
from contextlib import suppress
from typing import Any

import orjson
import sqlalchemy as sql

from dialog_manager.store.database import ACTIONS, OvertakenError, StoreDatabase

_SYMBOLS = "ACEFHJKLMPRTUWXY34679"  # none is easily misread or misheard as another
_LENGTH = 6


def keep(store: StoreDatabase, domain: str, order: dict[str, Any]) -> str:
    """Keep an action once, however often it is given, and give its reference."""
    key, number = order["key"], int(order["key"], 16)
    row = {"key": key, "domain": domain, "name": order["name"], "session": order["session"].encode()}
    row |= {"inputs": orjson.dumps(order["values"]).decode(), "made": time.time()}
    while True:
        with store.transaction() as connection:
            if reference := connection.scalar(sql.select(ACTIONS.c.reference).where(ACTIONS.c.key == key)):
                break
        reference = "".join(
            _SYMBOLS[number // len(_SYMBOLS) ** place % len(_SYMBOLS)] for place in range(_LENGTH)
        )
        number += 1  # in case another action has that reference
        with suppress(OvertakenError), store.transaction() as connection:
            connection.execute(ACTIONS.insert(), row | {"reference": reference})
    store.flush()
    return str(reference)


def kept(store: StoreDatabase) -> list[dict[str, Any]]:
    """The oldest first. `made` is in seconds since 1970."""
    with store.transaction() as connection:
        exists = sql.inspect(connection).has_table(ACTIONS.name)
        rows = connection.execute(sql.select(ACTIONS).order_by(ACTIONS.c.made)).all() if exists else []
    return [
        {"reference": row.reference, "name": row.name, "values": orjson.loads(row.inputs), "key": row.key}
        | {"domain": row.domain, "session": row.session.decode(errors="replace"), "made": row.made}
        for row in rows
    ]


def delete(store: StoreDatabase, reference: str) -> bool:
    with store.transaction() as connection:
        exists = sql.inspect(connection).has_table(ACTIONS.name)
        found = (
            exists
            and connection.execute(ACTIONS.delete().where(ACTIONS.c.reference == reference.upper())).rowcount
            > 0
        )
    store.wipe_log()
    return found
