"""No offer passes over a wish in silence, under any policy or tracker."""

import csv
import random

import pytest

from dialog_manager import DialogManager, compiled
from dialog_manager.acts import Item
from dialog_manager.belief.state import clear
from dialog_manager.domain.domain import Domain
from dialog_manager.importing.folder import make_domain

VALUES = {
    "colour": ["red", "green", "blue", "grey"],
    "wood": ["oak", "ash", "elm"],
    "town": ["ayr", "ely", "rye", "wem", "looe"],
    "finish": ["wax", "oil"],
}


class Whimsical:
    """Takes any action that the mask allows, and an offer where it can."""

    def __init__(self, domain):
        self.chance = random.Random(0)

    def weigh(self, index, situation, weights):
        weights[:] = [self.chance.random() * (2 if action < 3 else 1) for action in range(len(weights))]


class Deaf:
    def __init__(self, domain):
        pass

    def reset(self, index, belief):
        clear(index, belief)

    def update(self, index, observation, belief):
        pass


def random_table(folder, chance):
    """Some cells are empty, and the system never asks about the finish."""
    rows = {
        f"Chair {number}": {slot: chance.choice([*values, *values, ""]) for slot, values in VALUES.items()}
        for number in range(chance.choice([6, 20, 70]))
    }
    with (folder / "chairs.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [["name", *VALUES], *([name, *row.values()] for name, row in rows.items())]
        )
    slots = "".join(
        f'[slots.{slot}]\nvalues = {values}\nrole = "{"search" if slot == "finish" else "ask"}"\n'
        for slot, values in VALUES.items()
    )
    (folder / "ontology.toml").write_text(f'database = "chairs.csv"\n[slots.name]\nrole = "search"\n{slots}')
    return Domain.load(folder), rows


def random_list(chance):
    def act():
        slot = chance.choice(list(VALUES))
        wish = f"inform({slot}{chance.choice(['=', '=', '=', '!='])}{chance.choice(VALUES[slot])})"
        return chance.choice([wish] * 8 + ["reqalts()", "reqalts()", "affirm()", "negate()", "request(wood)"])

    best = chance.choice([1.0, chance.uniform(0.55, 0.95), chance.uniform(0.05, 0.45)])
    return [(act(), best), *((act(), min(best, 1 - best) * chance.random() / 2) for _ in range(2))]


def breaks(row, item):
    return row[item.slot] != item.value if item.op == "=" else row[item.slot] in (item.value, "")


class Caller:
    """What a caller has probably said, kept without the product."""

    def __init__(self):
        self.refused, self.denied, self.unraised, self.checked = set(), set(), {}, None

    def says(self, top):
        act = top.acts[0]
        answer = self.checked if act.type in ("affirm", "negate") else None
        if top.score < 0.5 or not (item := answer or (act.type == "inform" and act.items[0])):
            return
        value = Item(item.slot, item.value)
        if item.op == "=" and act.type != "negate":
            self.refused, self.denied = self.refused - {value}, self.denied - {value}
            self.unraised[item.slot] = value
        else:
            (self.denied if answer else self.refused).add(value)
            self.unraised = {slot: each for slot, each in self.unraised.items() if each != value}

    def hears(self, reply):
        """Once the system has put a wish to the caller, or owned up to it, the tracker judges it."""
        move = reply.acts[0]
        puts = move.type in ("confirm", "select") or Item("name", "none") in move.items
        raised = {*map(str, move.items if puts else ()), *reply.ignored}
        self.unraised = {slot: item for slot, item in self.unraised.items() if str(item) not in raised}
        self.checked = move.items[0] if move.type == "confirm" else None

    def wishes(self, belief):
        likely = {
            Item(slot, value)
            for slot, own in belief.goal.items()
            for value, p in own.items()
            if p > 0.5 and value != "dontcare"
        }
        refusals = {Item(item.slot, item.value, "!=") for item in self.refused}
        return {*self.unraised.values(), *refusals, *(likely - self.refused - self.denied)}


PAIRS = [("handcrafted", "buds"), ("shared", None), ("handcrafted", "his-plus"), ("shared", "focus")]


