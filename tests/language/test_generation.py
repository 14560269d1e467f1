import random
import re

import pytest

from dialog_manager.acts import DONTCARE, NONE, Act, Item, parse_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.errors import DomainError
from dialog_manager.language.generation import Generation
from dialog_manager.language.message import Message, Relaxation, counted
from dialog_manager.language.wording import wording_faults


def say(domain, acts, *remarks):
    return Generation(domain).say(Message(parse_acts("|".join([acts, *remarks]))))


def reworded(domain, wording=None, **slots):
    ontology = domain.ontology
    changed = {name: ontology.slots[name].model_copy(update={"wording": own}) for name, own in slots.items()}
    update = {"wording": wording or {}, "slots": {**ontology.slots, **changed}}
    return Domain(ontology.model_copy(update=update), domain.venues)


def test_an_offer_says_why_it_fits(town):
    offer = 'inform(name="Sakura",type=restaurant,food=japanese,area=centre,pricerange=expensive,drinks=beer)'
    assert say(town, offer) == "Sakura is an expensive Japanese restaurant in the centre serving beer."


def test_an_answer_does_not_repeat_the_offer(town):
    answer = 'inform(name="Sakura",food=japanese,addr="20 Guildhall Lane",phone="01632 960404")'
    expected = "The address of Sakura is 20 Guildhall Lane, and its phone number is 01632 960404."
    assert say(town, answer, "asked(addr,phone)") == expected


def test_a_yes_or_no_question_gets_the_verdict_and_the_true_value(town):
    reply = say(town, 'inform(name="Sakura",area=centre)', "no(area=north)")
    assert reply == "No, Sakura is in the centre."


def test_an_empty_cell_gets_no_verdict(town):
    reply = say(town, 'inform(name="Sakura",music=none)', "no(music=jazz)")
    assert reply.startswith("I don't have")


def test_no_match_names_the_ways_forward_and_proposes_the_first(town):
    ways = "relax(area=east,area=south,=3)|relax(food=indian,=1)"
    assert say(town, "inform(name=none,type=restaurant,food=thai,area=north)", ways) == (
        "Sorry, I don't know of any Thai restaurant in the north. "
        "I do have Thai restaurants in the east or the south. I also have an Indian restaurant in the north. "
        "Shall I try another area?"
    )


def test_the_last_alternative_ends_with_that_is_all(town):
    assert say(town, 'inform(name=none,name!="Sakura",food=japanese)').startswith("That is all")


def test_a_question_acknowledges_and_gives_examples(town):
    reply = say(town, "request(area)", "noted(food=thai)|examples(area=north,area=south)")
    assert (
        reply == "All right, a Thai place. Which part of town would you like? "
        "For example, you could say north or south."
    )


@pytest.mark.parametrize(
    "acts", ["repeat()", "request(area)", "unsupported()", "inform(name=none,food=thai)"]
)
def test_the_second_time_is_worded_differently(town, acts):
    assert say(town, acts) != say(town, acts, "attempt(=1)")


@pytest.mark.parametrize(
    ("constraints", "description"),
    [
        ("hasinternet=yes,has_garden=no", "a flat with internet but without a garden"),
        ("childrenallowed=no,city=York", "a flat in York that does not allow children"),
        (
            "bedrooms>=2,price_per_night<500",
            "a flat with at least 2 bedrooms and a price per night of less than £500",
        ),
        ("year>=1950", "a flat from 1950 or later"),
        ("bedrooms>=1,bedrooms<=3", "a flat with between 1 and 3 bedrooms"),
        ("bedrooms=1,colour=red,colour=grey", "a red or grey flat with 1 bedroom"),
        ("city!=York,viewrating=good", "a flat with a good view rating that is not in York"),
    ],
)
def test_a_table_is_worded_from_its_column_names(flats, constraints, description):
    assert say(flats, f"confirm({constraints})") == f"You are looking for {description}, is that right?"


