"""Yes and no, courtesies, and talk about the conversation itself."""

from dialog_manager.acts import DONTCARE, NAME, THIS, Item
from dialog_manager.language.english import PRAISE
from dialog_manager.language.understanding.claims import Claim
from dialog_manager.language.understanding.reading import Reading

_PLAIN_ACTS = ("hello", "bye", "thankyou", "repeat", "restart", "help", "reqalts", "reqmore", "unsupported")


def read_plain_acts(reading: Reading) -> None:
    said = {claim.act for claim in reading.claims()}
    for at, mention in enumerate(reading.mentions):
        kind = mention.kind
        if kind in _PLAIN_ACTS:
            _read_plain_act(reading, at, said)
        elif kind == "about" and reading.context.may_have_offered and _proposes_constraint(reading, at):
            reading.claim(at, "reqalts")
        elif kind in ("no", "negate"):
            answer(reading, at, False)
        elif kind in ("affirm", "right") and _agrees(reading, at, said):
            answer(reading, at, True)
        elif kind in ("ack", "fine") or _praises(reading, at, said):
            _read_approval(reading, at, said)


def _read_plain_act(reading: Reading, at: int, said: set[str]) -> None:
    mention, act = reading.mentions[at], reading.mentions[at].kind
    idle = act in ("help", "repeat", "reqmore") and not said.isdisjoint(("request", "inform"))
    idle = idle and not (act == "reqmore" and _names_only(reading))
    negated = act in ("bye", "restart") and reading.sentence.beside(at, -1).kind == "not"
    if act == "reqalts" and mention.words[0] in ("what", "which") and _is_about_offer(reading, at):
        if "request" not in said:  # "what else do they serve" asks about the venue, not for another
            reading.claim(at, "reqmore")
    elif not (idle or negated):
        reading.claim(at, act)


def _praises(reading: Reading, at: int, said: set[str]) -> bool:
    """ "Lovely", but not "a lovely little place"."""
    mention = reading.mentions[at]
    if mention.text not in PRAISE or mention.kind not in ("word", "other"):
        return False
    alone = not said or (mention.mode == "check" and _names_only(reading))
    return alone and reading.sentence.touching(at, 1).kind != "word"


def _read_approval(reading: Reading, at: int, said: set[str]) -> None:
    mention, context = reading.mentions[at], reading.context
    queried = context.offered and reading.sentence.touching(at, 1).kind == "?" and len(reading.mentions) > 2
    if mention.words[-1] in PRAISE and (mention.mode in ("check", "ask") or queried):  # "is it any good?"
        reading.claim(at, "reqmore" if context.may_have_offered else "options")
    elif context.proposed and said <= {"request"} and mention.kind != "fine":
        reading.claim(at, "affirm")
    elif mention.kind != "fine" or not said:
        reading.claim(at, "ack")


def _is_about_offer(reading: Reading, at: int) -> bool:
    following = reading.sentence.beside(at, 1, ("word", "slot"), 3)
    return reading.context.offered and following.text in ("do they", "does it", "has it got", "have they got")


def _agrees(reading: Reading, at: int, said: set[str]) -> bool:
    """As "absolutely" does, but not in "I absolutely hate it", nor "right" in "it is cheap, right?"."""
    mention = reading.mentions[at]
    before, following = reading.sentence.neighbours(at)
    if mention.text.startswith("y") or len(mention.words) > 1:
        return True
    opens = before.kind in (".", ",", "?", "ack", "affirm", "hello", "correction")
    return opens and following.kind not in ("no", "not") and "confirm" not in said


def _names_only(reading: Reading) -> bool:
    """ "Tell me more about the Golden Wok"."""
    return all(item.slot == NAME for claim in reading.claims() for item in claim.items)


def _proposes_constraint(reading: Reading, at: int) -> bool:
    wanted = (m for m in reading.sentence.clause(at, 1) if m.kind == "value")
    return any(mention.slot != NAME for mention in wanted)


def answer(reading: Reading, at: int, yes: bool) -> None:
    """Yes or no, which is a value when the question was about a yes-or-no slot."""
    requested = reading.context.requested
    profile = reading.lexicon.profiles.get(requested[0]) if len(requested) == 1 else None
    if profile and profile.is_yes_no and not {profile.name, THIS} & reading.slots_claimed():
        # "No" to parking may also mean that it is not needed.
        rivals = [(profile.yes, 1.0)] if yes else [(profile.no, 0.85), (DONTCARE, 0.15)]
        reading.doubt(at, [(Claim("inform", (Item(profile.name, value),)), p) for value, p in rivals])
    else:
        reading.claim(at, "affirm" if yes else "negate")
        # "Do you have an area in mind?" "No." But "no, Indian" corrects something.
        claimed, after = reading.slots_claimed(), reading.sentence.beside(at, 1, (",",))
        declines = not claimed or (after.kind in (".", "but") and claimed.isdisjoint((*requested, THIS)))
        # "No thanks" winds up, unless it turns down the offer of a landmark.
        thanks = any(m.kind == "thankyou" or m.text.startswith("no thank") for m in reading.mentions)
        leaving = any(reading.of_kind("bye")) or (thanks and not (profile and profile.kind == "near"))
        if requested and not yes and declines and not leaving and not reading.context.proposed:
            for slot in reading.context.unnamed:
                reading.claim(at, "inform", Item(slot, DONTCARE), score=0.8)
