import os
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from dialog_manager.compiled.cache import KEPT_FOLDERS, KEPT_SECONDS, prune, source_digest

SOURCES = {
    "loop.py": "from dialog_manager.inner import (\n    callee,\n    other,\n)\n@kernel\ndef run(): ...\n",
    "inner/callee.py": "from dialog_manager.limits import MOST\n",
    "inner/other.py": "",
    "limits.py": "MOST = 1\n",
    "compiled/compiler.py": "",
    "printing.py": "from dialog_manager.loop import run\n",
}
KERNELS = """
from typing import NamedTuple
import numpy as np
from dialog_manager.compiled import jitable, kernel

class Scale(NamedTuple):
    factors: np.ndarray

    @kernel
    def apply(self, number):
        return first(self.factors) * number

class Parts(NamedTuple):
    scale: Scale
    offset: int

@jitable
def first(numbers):
    return numbers[0]

@kernel
def run(parts, number):
    return parts.scale.apply(number) + parts.offset

@kernel
def allocate(size):
    return np.zeros(size).sum()

PARTS = Parts(Scale(np.array([2.5])), 1)
"""
# Numba gives a plain float where numpy gives its own, which tells compiled code from interpreted.
PRELUDE = """
import logging, os, subprocess, sys, time
import numpy as np
from dialog_manager import compiled
from dialog_manager.compiled import live
from kernels import *
logging.basicConfig(level=logging.INFO, format="%(message)s")

def until_compiled(parts):
    turns = 0
    while type(result := run(parts, 2)) not in (float, int):
        turns += 1
        time.sleep(0.01)
    return result, turns > 0
"""
WAITING = "compiled.enable(); print(repr(run(PARTS, 2)))"
EAGER = "compiled.enable_when_ready(); live.LOAD_AFTER = live.COMPILE_AFTER = -1\n"


@pytest.fixture
def start(tmp_path):
    """Starts Python on some code, in a process group of its own, with a cache that is empty at first."""
    (tmp_path / "kernels.py").write_text(KERNELS)
    (tmp_path / "temporary").mkdir()
    processes = []

    def start(code, cache="cache"):
        places = {"DIALOG_MANAGER_CACHE": str(tmp_path / cache), "TMPDIR": str(tmp_path / "temporary")}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command, options = [sys.executable, "-c", PRELUDE + code], {"text": True, "start_new_session": True}
        processes.append(subprocess.Popen(command, cwd=tmp_path, env=os.environ | places, **pipes, **options))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


def outcome(process):
    """What it printed, and whether it compiled."""
    printed, said = process.communicate(timeout=120)
    assert process.returncode == 0, said
    return printed.strip(), "Compiling" in said


def members(process):
    """The live processes of its group."""
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, _, group = status.read_text().rpartition(")")[2].split()[:3]
            found += [status.parent.name] * (int(group) == process.pid and state != "Z")
    return found


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("it never happened")


needs_proc = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="reads the list of processes")


@pytest.fixture
def package(tmp_path):
    for name, text in SOURCES.items():
        (path := tmp_path / "dialog_manager" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return tmp_path / "dialog_manager"


def test_the_cache_key_follows_whatever_compiled_code_can_reach(package):
    def changes_key(name):
        before = source_digest(package)
        (package / name).write_text(SOURCES[name] + "# edited\n")
        return source_digest(package) != before

    assert [name for name in SOURCES if not changes_key(name)] == ["printing.py"]


def test_a_copy_of_the_same_source_has_the_same_key(package, tmp_path):
    copy = shutil.copytree(package, tmp_path / "elsewhere/dialog_manager", copy_function=shutil.copyfile)
    assert source_digest(copy) == source_digest(package)


def test_pruning_keeps_what_was_used_last_or_lately_and_whatever_is_not_ours(tmp_path):
    def folder(name, age, holding="dialog_manager.loop.run.lock"):
        (path := tmp_path / name).mkdir()
        (path / holding).touch()
        os.utime(path, (time.time() - age,) * 2)
        return path

    old = [folder(f"{number:016x}", KEPT_SECONDS * (2 + number)) for number in range(KEPT_FOLDERS + 2)]
    foreign = [folder("f" * 16, 99 * KEPT_SECONDS, "thesis.txt"), folder("whisper", 99 * KEPT_SECONDS)]
    prune(tmp_path)
    assert set(tmp_path.iterdir()) == {*old[:KEPT_FOLDERS], *foreign}
    fresh = [folder(f"a{number:015x}", 60) for number in range(KEPT_FOLDERS + 2)]
    prune(tmp_path)
    assert set(tmp_path.iterdir()) == {*fresh, *foreign}


def test_processes_that_start_together_compile_once_and_a_later_one_only_loads(start):
    assert sorted(map(outcome, [start(WAITING), start(WAITING)])) == [("6.0", False), ("6.0", True)]
    assert outcome(start(WAITING)) == ("6.0", False)


def test_a_damaged_entry_is_made_again(start, tmp_path):
    outcome(start(WAITING))
    (entry,) = tmp_path.glob("cache/*/*.zip")
    whole = entry.read_bytes()
    middle = len(whole) // 2
    entry.write_bytes(whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :])
    assert outcome(start(WAITING)) == ("6.0", True)
    entry.write_bytes(whole[:middle])
    assert outcome(start(EAGER + "print(until_compiled(PARTS))"))[0] == "(6.0, True)"
    assert outcome(start(WAITING)) == ("6.0", False)


