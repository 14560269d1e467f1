"""What is asked of whatever loads: that it holds a dialogue, with sound beliefs."""

import orjson

from dialog_manager.acts import Act, Item, format_acts, parse_logged_acts
from dialog_manager.engine.session import Session
from dialog_manager.engine.setup import Language, Setup
from dialog_manager.logs.turn_log import Turn
from tests.released.make import HERE

RELEASE = HERE / "0.1.0"


def setup_of(domain, policy=None, tracker=None):
    return Setup.of(Language(domain), policy, tracker)


def check_reply(reply):
    belief, options = reply.belief, reply.decision.options if reply.decision else {}
    for distribution in (*belief.goal.values(), belief.method, options):
        assert all(p >= 0 for p in distribution.values()) and sum(distribution.values()) < 1 + 1e-6
    assert all(0 <= p < 1 + 1e-6 for p in belief.requested.values())
    assert reply.text.strip()
    assert parse_logged_acts(reply.act) == reply.acts
    orjson.dumps(reply.to_dict())


def check_log(session):
    """Its log can be written and read, and resumes to the same belief."""
    turns = [Turn.from_json(turn.to_json()) for turn in session.turns]
    assert Session(session.setup, session.id, turns).belief == session.belief


def hold_dialogue(setup):
    """It asks for the last venue by each of its cells, in acts and in words, and then about everything."""
    domain, session = setup.domain, Session(setup, "a")
    slots, last = domain.ontology.slots, len(domain.venues) - 1
    cells = {
        slot: (domain.venues.cell(last, slot) if last >= 0 else domain.values(slot))[:1]
        for slot in domain.ontology.goal_slots
    }
    wishes = [Item(slot, value) for slot, cell in cells.items() for value in cell if len(value) < 500]

    def act(kind, items):
        return format_acts((Act(kind, tuple(items)),))

    check_reply(session.start())
    check_reply(session.act([(act("inform", wishes[1:3]), 0.6), (act("deny", wishes[-1:]), 0.3)]))
    check_reply(session.say("what are my options?"))
    check_reply(session.act(act("inform", wishes[1:])))
    check_reply(session.act(act("request", map(Item, list(slots)[:10]))))
    check_reply(session.say("anything else?"))
    check_reply(session.say(" ".join(item.value for item in wishes[:3])))
    check_reply(session.say("tell me more"))
    check_log(session)
