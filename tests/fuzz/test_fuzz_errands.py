"""What an owner writes for actions, answers and examples, and what a telephone line sends."""

import json
import tomllib

import pytest

from dialog_manager.domain.domain import Domain
from dialog_manager.engine.session import Session
from dialog_manager.importing.check import check_domain
from dialog_manager.language.wording import wording_faults
from dialog_manager.learning.understanding.teaching import teach
from dialog_manager.logs.protocol import parse_request
from tests.fuzz.dialogues import check_log, check_reply, setup_of
from tests.fuzz.mutation import damaged, damaged_bytes, damaged_json, damaged_text, fuzz
from tests.fuzz.test_fuzz_domains import toml

NOW = "2027-03-13T10:00:00+00:00"
TABLE = """name,food,hours,position,starts,opened
Lotus,thai,Mon-Sat 12-22,"52.2, 0.12",19:30,2027-03-14
Roma,italian,daily 9am-5pm,"52.3, 0.13",08:00,2027-04-20
"""
ONTOLOGY = tomllib.loads("""
database = "table.csv"
entity = "restaurant"
timezone = "Europe/London"
handover = "the front desk"
actions.book.needs = ["name", "people", "date", "time", "caller", "phone", "seat"]
actions.book.label = "book a table"
answers.parking = { examples = ["where can I park?"], text = "Behind the church." }

[slots]
name = { role = "search" }
food = { essential = true }
hours = { role = "search", kind = "hours" }
position = { role = "detail", kind = "place" }
starts = { role = "search", kind = "time" }
opened = { role = "search", kind = "date", day_first = true }
people = { role = "input", kind = "number", min = "1", max = "8" }
date = { role = "input", kind = "date", max = "2027-12-31" }
time = { role = "input", kind = "time", min = "12:00" }
caller = { role = "input", kind = "person", wording = { request = "Your {label}?" } }
phone = { role = "input", kind = "phone", region = "GB" }
seat = { role = "input", values = ["inside", "outside"] }
""")
WORDS = [
    *ONTOLOGY["slots"], "input", "ask", "detail", "number", "boolean", "date", "time", "hours", "place",
    "person", "phone", "ZZ", "UTC", "29:59", "0001-01-01", "9999-12-31", "book", "food.name",
]  # fmt: skip
CALL = [
    "thai food near me, open on Sunday", "where can I park?", "book a table at Lotus",
    "for 4 on Monday at 7 pm", "Ada Okafor", "01632 960001", "outside", "help", "yes", "a person, please",
]  # fmt: skip
EXAMPLES = """# slang
pasta => inform(food=italian)
{request(food)} a hot one => inform(food=thai,starts>19:00)
spin => count()
"""
TAUGHT = {
    "kind": "understanding",
    "format": 1,
    "phrases": [{"words": "pasta", "slot": "food", "value": "italian"}, {"words": "grub", "slot": "food"}],
    "weights": {"food=thai: said as thai": {"WANTED": 0.5}, "food: after not": {"REFUSED": 1.0}},
    "sentences": {"spin": "count()", "usual": "inform(food=thai,starts>19:00)"},
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "table.csv").write_text(TABLE)
    (tmp_path / "ontology.toml").write_bytes(toml(ONTOLOGY))
    return tmp_path


def talk(setup, texts):
    session = Session(setup, "a")
    for text in texts:
        request = {"session": "a", "text": text, "now": NOW, "position": [52.2, 0.1]}
        check_reply(reply := session.handle(parse_request(request)))
    check_log(session)
    return reply


def loaded(folder):
    setup = setup_of(Domain.load(folder), "handcrafted")
    for language in (setup.language, *setup.language.tasks.values()):  # what is broken is refused here
        _ = language.table_generation, language.understander
    return setup


def test_the_undamaged_call_makes_its_booking(folder):
    assert talk(loaded(folder), CALL[:-1]).action["values"]["seat"] == "outside"


def test_a_limit_may_be_one_of_tomls_own_dates_or_times(folder):
    text = (folder / "ontology.toml").read_text().replace('"2027-12-31"', "2027-12-31")
    (folder / "ontology.toml").write_text(text.replace('"12:00"', "12:00:00"))
    inputs = Domain.load(folder).ontology.inputs
    assert (inputs["date"].max, inputs["time"].min) == ("2027-12-31", "12:00")


def test_an_ontology_with_damaged_actions_holds_a_call_or_is_refused(folder):
    def load(data):
        (folder / "ontology.toml").write_bytes(data)
        check_domain(folder, None, wording_faults)
        return loaded(folder)

    fuzz(25, lambda rng: toml(damaged(ONTOLOGY, rng, WORDS)), load, lambda setup: talk(setup, CALL))


def test_a_damaged_list_of_tasks_holds_a_call_or_is_refused(folder):
    (root := folder / "town").mkdir()
    tasks = {
        "tasks": {"eat": "..", "dine": "../ontology.toml"},
        "actions": {"order": {"needs": ["eat.name"]}},
    }

    def load(data):
        (root / "ontology.toml").write_bytes(data)
        check_domain(root, None, wording_faults)
        return loaded(root)

    def make(rng):
        return toml(damaged(tasks, rng, ["..", ".", "eat", "eat.people", "dine.food"]))

    fuzz(12, make, load, lambda setup: talk(setup, CALL[:3]))


def test_damaged_examples_are_learnt_or_refused(folder):
    def load(data):
        (folder / "examples.txt").write_bytes(data)
        teach(folder)

    def use(_):
        talk(loaded(folder), ["pasta", "spin"])

    fuzz(12, lambda rng: damaged_bytes(EXAMPLES.encode(), rng), load, use)


def test_a_damaged_file_of_what_was_taught_is_used_or_refused(folder):
    def load(data):
        (folder / "understanding.json").write_bytes(data)
        return loaded(folder)

    def use(setup):
        talk(setup, ["pasta", "not thai, what grub is it?", "the usual", "usual", "spin"])

    fuzz(25, lambda rng: damaged_json(TAUGHT, rng, WORDS), load, use)


def test_any_keys_and_interruptions_in_a_booking_are_answered_or_refused(folder):
    setup = loaded(folder)
    keys = ["1", "2", "0", "#", "*", "4#", "1930", "2460", "1503", "3102", "01632960001", "9" * 64, "A", ""]

    def make(rng):
        def request():
            said = rng.choice(
                [{"dtmf": rng.choice(keys)}, {"asr": rng.choice([[], ["um"], ["but not"], ["yes"]])}]
            )
            more = {"interrupted": rng.random(), "utterance": rng.choice(["continues", "ended"]), "rating": 1}
            return said | {key: value for key, value in more.items() if rng.random() < 0.3}

        return rng.randrange(len(CALL)), [request() for _ in range(4)], damaged_text("For how many", rng)

    def use(made):
        start, requests, noise = made
        session = Session(setup, "a")
        reply = session.start()
        for fields in (*({"text": text} for text in CALL[2:start]), *requests):
            if (share := fields.get("interrupted")) is not None:
                spoken = reply.speech[: int(share * len(reply.speech))] if share > 0.2 else noise
                fields = fields | {"interrupted": spoken.replace("\ud800", "")}
            reply = session.handle(parse_request({"session": "a", "now": NOW, **fields}))
            assert reply.text or reply.passed
            json.dumps(reply.to_dict())
        check_log(session)

    fuzz(20, make, None, use)
