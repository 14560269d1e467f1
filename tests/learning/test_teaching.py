"""`domain learn`: an owner's examples change what is understood, and nothing that was right before."""

import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from dialog_manager import DialogManager
from dialog_manager.acts import format_acts
from dialog_manager.cli.main import app
from dialog_manager.errors import DomainError
from dialog_manager.importing.folder import make_domain, make_tasks
from dialog_manager.learning.understanding.teaching import teach

TABLES = Path(__file__).parents[1] / "conversations/tables"
MENU = """name,cuisine,area,price,parking
Lotus,Thai,north,20,yes
Tandoor,Indian,south,15,no
Roma,Italian,north,30,yes
Mela,Indian,north,25,no
Siam,Thai,south,18,no
Pisa,Italian,south,12,yes
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "restaurants.csv").write_text(MENU)
    make_domain(tmp_path / "restaurants.csv", tmp_path / "line")
    return tmp_path / "line"


def heard(folder, text):
    return format_acts(DialogManager.load(folder).session().say(text).heard[0].acts)


def test_a_taught_word_is_understood_in_other_sentences(folder):
    assert "Indian" not in heard(folder, "a ruby in the north")
    (folder / "examples.txt").write_text("# slang\n\nI could do with a ruby => inform(cuisine=indian)\n")
    result = CliRunner().invoke(app, ["domain", "learn", "--domain", str(folder)])
    assert '"ruby" now means cuisine=Indian' in result.output
    assert heard(folder, "a ruby in the north") == "inform(cuisine=Indian,area=north)"
    assert heard(folder, "not a ruby") == "inform(cuisine!=Indian)"
    assert heard(folder, "Thai, under 20") == "inform(cuisine=Thai,price<20)"


def test_a_word_can_be_taught_to_mean_nothing(folder):
    assert "area=north" in heard(folder, "Thai, for the north family")
    lines = [f"{food} for the north family => inform(cuisine={food})" for food in ("Indian", "Italian")]
    (folder / "examples.txt").write_text("\n".join(lines))
    teach(folder)
    assert heard(folder, "Thai, for the north family") == "inform(cuisine=Thai)"
    assert heard(folder, "Thai in the north") == "inform(cuisine=Thai,area=north)"


def test_every_example_is_then_read_as_written_and_a_deleted_one_is_forgotten(folder):
    (folder / "examples.txt").write_bytes("\ufeffspin the wheel => count()\r\n".encode())
    teach(folder)
    assert heard(folder, "Spin the wheel!") == "count()"
    (folder / "examples.txt").write_text("")
    teach(folder)
    assert heard(folder, "Spin the wheel!") != "count()"


def test_each_task_learns_its_own_lines(tmp_path):
    (tmp_path / "restaurant.csv").write_text(MENU)
    make_tasks(
        [str(tmp_path / "restaurant.csv"), shutil.copy(TABLES / "gyms.csv", tmp_path)], tmp_path / "town"
    )
    (tmp_path / "town/examples.txt").write_text("a ruby => inform(restaurant.cuisine=Indian)")
    assert [each.examples for each in teach(tmp_path / "town")] == [1, 0]
    assert "restaurant.cuisine=Indian" in heard(tmp_path / "town", "a restaurant for a ruby")


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("a ruby", "line 2: write the caller's words, then =>"),
        ("a ruby => inform(food=Indian)", "line 2: there is no slot 'food'; the slots are name, cuisine"),
        ("a ruby => inform(cuisine=Welsh)", "line 2: no row has the cuisine 'Welsh'"),
        ("a ruby => inform(", "line 2: "),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(folder, line, complaint):
    (folder / "examples.txt").write_text(f"pasta => inform(cuisine=Italian)\n{line}\n")
    with pytest.raises(DomainError, match=complaint):
        teach(folder)
    assert not (folder / "understanding.json").exists()


def test_another_file_of_that_name_is_neither_replaced_nor_trusted(folder):
    (folder / "examples.txt").write_text("pasta => inform(cuisine=Italian)")
    (folder / "understanding.json").write_text('{"mine": 1}')
    with pytest.raises(Exception, match="exists and is not what `domain learn` writes"):
        teach(folder)
    with pytest.raises(DomainError, match="is damaged"):
        heard(folder, "pasta")
