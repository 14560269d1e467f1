"""The official client against `dialog-manager mcp`."""

import asyncio
import csv
import os
import sys
from datetime import date, timedelta
from pathlib import Path

import orjson
import pytest
from mcp import Client, StdioServerParameters

from dialog_manager import DialogManager
from dialog_manager.files import DATA
from dialog_manager.frontends.mcp import tool_server
from dialog_manager.importing.folder import make_domain
from dialog_manager.importing.guess import Choices
from dialog_manager.logs.log_writer import LogWriter

DAY = date.today() + timedelta(days=12 - date.today().weekday())  # a Saturday
INPUTS = {"people": 4, "date": DAY.isoformat(), "time": "19:30", "caller": "Ada Okafor"}


def talk(server, steps):
    """Each tool's result, or the text of its error."""

    async def called():
        async with Client(server) as client:
            results = [await client.call_tool(name, arguments) for name, arguments in steps]
        return [each.content[0].text if each.is_error else each.structured_content for each in results]

    return asyncio.run(called())


def test_a_table_is_booked_over_standard_input_and_output(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import json\ndef book(action):\n    print('noise')\n"
        "    open('booked', 'a').write(json.dumps(action['values']))\n    return 'R1'\n"
    )
    words = ["-m", "dialog_manager", "mcp", "--action", "book=mine:book", "--log", "calls.jsonl"]
    server = StdioServerParameters(command=sys.executable, args=words, cwd=tmp_path, env=dict(os.environ))
    about, offer, read_back, done, again = talk(
        server,
        [
            ("describe", {}),
            ("say", {"text": "an indian restaurant"}),
            ("wish", {"wishes": INPUTS, "action": "book"}),
            ("confirm", {"yes": True}),
            ("confirm", {"yes": True}),
        ],
    )
    assert about["actions"]["book"].keys() == INPUTS.keys() and "Indian" in str(about["slots"]).title()
    values = {"name": offer["venue"]["name"], **INPUTS, "people": "4"}
    assert (read_back["read_back"], read_back["action"]) == (values, None)
    assert (done["action"]["status"], done["action"]["reference"]) == ("done", "R1")
    assert "nothing to confirm" in again
    assert orjson.loads((tmp_path / "booked").read_text()) == values
    assert (tmp_path / "calls.jsonl").read_text().count('"heard"') == 3


def test_nothing_is_carried_out_without_a_yes_to_the_read_back():
    booked = []
    results = talk(
        tool_server(DialogManager.load(actions={"book": booked.append})),
        [
            ("wish", {"wishes": {"name": "Monsoon Kitchen"}}),
            ("wish", {"wishes": {"people": 4}, "action": "book"}),
            ("confirm", {"yes": True}),
            ("wish", {"wishes": INPUTS}),
            ("wish", {"wishes": INPUTS, "action": "book"}),
            ("confirm", {"yes": True, "conversation": "another"}),
            ("confirm", {"yes": False}),
            ("wish", {"wishes": {}, "action": "fly"}),
        ],
    )
    assert results[1]["ask"] == ["date"] and results[3]["read_back"] and results[4]["read_back"]
    assert "no action 'fly'" in results[-1] and booked == []


def test_typed_wishes_give_the_tables_rows_and_what_was_ignored(town):
    with (DATA / "database/town_info.csv").open(encoding="utf-8") as file:
        table = [row for row in csv.DictReader(file) if row["type"] == "hotel" and row["area"] != "centre"]
    names = [row["name"] for row in table if int(row["stars"]) >= 3]
    found, either = talk(
        tool_server(DialogManager(town)),
        [
            ("wish", {"wishes": {"type": "hotel", "stars": ">=3", "area": "!=centre", "pets": True}}),
            ("wish", {"wishes": {"food": ["thai", "greek"]}, "conversation": "another"}),
        ],
    )
    assert (found["matches"], [row["name"] for row in found["rows"]]) == (len(names), names[:5])
    assert found["ignored"] == ["pets=yes"]
    assert {row["food"] for row in either["rows"]} <= {"thai", "greek"} and either["rows"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_booking_is_told_though_the_log_cannot_be_written():
    with LogWriter(Path("/dev/full")) as log:
        *_, done = talk(
            tool_server(DialogManager.load(actions={"book": lambda order: "R1"}), log),
            [
                ("wish", {"wishes": {"name": "Monsoon Kitchen", **INPUTS}, "action": "book"}),
                ("confirm", {"yes": True}),
            ],
        )
    assert done["action"]["reference"] == "R1"


def test_a_wish_for_the_nearest_or_an_open_one_orders_the_rows_and_names_none(tmp_path):
    daily = "Mo-Su 08:00-20:00"
    (table := tmp_path / "cafes.csv").write_text(
        f"name,opening hours,latitude,longitude\nFar,{daily},52.3,0.1\nBramble,Mo 03:00-04:00,52.2,0.1\n"
        f"Near,{daily},52.21,0.1\nMiddle,{daily},52.25,0.1\n"
    )
    make_domain(str(table), tmp_path / "cafes", Choices(roles={"opening hours": "detail"}))
    is_open, near, named = talk(
        tool_server(DialogManager.load(tmp_path / "cafes")),
        [
            ("say", {"text": "one that is open on Tuesday at 3 pm"}),
            ("say", {"text": "the nearest to Bramble"}),
            ("wish", {"wishes": {"name": "Far"}}),
        ],
    )
    assert (is_open["matches"], "name" in is_open["wishes"]) == (3, False)
    assert [row["name"] for row in near["rows"]] == ["Near", "Middle", "Far"]
    assert (named["matches"], named["wishes"]["name"]) == (1, ["Far"])
