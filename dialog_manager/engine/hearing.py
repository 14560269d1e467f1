"""The user's side of a turn, as acts. Live use, resuming and replay share it."""

from typing import NamedTuple

from dialog_manager.acts import Act, Acts, NBest
from dialog_manager.discourse.memory import LIKELY
from dialog_manager.logs.dialogue import LoggedTurn
from dialog_manager.logs.protocol import Request
from dialog_manager.moves import find, items_of

_TALK = ("count", "options", "unsupported")


class Hearing(NamedTuple):
    understood: NBest
    heard: NBest
    """The same, with its references resolved."""
    acts: Acts
    """What the user probably did, if anything."""
    restart: bool
    from_asr: NBest | None = None
    """A second list, where an ASR list came beside the acts."""
    system: Acts | None = None
    weighed: bool = False


def likely(heard: NBest) -> Acts:
    """The best hypothesis; or, if that is doubtful, those of its remarks on which the list agrees."""
    if not heard or heard[0].score >= LIKELY:
        return heard[0].acts if heard else ()
    lacking = [(items_of(each.acts, "unknown"), each.score) for each in heard]
    agreed = [item for item in lacking[0][0] if sum(p for items, p in lacking if item in items) >= LIKELY]
    shares = ((act, sum(each.score for each in heard if act in each.acts)) for act in heard[0].acts)
    talk = tuple(act for act, share in shares if act.type in _TALK and share >= LIKELY)
    return (Act("unknown", tuple(agreed)),) * bool(agreed) + talk


def score_of(heard: NBest, *act_types: str) -> float:
    """That of the hypotheses which hold an act of any of these types."""
    total = 0.0
    for each in heard:
        for act in each.acts:
            if act.type in act_types:
                total += each.score
                break
    return total


def as_request(turn: LoggedTurn, asr: bool) -> tuple[Request, bool | None, NBest | None]:
    """The arguments with which `hear` takes a logged turn as it was taken then."""
    with_asr = turn.heard is None or turn.asr_use == "beside" or (asr and turn.asr_use is None)
    request = Request(
        session="",
        text=turn.text if turn.heard is None else None,
        asr=turn.asr if with_asr else None,
        acts=turn.understood or turn.heard,
        system=turn.prompt if turn.prompt_stated else None,
        dtmf=turn.dtmf,
        now=turn.now,
        position=turn.position,
        weighed=turn.weighed,
    )
    restart = None if turn.reply is None else find(turn.reply, "restart") is not None
    return request, restart, turn.heard if turn.understood else None