def test_braces_and_markup_in_a_cell_stay_text(flats):
    assert "{name} <b>Mews</b>" in say(flats, 'inform(name="{name} <b>Mews</b>",city=Leeds,phone=none)')


def test_a_domain_replaces_templates(town):
    domain = reworded(
        town, {"bye": "Cheerio from the {entity} finder."}, pricerange={"phrase": "at {value} rates"}
    )
    assert say(domain, "bye()") == "Cheerio from the place finder."
    assert "a place at cheap rates" in say(domain, "confirm(pricerange=cheap)")


@pytest.mark.parametrize(
    ("wording", "slot", "fault"),
    [
        ({"helo": "Hi."}, {}, "wording.helo: no such template; did you mean 'hello'?"),
        ({"hello": "Hi {user}."}, {}, "wording.hello: {user} is not known here"),
        ({"hello": "Hi {entity.__class__}."}, {}, "wording.hello: {entity.__class__} is not known here"),
        ({"hello": " "}, {}, "wording.hello: the template is empty"),
        ({}, {"phrase": "in {value"}, "slots.area.wording.phrase: a brace is not matched"),
        ({}, {"phrase.moon": "up there"}, "slots.area.wording.phrase.moon: the slot has no value 'moon'"),
    ],
)
def test_a_broken_template_is_reported_with_its_place(town, wording, slot, fault):
    domain = reworded(town, wording, area=slot)
    assert [found[: len(fault)] for found in wording_faults(domain)] == [fault]
    with pytest.raises(DomainError, match=re.escape(fault)):
        Generation(domain)


def random_message(domain, rng):
    slots = [*domain.ontology.slots, "foreign"]

    def item():
        slot = rng.choice(slots)
        values = [value for value in domain.values(slot) if "{" not in value] if slot != "foreign" else ["x"]
        value = rng.choice([None, DONTCARE, NONE, *rng.choices(values or ["x"], k=5)])
        return Item(slot, value, rng.choice(["=", "=", "=", "!=", ">="]) if value in values else "=")

    types = "hello request confirm select confreq inform inform inform reqmore repeat bye help options count"
    act_type = rng.choice([*types.split(), "unknown", "unsupported", "restart", "null", "affirm"])
    items = [item() for _ in range(rng.randint(0, 4))]
    remarks = [
        Act("asked", tuple(Item(each.slot) for each in items[: rng.randint(0, 2)])),
        *[Act("new")] * rng.randint(0, 1),
        *(Relaxation(each.slot, 2, ()).act() for each in items[: rng.randint(0, 2)]),
        Act(rng.choice(["unmet", "ignored", "mark"]), tuple(items[: rng.randint(0, 1)])),
    ]
    numbers = *counted("total", rng.randint(0, 9)), *counted("attempt", rng.randint(0, 3))
    return Message((Act(act_type, tuple(items)), *remarks, *numbers))


def assert_whole_sentences(domain):
    rng, generation = random.Random(0), Generation(domain)
    for _ in range(3000):
        text = generation.say(message := random_message(domain, rng))
        assert re.fullmatch(r"[A-Z0-9].*[.?!]", text), (message, text)
        assert not re.search(r"[{}|_]|\b(None|none|dontcare|true|false)\b|  | [.?]\s|\.\.$", text), (
            message,
            text,
        )


def test_any_act_is_whole_sentences(town, flats):
    assert_whole_sentences(town)
    assert_whole_sentences(flats)


def test_any_act_of_a_published_domain_is_whole_sentences(published):
    for domain in published.values():
        assert_whole_sentences(domain)


@pytest.mark.parametrize(
    ("unit", "said"), [("£ pcm", "£700 pcm"), ("€/night", "€700/night"), ("kg", "700 kg")]
)
def test_a_unit_stands_where_people_write_it(town, unit, said):
    slots = {**town.ontology.slots, "stars": town.ontology.slots["stars"].model_copy(update={"unit": unit})}
    domain = Domain(town.ontology.model_copy(update={"slots": slots}), town.venues)
    assert said in say(domain, "confirm(stars>=700)")
