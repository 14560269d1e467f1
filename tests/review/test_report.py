import asyncio
import re
from pathlib import Path

import orjson
import pytest

from dialog_manager import DialogManager
from dialog_manager.errors import DialogManagerError
from dialog_manager.frontends.service import Service
from dialog_manager.logs.protocol import parse_request
from dialog_manager.store.dialogues import Scope, Selection, Store

OFFER = "an indian restaurant"
BOOKING = [OFFER, "book it for 4 tomorrow at 7pm", "it's Ada Okafor", "yes", "bye"]
CALLS = {
    "served": [OFFER, "what's the address", "thanks, bye"],
    "served:unceremoniously": [OFFER, "phone number"],
    "served:after a correction": [OFFER, "no, thai", "what's the address", "bye"],
    "booked": BOOKING,
    "given_up:no match": ["thai food in the north", "bye"],
    "given_up:half booked": BOOKING[:2],
    "given_up:unanswered": ["a hotel"],
    "stuck": ["blorp", "blorp", "blorp"],
}


def report(run, *options):
    return orjson.loads(run("report", "calls.jsonl", "--json", *options).stdout)


def test_each_call_gets_its_outcome(run, hold):
    hold(CALLS)
    found = report(run)
    assert {call["session"]: call["outcome"] for call in found["calls"]} == {
        session: session.partition(":")[0] for session in CALLS
    }
    assert (found["lost"], found["corrections"], found["turns"]) == (4, 1, sum(map(len, CALLS.values())))
    assert re.search(r"given up .* 3 +38%", run("report", "calls.jsonl").stdout)


def test_a_call_that_goes_to_a_person_is_handed_over(run, hold):
    Path("teas.csv").write_text("name,colour\nAssam,black\nSencha,green\nCeylon,black\nMatcha,green\n")
    run("domain", "init", "teas.csv", "--out", "teas")
    (ontology := Path("teas/ontology.toml")).write_text("handover = true\n" + ontology.read_text())
    hold({"a": ["let me talk to a person"]}, "--domain", "teas")
    assert report(run)["outcomes"]["handed_over"] == 1


def test_what_loses_most_calls_comes_first_and_wordings_are_grouped(run, hold):
    hold(
        {
            "1": ["blorp the wibble", "blorp the wibble"],
            "2": ["wibbles blorp please"],
            "3": ["thai food in the north"],
            **{f"served {n}": ["martian food", OFFER, "address", "bye"] for n in range(3)},
        }
    )
    assert [(line["kind"], line["what"], line["lost"], line["calls"]) for line in report(run)["mend"]] == [
        ("not_understood", "blorp the wibble", 2, 2),
        ("no_match", "area=north, food=thai, type=restaurant", 1, 1),
        ("ignored", "food=martian", 0, 3),
    ]


def test_a_rating_takes_no_turn_and_may_follow_the_goodbye(run, hold):
    replies = hold({"a": [OFFER, {"rating": 1}, "address", "bye", {"rating": 0}, OFFER]})
    assert [reply["turn"] for reply in replies] == [1, 1, 2, 3, 3, 1]
    assert replies[1]["belief"] == replies[0]["belief"] and replies[1]["text"] == ""
    found = report(run)
    assert [(call["turns"], call["rating"]) for call in found["calls"]] == [(3, 0), (1, None)]
    assert (found["outcomes"]["served"], found["lost"]) == (2, 1)


@pytest.mark.parametrize("rating", [5, -0.1, "good", True])
def test_a_rating_is_from_0_to_1(rating):
    with pytest.raises(DialogManagerError, match="rating"):
        parse_request({"session": "a", "rating": rating})


def test_the_store_keeps_a_rating(run, town):
    service, scope = Service(DialogManager(town), Store("store.db"), "town"), Scope("town", "", "")

    async def call():
        async with service.running():
            with pytest.raises(DialogManagerError, match="no dialogue to rate"):
                await service.turn(scope, parse_request({"session": "a", "rating": 1}))
            for fields in ({"text": OFFER}, {"rating": 0.2}, {"text": "bye"}, {"rating": 0.75}):
                await service.turn(scope, parse_request({"session": "a", **fields}))
            return b"".join(service.store.export(Selection()))

    Path("calls.jsonl").write_bytes(asyncio.run(call()))
    assert [(call["turns"], call["rating"]) for call in report(run)["calls"]] == [(2, 0.75)]


