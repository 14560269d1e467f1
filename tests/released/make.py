"""Writes the folder of a release: `python -m tests.released.make`, once, on the commit that is released.

It holds a small file of each stored format, and `expected.json`, which is what that release did with them.
A folder is never made again, since the point is that an older release wrote it.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

import httpx
import orjson

from dialog_manager.acts import format_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.engine.manager import DialogManager
from dialog_manager.engine.plugins import DEFAULT_POLICY, SHIPPED
from dialog_manager.learning.learner import Task
from dialog_manager.learning.training import Training
from dialog_manager.logs.protocol import parse_request
from dialog_manager.simulation.simulator import Simulator

HERE = Path(__file__).parent
COMMAND = [sys.executable, "-m", "dialog_manager"]
TOKEN = "a-token-for-the-released-store"
CENTURY = 100 * 365 * 86_400

EDITS = """
[slots.area.synonyms]
south = ["by the coast"]

[slots.area.wording]
request = "Which side of the county?"

[wording]
hello = "Welcome to the stays line!"
"""
# Acts and not text, so that better understanding and wording change nothing that is compared.
CALL = [
    {"acts": [["inform(type=hotel)", 0.55], ["inform(type=campsite)", 0.3]]},
    {"acts": [["inform(type=hotel,area=north)", 0.6], ["inform(area=south)", 0.25]]},
    {"acts": [["affirm()", 0.5], ["negate()", 0.2]], "asr": [["north", 0.6], ["south", 0.3]]},
    {"acts": [["inform(stars>=3)", 0.7], ["inform(stars=2)", 0.1]]},
    {"acts": [["inform(dogs_allowed=yes)", 0.9]], "system": "request(dogs_allowed)"},
    {"acts": [["request(phone)", 0.8], ["reqalts()", 0.1]]},
    {"acts": [["deny(area=north,area=west)", 0.75]]},
    {"acts": [["reqalts()", 0.9]]},
]
LOGGED = {
    "stays": [
        {"session": "over", "text": "a campsite in the north"},
        {"session": "open", "asr": [["a hotel in the north", 0.7], ["a hotel in the south", 0.2]]},
        {"session": "over", "text": "thanks, bye"},
        {"session": "open", "text": "tell me about The Anchor"},
        {"session": "open", "acts": [["request(notes)", 0.9]]},
    ],
    "town-info": [
        {"session": "over", "text": "a bar with jazz"},
        {"session": "open", "asr": [["an indian restaurant", 0.6], ["an italian restaurant", 0.3]]},
        {"session": "over", "text": "goodbye"},
        {"session": "open", "acts": [["inform(food=french)", 0.9]], "system": "request(food)"},
        {"session": "open", "text": "Café Margaux"},
    ],
}
NEXT = {"session": "open", "acts": "request(phone)"}
CHECKPOINTS = ("shared", "nabc")


def call(domain, **parts):
    """What a policy or tracker makes of `CALL`."""
    session = DialogManager(domain, **parts).session("a")
    replies = [session.handle(parse_request({"session": "a", **request})) for request in CALL]
    return [
        {
            "act": format_acts(reply.acts),
            "options": dict(reply.decision.options),
            "belief": reply.to_dict()["belief"],
        }
        for reply in replies
    ]


def cells(domain):
    venues = domain.venues
    return {
        key: {slot: list(venues.cell(at, slot)) for slot in domain.ontology.slots}
        for at, key in enumerate(venues.keys)
    }


def training(domain, learner, folder):
    return Training(learner, Task(Simulator(domain), 3, 200), folder / f"{learner}.json")


def _run(words, **options):
    return subprocess.run([*COMMAND, *words.split()], check=True, stdout=subprocess.PIPE, **options).stdout


def _make_domain():
    _run(f"domain init {HERE / 'stays.csv'} --out stays --copy")
    with Path("stays/ontology.toml").open("a") as file:
        file.write(EDITS)
    _run("train --domain stays --iterations 24 --dialogues 1000")


def _make_parameters(labelled):
    for folder in ("policies", "trackers", "checkpoints"):
        Path(folder).mkdir()
    shutil.copy(SHIPPED / f"{DEFAULT_POLICY}.json", "policies/shipped.json")
    budget = "--domain stays --iterations 8 --dialogues 2000"
    _run(f"train {budget} --learner enac --tracker focus --out policies/enac.json")
    for learner in ("nabc", "nbc"):
        _run(f"train {budget} --learner {learner} --out policies/{learner}.json")

    _run(f"simulate --domain stays --policy handcrafted --error-rate 0.3 --dialogues 200 --out {labelled}")
    for tracker in ("buds", "his"):
        _run(f"fit {labelled} --domain stays --tracker {tracker} --out trackers/{tracker}.json")
    # The simulator gives no words. A value said by itself stands for them.
    records = [orjson.loads(line) for line in labelled.read_bytes().splitlines()]
    for record in records:
        if area := record.get("label", {}).get("goal", {}).get("area"):
            record["asr"] = [[area, 0.6], ["east", 0.2]]
    labelled.write_bytes(b"\n".join(map(orjson.dumps, records)))
    _run(f"fit {labelled} --domain stays --tracker his-plus --asr --out trackers/his-plus.json")

    for learner in CHECKPOINTS:
        run = training(Domain.load("stays"), learner, Path("checkpoints")).run()
        next(run), next(run), run.close()


def _make_logs():
    """Each domain's requests go to the pipe, which logs them, and to the server, which stores them."""
    _run("simulate --domain stays --policy handcrafted --error-rate 0.3 --dialogues 2 --out labelled.jsonl")
    replies = {}
    for domain, requests in LOGGED.items():
        # A domain's own policy is logged under its whole path, unless it is named.
        options = f"--domain {domain}" + " --policy stays/policy.json" * (domain == "stays")
        lines = b"\n".join(map(orjson.dumps, requests))
        _run(f"pipe {options} --log {domain}.jsonl", input=lines)
        printed = _run(f"pipe {options}", input=lines + b"\n" + orjson.dumps(NEXT))
        replies[domain] = [
            {key: reply[key] for key in ("session", "turn", "heard", "act", "text", "ended", "belief")}
            for reply in map(orjson.loads, printed.splitlines())
        ]
        words = f"serve {options} --name {domain} --port 0 --store store.sqlite3 --expire {CENTURY}"
        with subprocess.Popen([*COMMAND, *words.split(), "--token", TOKEN], stderr=subprocess.PIPE) as server:
            url = next(word for line in server.stderr for word in line.decode().split() if "://" in word)
            with httpx.Client(headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False) as client:
                for request in requests:
                    client.post(f"{url.rstrip('/')}/turn", json=request, timeout=60).raise_for_status()
            server.send_signal(signal.SIGINT)
    return replies