def test_live_calls_are_interpreted_until_each_type_of_argument_has_its_code(start):
    code = "print(until_compiled(PARTS), until_compiled(Parts(Scale(np.array([3])), 1)), run(PARTS, 4))"
    assert outcome(start(EAGER + code)) == ("(6.0, True) (7, True) 11.0", False)
    no_process = "subprocess.Popen = None\n"
    assert outcome(start(EAGER + no_process + code))[0] == "(6.0, True) (7, True) 11.0"


def test_a_batch_has_cached_code_from_its_first_call_without_the_compilers_libraries(start):
    batch = "compiled.enable_when_ready(); live.load_at_once(); print(type(run(PARTS, 2)).__name__)\n"
    assert outcome(start(batch)) == ("float64", False)
    outcome(start(WAITING))
    assert outcome(start(batch + "print('scipy.linalg' in sys.modules)")) == ("float\nFalse", False)


def test_a_kernel_that_is_given_a_plug_in_stays_python_and_its_callees_are_compiled(start):
    code = """
class Own:
    def apply(self, number):
        return PARTS.scale.apply(number)
print(until_compiled(Parts(Own(), 1)))
"""
    assert outcome(start(EAGER + code))[0] == "(6.0, True)"


def test_an_unwritable_cache_still_gives_compiled_code_and_leaves_nothing(start, tmp_path):
    (tmp_path / "file").touch()
    for code in (WAITING, EAGER + "print(until_compiled(PARTS)[0])"):
        printed, said = start(code, cache="file/cache").communicate(timeout=120)
        assert (printed, "set DIALOG_MANAGER_CACHE" in said) == ("6.0\n", True)
    assert list((tmp_path / "temporary").iterdir()) == []


def test_a_filled_cache_may_be_read_only(start):
    outcome(start(WAITING))
    refusing = """
import tempfile
def refusing(dir, real=tempfile.TemporaryFile):
    if str(dir).startswith(os.environ["DIALOG_MANAGER_CACHE"]):
        raise PermissionError  # as permissions would, if they held for root
    return real(dir=dir)
tempfile.TemporaryFile = refusing
"""
    assert outcome(start(refusing + WAITING)) == ("6.0", False)


@needs_proc
def test_a_short_dialogue_starts_no_process_and_does_not_import_numba(start):
    code = """
from dialog_manager import DialogManager
reply = DialogManager.load().session().say("the phone number of little delhi")
print("01632" in reply.text, "numba" in sys.modules, flush=True)
input()
"""
    process = start(code)
    assert process.stdout.readline() == "True False\n"
    assert members(process) == [str(process.pid)]


@needs_proc
@pytest.mark.parametrize("killed", [False, True])
def test_the_compiler_ends_with_the_process_that_started_it(start, killed):
    endless = "from dialog_manager.compiled import builder; builder.Builder.release = lambda self: None\n"
    process = start(EAGER + endless + "run(PARTS, 2); sys.stdin.read()")
    wait_until(lambda: len(members(process)) == 2)
    if killed:
        process.kill()
        wait_until(lambda: not members(process))
    else:
        assert (process.communicate(timeout=60), members(process)) == (("", ""), [])


def test_calls_go_on_where_the_compiler_cannot_be_started(start):
    process = start(EAGER + "sys.executable += '-absent'; run(PARTS, 2); input(); print(run(PARTS, 2))")
    assert "python -m dialog_manager.engine.warm" in process.stderr.readline()
    assert process.communicate("\n", timeout=60)[0] == "6.0\n"


def test_numba_still_honours_the_private_option_that_turns_reference_counting_off(start):
    """If it did not, training would be far slower."""
    printed, said = start("print(allocate(3)); compiled.enable(); allocate(3)").communicate(timeout=120)
    assert (printed, "TypingError" in said) == ("0.0\n", True)
