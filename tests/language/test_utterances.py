import random

import pytest

from dialog_manager.acts import DONTCARE, Act, Item, parse_acts
from dialog_manager.language.understanding import Understanding
from dialog_manager.language.utterances import Utterances

PLAIN = (
    "hello bye thankyou affirm negate ack reqalts reqmore repeat restart help options count unsupported null"
)


def random_act(domain, rng):
    slots = domain.ontology.slots
    goals = [name for name in domain.ontology.goal_slots if name != "name"]

    def item(slot, op="="):
        return Item(slot, rng.choice(domain.values(slot)), op)

    slot = rng.choice(goals)
    kind = slots[slot].kind
    choices = [
        Act("inform", tuple(map(item, rng.sample(goals, rng.randint(1, 3))))),
        Act("inform", (Item(slot, DONTCARE),)),
        Act("inform", (item("name"),)),
        Act("request", tuple(map(Item, rng.sample(list(slots), 2)))),
        Act(rng.choice(PLAIN.split())),
    ]
    if kind != "boolean":
        choices += [
            Act("inform", (item(slot, rng.choice(["<", ">="]) if kind == "number" else "!="),)),
            Act("confirm", (item(slot),)),
            Act("options", (Item(slot),)),
            Act("deny", tuple(Item(slot, value) for value in rng.sample(domain.values(slot), 2))),
        ]
    return rng.choice(choices)


def misread(domain):
    rng, utterances, understanding = random.Random(0), Utterances(domain), Understanding(domain)
    wrong = []
    for variant in range(1000):
        act = random_act(domain, rng)
        text = utterances.say((act,), variant)
        heard = understanding.text(text, parse_acts("reqmore()"))[0].acts
        if [(each.type, set(each.items)) for each in heard] != [(act.type, set(act.items))]:
            wrong.append(f"{act} said as {text!r} is read as {'|'.join(map(str, heard))}")
    return wrong


def test_what_a_user_says_in_town_is_read_back(town):
    assert len(wrong := misread(town)) <= 2, wrong  # of 1,000


def test_what_a_user_says_of_an_unprepared_table_is_read_back(flats):
    assert len(wrong := misread(flats)) <= 2, wrong


@pytest.mark.parametrize("name", ["dstc3", "laptops"])
def test_nearly_all_that_a_user_says_in_a_published_domain_is_read_back(published, name):
    # Some of their names are also landmarks or values, and cannot be told apart.
    assert len(misread(published[name])) <= 10


def test_the_variant_chooses_the_wording(town):
    acts = parse_acts("inform(food=thai,area=north)")
    assert len({Utterances(town).say(acts, variant) for variant in range(4)}) == 4
