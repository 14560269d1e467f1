import re
import subprocess
import sys

import pytest
import typer.main
from typer.testing import CliRunner

from dialog_manager.cli.main import app
from dialog_manager.engine.plugins import names
from dialog_manager.errors import DialogManagerError


def commands(group=None, path=()):
    """Each command that can be typed, by its words."""
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name), command


def test_help_loads_nothing_heavy():
    code = f"""
import sys
from dialog_manager.cli.main import app
for words in {[(), *dict(commands())]}:
    app([*words, "-h"], standalone_mode=False)
print(sorted({{"numpy", "sqlalchemy", "prompt_toolkit", "fastapi"}} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()[-1] == "[]"


def test_every_command_and_option_says_what_it_does():
    silent = [
        (words, getattr(each, "name", None))
        for words, command in commands()
        for each in (command, *command.params)
        if not each.help
    ]
    assert silent == []


def test_help_names_every_shipped_policy_and_tracker():
    helps = {each.name: each.help for each in dict(commands())["chat",].params}
    for role in ("policy", "tracker"):
        assert set(names(role)) <= set(re.findall(r"[\w-]+", helps[role]))


@pytest.mark.parametrize(
    "words", [words for words, command in commands() if any(each.name == "domain" for each in command.params)]
)
def test_a_table_in_place_of_a_domain_gives_the_command_that_makes_one(words, tmp_path):
    (table := tmp_path / "my shops.CSV").write_text("name,area\nAlf's,north\n")
    with pytest.raises(DialogManagerError, match=r"domain init '.*my shops\.CSV' --out"):
        CliRunner().invoke(app, [*words, "--domain", str(table)], catch_exceptions=False)


def test_the_version_is_shown():
    printed = subprocess.check_output([sys.executable, "-m", "dialog_manager", "--version"], text=True)
    assert re.fullmatch(r"dialog-manager (\d+\.\d+\S*|unreleased)\n", printed)
