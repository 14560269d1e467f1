import pytest

from dialog_manager.acts import format_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.importing.folder import make_domain
from dialog_manager.language.understanding import Understanding
from dialog_manager.language.understanding.associations import groups
from dialog_manager.language.understanding.expectation import Expectation


@pytest.fixture(scope="module")
def sitters(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sitters")
    rows = ("Ann,Birds,2", "Bob,Reptiles,1", "Cy,Dogs,3", "Di,Birds,2", "Ed,Dogs,1", "Flo,Reptiles,4")
    (folder / "sitters.csv").write_text("\n".join(("Name,Animals,Warranty", *rows)))
    make_domain(folder / "sitters.csv", folder)
    return Understanding(Domain.load(folder), lambda: None)


@pytest.mark.parametrize(
    ("text", "value"),
    [("someone for my cockatiel", "Birds"), ("somebody who looks after geckos", "Reptiles")],
)
def test_a_kind_finds_its_value_without_the_encoder(sitters, text, value):
    assert format_acts(sitters.text(text)[0].acts) == f"inform(animals={value})"


def test_another_word_for_a_heading_is_placed_as_its_slot(sitters):
    (case,) = sitters.cases("how long is the guarantee", Expectation.of(()))
    assert [each.words for each in case.candidates if each.slot == "warranty"] == [{4}]


def test_every_line_has_a_name_and_no_empty_phrase():
    assert all(group.names and all((*group.names, *group.pointers)) for group in groups())
