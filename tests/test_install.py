import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A wheel, made from the source distribution, in an environment that borrows this one's libraries."""
    folder = tmp_path_factory.mktemp("install")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    venv.create(home := folder / "venv", symlinks=True)
    install = ["install", "--no-deps", "--no-index", "--no-compile", *folder.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", "--python", home, *install], check=True, capture_output=True)
    (packages,) = home.glob("lib/*/site-packages")
    # A path in a .pth file has its own .pth files ignored, and with them an editable install of ours.
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    paths = [packages, *packages.rglob("*")]
    for path in paths:
        path.chmod(path.stat().st_mode & ~0o222)
    yield home, packages
    for path in paths:
        path.chmod(path.stat().st_mode | 0o200)


def test_the_wheel_adds_one_package(installed):
    names = {path.name for path in installed[1].iterdir() if path.suffix not in (".pth", ".dist-info")}
    assert names == {"dialog_manager"}


def test_the_wheel_credits_the_data_behind_each_parameter_file_and_holds_its_licence(installed):
    (folder,) = installed[1].glob("*.dist-info/licenses")
    notice = (folder / "NOTICE.md").read_text()
    files = {path.name: json.loads(path.read_text()) for path in installed[1].rglob("policies/*.json")}
    credits = {name: file["recipe"]["credit"] for name, file in files.items() if "credit" in file["recipe"]}
    assert "his-plus.json" in credits
    for name, credit in credits.items():
        assert name in notice
        for licence in re.findall(r"\b[A-Za-z-]+-\d\.\d\b", credit):
            assert f"licenses/{licence}.txt" in notice
            assert (folder / f"licenses/{licence}.txt").stat().st_size > 1000


def test_a_missing_extra_is_installed_into_the_same_environment_from_any_folder(installed, tmp_path):
    python = installed[0] / "bin/python"
    code = "from dialog_manager.errors import import_extra; import_extra('absent', 'speech')"
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    done = subprocess.run(
        [python, "-B", "-c", code], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    advice = shlex.split(done.stderr.splitlines()[-1].partition(": run ")[2])
    assert advice == [str(python), "-m", "pip", "install", "dialog-manager[speech]"]


def test_a_read_only_install_talks_outside_the_checkout_and_stays_as_it_is(installed, tmp_path):
    home, packages = installed
    before = sorted(packages.rglob("*"))
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    environment |= {"DIALOG_MANAGER_CACHE": str(tmp_path / "cache"), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(*command, typed=""):
        options = {"cwd": tmp_path, "env": environment, "check": True, "capture_output": True, "text": True}
        return subprocess.run(command, input=typed, **options).stdout

    module = run(home / "bin/python", "-c", "import dialog_manager; print(dialog_manager.__file__)")
    assert Path(module).is_relative_to(packages)
    command = home / "bin/dialog-manager"
    transcript = run(command, "chat", "--log", "log.jsonl", typed="tell me about little delhi\nphone?")
    summary = json.loads(run(command, "replay", "log.jsonl", "--json"))
    assert "01632" in transcript
    assert (summary["turns"], summary["same_act"]) == (2, 2)
    assert sorted(packages.rglob("*")) == before


def test_every_library_that_is_imported_is_declared_and_the_core_has_no_other():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        each for name, own in project["optional-dependencies"].items() if name != "test" for each in own
    ]
    core, optional = ({Requirement(each).name for each in some} for some in (project["dependencies"], extras))
    source = "".join(path.read_text() for path in (ROOT / "dialog_manager").rglob("*.py"))
    modules = set(re.findall(r"^ *(?:from (?=[\w.]+ import )|import )(\w+)", source, re.MULTILINE))
    homes = metadata.packages_distributions()
    imported = {
        canonicalize_name(homes.get(module, [module])[0])
        for module in modules - sys.stdlib_module_names - {"dialog_manager"}
    }
    assert imported - core - optional == {"starlette"}  # FastAPI chooses its version
    assert core - imported == {"pyspellchecker", "tzdata"}  # only their data is read


def test_onnx_runtime_keeps_no_device_id(tmp_path):
    code = "from dialog_manager.frontends.speech.activity import Detector; Detector()"
    environment = {"HOME": str(tmp_path), "PYTHONPATH": str(ROOT)}
    subprocess.run([sys.executable, "-c", code], env=environment, check=True)
    assert list(tmp_path.rglob("*onnxruntime*")) == []
