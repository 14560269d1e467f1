import re
import subprocess
import sys

import typer.main

from dialog_manager.cli.main import app
from dialog_manager.engine.plugins import names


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


def test_the_version_is_shown():
    printed = subprocess.check_output([sys.executable, "-m", "dialog_manager", "--version"], text=True)
    assert re.fullmatch(r"dialog-manager (\d+\.\d+\S*|unreleased)\n", printed)
