import pytest

from dialog_manager.acts import ACT_TYPES, Act, Item, format_acts, parse_acts
from dialog_manager.engine.session import Session
from dialog_manager.logs.protocol import parse_request
from tests.fuzz.dialogues import check_log, check_reply, setup_of
from tests.fuzz.mutation import TEXTS, damaged_bytes, damaged_json, fuzz

ACTS = [
    'inform(name="The Anchor",type=hotel,stars>=3)|request(phone)',
    "deny(area=south,area=north)",
    "inform(name=none,type='campsite',name!=\"Eastwood\")|reqmore()",
    "confreq(price_per_night<20,area)",
    "inform(=dontcare)",
]
REQUESTS = [
    {"session": "a", "text": "a hotel in the north", "turn": 1},
    {"session": "a", "asr": [{"text": "north", "score": -0.4}, ["south", -2], "east"], "scale": "log"},
    {"session": "a", "acts": [{"act": ACTS[0], "score": 0.6}, [ACTS[1], 0.3]], "system": ACTS[3]},
    {"session": "a", "acts": ACTS[4], "asr": "any", "system": "request(area)"},
    {"session": "a", "start": True},
]


def test_damaged_acts_are_read_or_refused():
    def prints_as_itself(acts):
        assert parse_acts(format_acts(acts)) == acts

    fuzz(
        3000,
        lambda rng: damaged_bytes(rng.choice(ACTS).encode(), rng).decode(errors="replace"),
        parse_acts,
        prints_as_itself,
    )


def test_a_damaged_request_is_answered_or_refused(stays):
    setup = setup_of(stays)

    def answer(line):
        request = parse_request(line)
        session = Session(setup, request.session)
        return session, session.handle(request)

    def check(answered):
        check_reply(answered[1])
        check_log(answered[0])

    fuzz(250, lambda rng: damaged_json(rng.choice(REQUESTS), rng, ACTS), answer, check)


@pytest.mark.parametrize("tracker", ["buds", "focus", "his", "his-plus"])
def test_any_well_formed_acts_are_tracked_and_answered(stays, tracker):
    """From either speaker, in any order, whether or not they make sense."""
    setup, types = setup_of(stays, "handcrafted", tracker), sorted(ACT_TYPES) + ["inform"] * 12
    texts = [text for text in TEXTS if text != "\ud800" and len(text) < 500]

    def item(rng):
        slot = rng.choice([*stays.ontology.slots, "", "colour"])
        values = stays.values(slot) if slot in stays.ontology.slots else ["dontcare"]
        value = rng.choice(rng.choice([values, values, values, ["dontcare", "none", None], texts]))
        return Item(slot or "this", value, rng.choice(["="] * 6 + ["!=", "<", ">="]))

    def acts(rng):
        items = (
            tuple(item(rng) for _ in range(rng.choice((0, 1, 1, 2, 4)))) for _ in range(rng.randint(1, 2))
        )
        return format_acts(tuple(Act(rng.choice(types), each) for each in items))

    def turn(rng):
        heard = [(acts(rng), rng.choice((0, 1e-300, 0.3, 0.6, 1, None))) for _ in range(rng.randint(1, 3))]
        return heard, acts(rng) if rng.random() < 0.4 else None

    def talk(turns):
        session = Session(setup, "a")
        for heard, system in turns:
            check_reply(session.act(heard, system=system))
        check_log(session)

    fuzz(8, lambda rng: [turn(rng) for _ in range(6)], None, talk)


@pytest.mark.parametrize("kind", sorted(ACT_TYPES))
def test_any_stated_reply_can_be_asked_for_again_and_does_nothing(town, kind):
    for items in ("", "area", "area=north"):
        reply = Session(setup_of(town, "handcrafted"), "a").act([("repeat()", 1)], system=f"{kind}({items})")
        check_reply(reply)
        assert reply.action is None