@pytest.mark.parametrize(("policy", "tracker"), [*PAIRS, (Whimsical, "buds"), (Whimsical, Deaf)])
def test_an_offer_meets_the_wishes_or_says_which_it_does_not(tmp_path, policy, tracker):
    compiled.enable()
    chance, offers, admissions = random.Random(15), 0, 0
    for _ in range(8):
        domain, rows = random_table(tmp_path, chance)
        manager = DialogManager(domain, policy, tracker)
        for _ in range(25):
            session, caller = manager.session(), Caller()
            while len(session.turns) < 10 and not session.ended:
                reply = session.act(random_list(chance))
                caller.says(reply.heard[0])
                if session.last_turn.venue and reply.decision.action in ("offer", "alternative"):
                    row = rows[reply.venue["name"]]
                    broken = {str(item) for item in caller.wishes(reply.belief) if breaks(row, item)}
                    assert broken <= set(reply.ignored), "\n".join(
                        str(turn.to_json()) for turn in session.turns
                    )
                    offers, admissions = offers + 1, admissions + bool(broken)
                caller.hears(reply)
    assert offers > max(100, 10 * admissions)


@pytest.mark.parametrize(("policy", "tracker"), [*PAIRS, ("nabc", None), ("enac", None), (Whimsical, "buds")])
def test_a_faint_hypothesis_does_not_change_the_venue(town, policy, tracker):
    chance, manager = random.Random(1), DialogManager(town, policy, tracker)
    faint = ["reqalts()", "inform(area=north)", 'inform(name="Sakura")', "inform(food!=indian)", "negate()"]
    for _ in range(100):
        session = manager.session()
        session.act("inform(food=indian)|inform(type=restaurant)|inform(pricerange=moderate)")
        if first := session.act("reqalts()").venue:
            reply = session.act([("request(phone)", chance.uniform(0.1, 0.6)), (chance.choice(faint), 0.04)])
            assert reply.acts[0].type != "inform" or reply.venue == first


@pytest.fixture(params=["shared", "handcrafted", "nabc"])
def session(request, town):
    return DialogManager(town, request.param).session()


def test_two_spoken_wishes_that_no_venue_meets_get_no_offer(session):
    session.hear([("thai food please", 0.85)])
    reply = session.hear([("in the west", 0.85)])
    assert reply.venue is None
    assert reply.acts[0].type in ("confirm", "request") or "name=none" in reply.act


def test_wishes_are_believed_although_no_venue_meets_them(session):
    reply = session.hear([("a cheap russian restaurant in the north near the castle with jazz", 0.75)])
    assert reply.venue is None
    assert next(iter(reply.belief.goal["food"])) == "russian"
    assert reply.acts[0].type in ("confirm", "request") or "name=none" in reply.act


def test_a_close_call_is_put_to_the_user(session):
    session.hear([("a cheap hotel", 0.7)])
    assert (
        session.hear([("in the north", 0.5), ("in the south", 0.45)]).act == "select(area=north,area=south)"
    )


def test_an_unsure_refusal_outweighs_its_opposite(session):
    session.hear([("a restaurant in the centre", 0.92)])
    reply = session.hear([("not chinese", 0.6), ("chinese", 0.3)])
    assert reply.belief.excluded == {"food": ("chinese",)}
    assert (reply.venue or {}).get("food") != "chinese"


def test_what_cannot_be_used_is_named_and_the_rest_goes_on(session):
    reply = session.act("inform(area=nort,pets=yes,stars=4)")
    assert reply.to_dict()["ignored"] == ["area=nort", "pets=yes"]
    assert "nort" in reply.text and "pets" in reply.text
    assert next(iter(reply.belief.goal["stars"])) == "4"


MENU = """Name,Course,Price,Allergens
Satay Skewers,starter,£6,Peanuts; soy
Walnut Salad,starter,£5,Tree nuts
Tomato Soup,starter,£4,none
Pad Thai,main,£11,Peanuts; egg
Mystery Curry,main,£10,
Fish Pie,main,£12,Fish; milk
Pecan Pie,dessert,£6,Tree nuts; egg; gluten
Sorbet,dessert,£4,none
"""


def test_an_empty_cell_does_not_meet_a_refusal_and_none_does(tmp_path):
    (tmp_path / "menu.csv").write_text(MENU, "utf-8")
    make_domain(tmp_path / "menu.csv", tmp_path / "menu")
    manager = DialogManager.load(tmp_path / "menu")
    session = manager.session()
    assert session.say("a main without peanuts").venue["name"] == "Fish Pie"
    reply = session.say("and no fish")
    assert reply.venue is None
    assert "I don't have the allergens for Mystery Curry" in reply.text
    assert manager.session().say("a dessert without egg").venue["name"] == "Sorbet"
