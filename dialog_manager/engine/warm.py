"""Fills the cache of compiled code for live dialogues. `DialogManager` starts it in the background."""

import gc

from filelock import FileLock, Timeout

from dialog_manager import compiled
from dialog_manager.acts import nbest
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.plugins import find_policy, find_tracker, names
from dialog_manager.engine.state import DialogueState


def exercise() -> None:
    """Call each kernel that a turn can call. Their types are the same in every domain."""
    domain = Domain.load()
    slot = domain.ontology.goal_slots[-1]
    heard = nbest([("inform({0}={1},{0}={2})".format(slot, *domain.values(slot)), 1.0)])
    pairs: list[tuple[str | None, str | None]] = [(None, None)]  # the defaults first: a chat is waiting
    pairs += [(policy, None) for policy in names("policy")]
    pairs += [("handcrafted", tracker) for tracker in names("tracker")]
    for policy_name, tracker_name in pairs:
        policy = find_policy(domain, policy_name)
        state = DialogueState(domain, find_tracker(domain, tracker_name, policy).make(domain))
        state.listen(heard)
        state.decide(policy.make(domain))


if __name__ == "__main__":
    gc.set_threshold(100_000)  # the compiler makes millions of objects, and looking through them is slow
    try:
        with FileLock(compiled.cache_folder() / "warm.lock", timeout=0):
            compiled.fill_cache(exercise)
    except Timeout:
        pass  # another process is at it
