"""Follows docs/tutorial.md: runs its commands, makes its edit and holds its conversations."""

import json
import re
import shlex
import shutil
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.request import Request, urlopen

from dialog_manager import DialogManager

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "dialog_manager"]
SHORTER = {
    "train": ["--iterations", "2", "--dialogues", "200", "--workers", "1"],
    "evaluate": ["--dialogues", "100", "--workers", "1"],
    "simulate": ["--dialogues", "50"],
}


def run(arguments, typed=""):
    fitting = ["--set", "fitting_steps=1"] * ("--logs" in arguments)
    result = subprocess.run(
        [*COMMAND, *arguments, *SHORTER.get(arguments[0], ()), *fitting],
        input=typed,
        capture_output=True,
        encoding="utf-8",
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def serve_one_turn(arguments):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = arguments[arguments.index("--port") + 1] = str(free.getsockname()[1])
    body = json.dumps({"session": "a", "text": "the phone number of Cockle Bay"}).encode()
    request = Request(f"http://127.0.0.1:{port}/turn", body, {"Content-Type": "application/json"})
    with subprocess.Popen([*COMMAND, *arguments]) as server:
        try:
            for _ in range(600):
                try:
                    return urlopen(request).read().decode()
                except OSError:
                    assert server.poll() is None
                    time.sleep(0.1)
        finally:
            server.terminate()


def test_the_tutorial_works_as_written(tmp_path, monkeypatch):
    shutil.copy(ROOT / "examples/campsites.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    blocks = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.DOTALL)
    printed = {}
    for (kind, block), (_, following) in zip(blocks, [*blocks[1:], ("", "")]):
        if kind == "toml":
            with Path("campsites/ontology.toml").open("a", encoding="utf-8") as ontology:
                ontology.write(f"\n{block}")
        if kind == "text" and block.startswith("["):
            Path("checks.txt").write_text(block, "utf-8")
        for words in map(shlex.split, block.splitlines() if kind == "sh" else ()):
            arguments = words[words.index("dialog-manager") + 1 :]
            if arguments[0] == "chat":
                assert (
                    run(arguments, "".join(re.findall(r"^You: +(.*\n)", following, re.MULTILINE)))
                    == following
                )
            elif ">>" in arguments:
                with Path(arguments[-1]).open("a", encoding="utf-8") as file:
                    file.write(run(arguments[:-2]))
            elif arguments[0] == "serve":
                printed["serve"] = serve_one_turn(arguments)
            else:
                printed[arguments[0]] = run(arguments, words[1] if words[0] == "echo" else "")
    assert "handcrafted" in printed["evaluate"] and "policy.json" in printed["evaluate"]
    assert "policy.json" in DialogManager.load("campsites").setup.policy.name
    assert "beach" in json.loads(printed["pipe"])["belief"]["goal"]["setting"]
    assert "01632 960503" in printed["serve"]
    assert "rustic" in printed["report"] and "campfire" in printed["report"]
    assert "somewhere rustic => inform(setting=farm)" in Path("campsites/examples.txt").read_text()
    assert "50 of 50 calls" in printed["train"] and "95% interval" in printed["train"]
