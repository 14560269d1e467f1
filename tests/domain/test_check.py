import json
import subprocess
import sys

import pytest

from dialog_manager.importing.check import check_domain

HEAD = 'database = "t.csv"\n[slots.name]\nrole = "search"\n'


@pytest.fixture
def findings(write):
    def findings(slots, table, head=""):
        write("t.csv", table)
        return [
            f"{found.level}: {found.message}" for found in check_domain(write("o.toml", head + HEAD + slots))
        ]

    return findings


def test_town_info_is_sound():
    assert check_domain("town-info") == []


@pytest.mark.parametrize(
    ("slots", "table", "expected"),
    [
        ("[slots.aera]", "name,area\na,x\n", ["error", "'aera'", 'column = "area"']),
        (
            "[slots.area]",
            "name,area\na,centre\nb,center\nc,centre\n",
            ["warning", "'center' (1 row)", "'centre'"],
        ),
        ("[slots.food]", "name,food\na,italian\nb,itallian\n", ["warning", "'itallian'"]),
        (
            "[slots.food]\nvalues = ['fast food']",
            "name,food\na,fastfood\n",
            ["warning", "'fastfood' (1 row)"],
        ),
        ("[slots.area]", "name,area\na,North\nb,north\n", ["note", "'North', 'north'"]),
        ("[slots.area]", "name,area\nZ,north\nz,south\n", ["warning", "'Z' is repeated in 2 rows"]),
        ("[slots.area]", "name,area\nZ,north\nZ,north\n", ["warning", "remove the copies"]),
        ("[slots.area]", "name,area\nKing's,x\nKings,x\n", ["warning", "'Kings'"]),
        ("[slots.area]", "name,area\na,\n", ["warning", "every cell is empty"]),
        ("[slots.drink]", "name,drink\na,gin\nb,rum\nc,gin; rum\n", ["warning", 'separator = ";"']),
        ("[slots.stars]\nkind = 'number'", "name,stars\na,4\nb,four\n", ["warning", "'four'"]),
        (
            "[slots.area]\nsynonyms = {north = ['up'], east = ['Up']}",
            "name,area\na,north\nb,east\n",
            ["error", "'up'"],
        ),
        (
            "[slots.area]\nsynonyms = {north = ['east']}",
            "name,area\na,north\nb,east\n",
            ["error", "ambiguous"],
        ),
        ("[slots.area]\nsynonyms = {nort = ['up']}", "name,area\na,north\n", ["warning", "write 'north'"]),
        (
            "[slots.area]\naliases = ['size']\n[slots.size]",
            "name,area,size\na,b,c\n",
            ["warning", "'area' or 'size'"],
        ),
    ],
)
def test_each_fault_is_found_once_with_its_fix(slots, table, expected, findings):
    (found,) = findings(slots, table)
    assert all(part in found for part in expected)


def test_values_that_are_only_alike_are_left_alone(findings):
    values = ["beer", "beef", "core i5", "core i7", "block a", "block b", "1.5 m", "15 m", "c", "c++"]
    assert (
        findings("[slots.x]", "name,x\n" + "".join(f"n{n},{value}\n" for n, value in enumerate(values))) == []
    )


def test_a_slot_that_could_never_constrain_its_rows_is_found(findings):
    slots = "[slots.type]\n[slots.stars]\napplies_to = ['hotl']"
    error, warning = findings(slots, "name,type,stars\na,hotel,4\nb,bar,\n", head="parent = 'type'\n")
    assert error.startswith("error") and "write 'hotel'" in error
    assert "rows where type is 'hotel'" in warning


def test_many_findings_of_a_kind_are_counted(findings):
    found = findings("[slots.area]", "name,area\n" + "".join(f"n{n // 2},a{n}\n" for n in range(100)))
    assert len(found) == 10 and "40 more" in found[-1]


@pytest.mark.parametrize("slots", ["[slots.food]", "[slots.area]\nwording = {request = 'Which {lable}?'}"])
def test_the_command_fails_on_a_missing_column_or_a_broken_template(slots, write):
    write("t.csv", "name,area\na,north\n")
    command = [sys.executable, "-m", "dialog_manager", "domain", "check", "--json", "--domain"]
    result = subprocess.run([*command, write("o.toml", HEAD + slots)], capture_output=True)
    assert result.returncode == 2
    assert [found["level"] for found in json.loads(result.stdout)["findings"]] == ["error"]
