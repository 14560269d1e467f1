import pytest

from dialog_manager.acts import format_acts, parse_acts
from dialog_manager.domain.domain import Domain
from dialog_manager.language.understanding import Understanding

FLATS = """
entity = "flat"
database = "flats.csv"
[slots.name]
role = "search"
[slots.city]
[slots.workcity]
label = "office"
[slots.price_per_night]
kind = "number"
unit = "£"
[slots.bedrooms]
kind = "number"
[slots.hasinternet]
kind = "boolean"
[slots.has_garden]
kind = "boolean"
[slots.childrenallowed]
kind = "boolean"
[slots.furnished]
kind = "boolean"
[slots.storage]
[slots.viewrating]
[slots.year]
kind = "number"
[slots.in_stock]
kind = "boolean"
[slots.colour]
[slots.phone]
role = "detail"
"""
ROWS = """name,city,workcity,price_per_night,bedrooms,\
hasinternet,has_garden,childrenallowed,furnished,storage,viewrating,year,in_stock,colour,phone
Alder Court,York,Leeds,60,1,yes,no,yes,yes,2 m3,good,1890,yes,grey,0113 496 0001
St. John's Loft,New York,York,150,2,no,yes,no,no,4 m3,poor,1975,no,red,0113 496 0002
{name} <b>Mews</b>,Leeds,Bath,420,3,yes,yes,yes,no,8 m3,superb,2004,yes,white,
Ask,Bath,York,900,4,no,no,no,yes,8 m3,good,2020,no,red,0113 496 0004
"""


@pytest.fixture(scope="session")
def flats(tmp_path_factory):
    """A table with no wording or synonyms of its own."""
    folder = tmp_path_factory.mktemp("flats")
    (folder / "ontology.toml").write_text(FLATS, encoding="utf-8")
    (folder / "flats.csv").write_text(ROWS, encoding="utf-8")
    return Domain.load(folder)


@pytest.fixture(scope="session")
def published(corpora):
    return {
        "dstc3": Domain.load(corpora / "dstc3/ontology_dstc3.json", corpora / "dstc3/dbase.json"),
        "laptops": Domain.load(
            corpora / "tables/Laptops11-rules.json", corpora / "tables/Laptops11-dbase.db"
        ),
    }


@pytest.fixture(scope="session")
def best(town, flats):
    """The likeliest reading of a text, in the notation."""
    understandings = {"town": Understanding(town), "flats": Understanding(flats)}
    return lambda domain, system, text: format_acts(
        understandings[domain].text(text, parse_acts(system))[0].acts
    )
