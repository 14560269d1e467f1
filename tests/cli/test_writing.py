"""What every command that writes has in common."""

import json
import os
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from dialog_manager import DialogManager
from dialog_manager.cli.main import app
from dialog_manager.errors import DialogManagerError
from dialog_manager.files import DATA
from dialog_manager.store.dialogues import Scope, Store

REQUEST = '{"session": "a", "text": "a cheap restaurant"}\n'
SHORT = "--policy handcrafted --dialogues 2"
WRITERS = {
    "pipe": ("turn log", "pipe --log"),
    "chat": ("turn log", "chat --log"),
    "simulate": ("turn log", f"simulate {SHORT} --out"),
    "export": ("turn log", "dialogues export --store {inputs}/store.db --out"),
    "replay": ("tracker output", "replay {inputs}/log.jsonl --policy handcrafted --out"),
    "csv": ("scores", "score {inputs}/track.json {inputs}/log.jsonl --csv"),
    "calibration": ("plot", "score {inputs}/track.json {inputs}/log.jsonl --plot"),
    "evaluate": ("plot", f"evaluate {SHORT} --error-rate 0 --plot"),
    "train": ("trained", "train --learner enac --iterations 1 --dialogues 20 --out"),
    "fit": ("fitted", "fit {inputs}/log.jsonl --tracker his --passes 0 --out"),
}
FOREIGN = [
    b"name,area\nAlf's,north\n",
    b'{"session": "Keynote", "start": "09:00", "room": "Hall"}\n',
    b'{"sessions": [{"name": "Keynote", "room": "Hall"}]}',
    b'{"format": 1, "venues": []}',
    b"SQLite format 3\0",
    b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR a photograph",
    b"%PDF-1.4\n%\xd0\xd4\xc5\xd8\n a thesis",
    b'<?xml version="1.0"?><svg><title>A logo</title></svg>',
]


def run(words, *paths):
    done = CliRunner().invoke(app, [*words.split(), *map(str, paths)], input=REQUEST, catch_exceptions=False)
    assert done.exit_code == 0, done.output


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture(scope="module")
def inputs(town, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    run(f"simulate {SHORT} --out", folder / "log.jsonl")
    run(WRITERS["replay"][1].format(inputs=folder), folder / "track.json")
    (session := DialogManager(town).session("a")).say("a cheap bar")
    with closing(Store(folder / "store.db")) as store:
        store.begin(Scope("town-info", "local", "me"), "a", None, session.last_turn, 3600)
    return folder


@pytest.fixture(scope="module")
def written(inputs, tmp_path_factory):
    """Each writer's file, made under the most open of umasks."""
    folder, before = tmp_path_factory.mktemp("written"), os.umask(0)
    try:
        for name, (_, words) in WRITERS.items():
            run(words.format(inputs=inputs), folder / f"{name}.png")
    finally:
        os.umask(before)
    return {name: folder / f"{name}.png" for name in WRITERS}


@pytest.mark.parametrize("name", WRITERS)
def test_a_command_writes_over_its_own_kind_of_file_and_no_other(name, inputs, written, tmp_path):
    kind, words = WRITERS[name]
    words, path = words.format(inputs=inputs), tmp_path / "out.png"
    others = [written[other].read_bytes() for other in WRITERS if WRITERS[other][0] != kind]
    for content in (*FOREIGN, *others):
        path.write_bytes(content)
        with pytest.raises(DialogManagerError, match=r"out\.png exists and is not"):
            run(words, path)
        assert [file.read_bytes() for file in tmp_path.iterdir()] == [content]
    for content in (b"", written[name].read_bytes()):
        path.write_bytes(content)
        os.utime(path, (0, 0))
        run(words, path)
        assert path.stat().st_mtime > 0


@pytest.mark.parametrize("name", ["train", "fit", "evaluate", "calibration", "csv", "replay"])
@pytest.mark.parametrize("place", ["table.png", "missing/out.png"])
def test_the_refusal_comes_before_the_work(name, place, tmp_path):
    """The inputs are missing, and the simulations would take hours."""
    (tmp_path / "table.png").write_bytes(FOREIGN[0])
    words = WRITERS[name][1].format(inputs=tmp_path).replace("--dialogues 2", "--dialogues 9000000")
    with pytest.raises(DialogManagerError, match=place):
        run(words, tmp_path / place)


@pytest.mark.parametrize("suffix", ["svg", "pdf"])
def test_a_plot_of_any_format_is_drawn_again(suffix, inputs, tmp_path):
    words, path = WRITERS["calibration"][1].format(inputs=inputs), tmp_path / f"plot.{suffix}"
    run(words, path)
    os.utime(path, (0, 0))
    run(words, path)
    assert path.stat().st_mtime > 0


def test_a_fresh_run_spares_another_file_in_the_place_of_its_checkpoint(tmp_path):
    (other := tmp_path / "out.checkpoint").write_bytes((DATA / "policies/his.json").read_bytes())
    with pytest.raises(DialogManagerError, match="checkpoint exists and is not"):
        run("train --afresh --out", tmp_path / "out")
    assert json.loads(other.read_bytes())["tracker"]["kind"] == "his"


@pytest.mark.parametrize("name", ["pipe", "chat", "export", "replay"])
def test_what_callers_said_is_private(name, inputs, written, tmp_path):
    assert mode(written[name]) == 0o600
    (path := tmp_path / "earlier").write_bytes(written[name].read_bytes())
    for before, after in ((0o644, 0o600), (0o640, 0o640)):
        path.chmod(before)
        run(WRITERS[name][1].format(inputs=inputs), path)
        assert mode(path) == after


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("words", ["pipe", "chat", "--version", "--help", "replay {inputs}/log.jsonl --json"])
def test_a_full_disk_is_named_without_a_traceback(words, inputs):
    command = [sys.executable, "-m", "dialog_manager", *words.format(inputs=inputs).split()]
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run(command, input=REQUEST, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "dialog-manager: cannot write the output: No space left on device\n"
