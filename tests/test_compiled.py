import os
import shutil
import subprocess
import sys
import time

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
# Prints the action that a kernel chooses, and whether numba's compiler had to be imported for it.
CHOOSE = """
import sys, numpy as np
from dialog_manager import compiled
from dialog_manager.engine.turn import BEST, choose
compiled.fill_cache(lambda: print(choose(np.array([0.2, 0.3, 0.5]), np.array([True, True, False]), BEST)))
print("numba.np.arraymath" in sys.modules)
"""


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


def test_processes_that_start_together_compile_once_and_a_later_one_only_loads(tmp_path):
    def start():
        environment = os.environ | {"DIALOG_MANAGER_CACHE": str(tmp_path)}
        return subprocess.Popen([sys.executable, "-c", CHOOSE], env=environment, stdout=subprocess.PIPE)

    together = [process.communicate()[0].split() for process in [start(), start()]]
    assert sorted(together) == [[b"1", b"False"], [b"1", b"True"]]
    assert start().communicate()[0].split() == [b"1", b"False"]


def test_a_dialogue_goes_on_where_the_compiler_cannot_be_started(tmp_path):
    code = """
import sys
from dialog_manager import DialogManager
sys.executable += "-absent"
print(DialogManager.load().session().say("the phone number of little delhi").text)
"""
    environment = os.environ | {"DIALOG_MANAGER_CACHE": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code], env=environment, capture_output=True, text=True)
    assert "01632" in done.stdout
    assert "python -m dialog_manager.engine.warm" in done.stderr