PERSONAL = {
    "+447700900555": BOOKING,
    "unasked": [
        "my name is Bob Smithers, call me on 07700 900123",
        "oh seven seven double oh nine double oh",
    ],
    "misheard": [*BOOKING[:2], {"asr": [["tariq ramzan", 0.6], ["derek ransom", 0.3]]}, "no, R-A-M-Z-A-A-N"],
}
SECRETS = r"(?i)\bada\b|okafor|bob|smithers|7700|900123|seven seven|tariq|ramza|derek|ransom|R-A-M"


@pytest.mark.parametrize("domain", [(), ("--domain", "town-info")])
def test_names_and_numbers_are_masked_everywhere_by_default(run, hold, domain):
    hold(PERSONAL | {"venue": [OFFER, "phone number"]})
    commands = [("report", "--html", "r.html"), ("report", "--json"), ("mask",), ("script",)]
    shown = [run(name, "calls.jsonl", *rest, *domain).stdout for name, *rest in commands]
    page = Path("r.html").read_text()
    assert re.findall(SECRETS, "".join([*shown, page])) == []
    assert "Monsoon Kitchen for 4 people" in page and "01632 960" in page
    assert "Okafor" in run("report", "calls.jsonl", "--json", "--no-mask").stdout


def test_a_masked_log_is_understood_as_the_real_one_was(run, hold):
    hold({"a": [*BOOKING, {"rating": 1}]})
    run("mask", "calls.jsonl", "--out", "masked.jsonl")
    replayed = orjson.loads(run("replay", "masked.jsonl", "--afresh", "--json").stdout)
    assert (replayed["same_act"], replayed["read_otherwise"]) == (5, 0)
    with pytest.raises(DialogManagerError, match="cannot be undone"):
        run("mask", "calls.jsonl", "--out", "calls.jsonl")


def test_a_callers_text_stays_text(run, hold):
    hold({"<i>": ["<script>blorp</script> \x1b[2J"]})
    assert "\x1b" not in run("report", "calls.jsonl", "--html", "r.html").stdout
    page = Path("r.html").read_text()
    assert "&lt;script&gt;" in page and "<script" not in page
    with pytest.raises(DialogManagerError, match="not a report"):
        run("report", "calls.jsonl", "--html", "calls.jsonl")


def test_phrases_of_one_meaning_are_one_fault_and_a_call_counts_once(run, hold, encoder, monkeypatch):
    hold({"1": ["is it raining", "how is the weather"], "2": ["how is the weather"], "3": ["tell me a joke"]})
    monkeypatch.setattr("dialog_manager.review.report.find_encoder", lambda: encoder)
    assert [(line["wordings"], line["calls"]) for line in report(run)["mend"]] == [
        (["how is the weather", "is it raining"], 2),
        (["tell me a joke"], 1),
    ]


def heard_as(text, *acts):
    return {"asr": [[text, 1.0]], "acts": list(acts)}


def test_what_callers_reword_correct_or_confirm_is_proposed_as_an_example(run, hold):
    hold(
        {
            **{f"again {n}": ["blorp the wibble", OFFER] for n in range(2)},
            "outvoted": ["Blorp the wibble", "a hotel"],
            "corrected": [heard_as("a plonk", ["inform(type=hotel)", 1]), "no, a bar"],
            "confirmed": [heard_as("a glurb", ["inform(type=bar)", 0.7]), "yes"],
            "thought again": [OFFER, "no, thai"],
            "second choice": ["martian food", OFFER],
            "left": ["zibble", "goodbye"],
            "personal": ["zork 07700 900123", OFFER],
        },
        "--policy",
        "handcrafted",
    )
    lines = run("report", "calls.jsonl", "--propose").stdout.splitlines()
    assert lines == [
        "# reworded in 2 calls",
        "blorp the wibble => inform(food=indian,type=restaurant)",
        "# corrected in 1 call",
        "a plonk => inform(type=bar)",
        "# confirmed in 1 call",
        "a glurb => inform(type=bar)",
    ]
    assert lines[1] in run("report", "calls.jsonl").stdout


def test_a_log_can_be_masked_as_it_is_written(run, hold, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    early = {"early": ["Okafor here", *BOOKING[:3], {"rating": 0.5}]}
    calls = PERSONAL | early | {"+447700900555": [*BOOKING, {"rating": 1}]}
    assert any("Okafor" in reply["text"] for reply in hold(calls, "--mask"))
    assert re.findall(SECRETS, Path("calls.jsonl").read_text()) == []
    found = report(run)
    assert (found["dialogues"], found["outcomes"]["booked"], found["ratings"]["count"]) == (4, 1, 2)