def main():
    root = HERE.parent.parent
    folder = HERE / tomllib.loads((root / "pyproject.toml").read_text())["project"]["version"]
    folder.mkdir()
    os.chdir(folder)
    os.environ["PYTHONPATH"] = str(root)
    _make_domain()
    with tempfile.TemporaryDirectory() as scratch:
        _make_parameters(Path(scratch, "simulated.jsonl"))
        stays = Domain.load("stays")
        resumed = {}
        for learner in CHECKPOINTS:
            shutil.copy(f"checkpoints/{learner}.json.checkpoint", scratch)
            resumed[learner] = [step.reward for step in training(stays, learner, Path(scratch)).run()]
    policies = ["stays/policy.json", *Path().glob("policies/*"), *Path().glob("checkpoints/*")]
    expected = {
        "cells": cells(stays),
        "policies": {str(path): call(stays, policy=path) for path in policies},
        "trackers": {
            str(path): call(stays, policy="handcrafted", tracker=path) for path in Path().glob("trackers/*")
        },
        "resumed": resumed,
        "replies": _make_logs(),
    }
    options = orjson.OPT_SORT_KEYS | orjson.OPT_APPEND_NEWLINE
    Path("expected.json").write_bytes(orjson.dumps(expected, option=options))


if __name__ == "__main__":
    main()
