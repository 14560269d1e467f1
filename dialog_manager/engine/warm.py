"""`python -m dialog_manager.engine.warm` fills the cache of compiled code for live dialogues."""

import gc

from dialog_manager import compiled
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.manager import DialogManager
from dialog_manager.engine.plugins import names

_TURNS = (
    [("a cheap restaurant", 0.6), ("a cheap bar", 0.3)],
    [("chinese or indian, not in the north", 1.0)],
    [("anything else", 0.9)],
    [("the phone number", 1.0)],
)


def warm() -> None:
    """Talk under each shipped policy and tracker. The types that kernels meet are alike in every domain."""
    compiled.enable()
    domain = Domain.load()
    pairs: list[tuple[str, str | None]] = [(policy, None) for policy in names("policy")]
    pairs += [("handcrafted", tracker) for tracker in names("tracker")]
    for policy, tracker in pairs:
        session = DialogManager(domain, policy, tracker).session()
        for hypotheses in _TURNS:
            session.hear(hypotheses)


if __name__ == "__main__":
    gc.set_threshold(100_000)  # the compiler makes millions of objects, and looking through them is slow
    warm()
