import csv
import io
import json
import shutil
import sqlite3
import tomllib
import zipfile
from contextlib import closing

import openpyxl
import pytest

from dialog_manager.domain.domain import Domain
from dialog_manager.importing.check import check_domain
from dialog_manager.importing.folder import make_domain
from dialog_manager.language.wording import wording_faults
from tests.fuzz.dialogues import RELEASE, hold_dialogue, setup_of
from tests.fuzz.mutation import TEXTS, damaged, damaged_bytes, damaged_json, damaged_text, fuzz

TABLE = RELEASE / "stays/stays.csv"
ROWS = list(csv.reader(TABLE.read_text("utf-8").splitlines()))
ROWS = [ROWS[0], *ROWS[5:13]]
ONTOLOGY = tomllib.loads((RELEASE / "stays/ontology.toml").read_text("utf-8"))
SLOTS, HEADINGS = list(ONTOLOGY["slots"]), ROWS[0]
SETTINGS = {
    "role": ["ask", "search", "detail"],
    "kind": ["text", "number", "boolean"],
    "values": [["north"], ["1", "2"], ["yes", "no"], ["hotel", "Hotel"]],
    "applies_to": [["hotel"], ["yes"], ["castle"]],
    "column": HEADINGS,
    "followed_by": [[heading] for heading in HEADINGS],
    "separator": [";", " ", "a"],
    "unit": ["£", "kg"],
    "decimal": [".", ","],
    "label": SLOTS,
    "aliases": [SLOTS, ["the"]],
    "synonyms": [{"north": ["up"]}, {"yes": ["north"]}, {"3": ["fair"]}],
    "wording": [{"request": "{label}?"}, {"phrase": "in {value}"}, {"fact.yes": "{name} does"}],
}
PUBLISHED = {
    "informable": {"area": ["north", "south"], "stars": [3, 4], "name": ["Eastwood"], "pets": ["1", "0"]},
    "requestable": ["area", "phone"],
    "system_requestable": ["area"],
    "type": "stay",
}


def toml(data):
    """One line a setting, with inline tables."""

    def literal(value):
        if isinstance(value, dict):
            return "{" + ", ".join(f"{literal(key)} = {literal(part)}" for key, part in value.items()) + "}"
        if isinstance(value, list):
            return "[" + ", ".join(map(literal, value)) + "]"
        return json.dumps(value, ensure_ascii=False)

    settings = data.items() if isinstance(data, dict) else ()
    return "".join(f"{literal(key)} = {literal(part)}\n" for key, part in settings).encode(errors="replace")


def loaded(path):
    """`check` must cope with all that `load` is given, and come first as it does for a user."""
    check_domain(path, None, wording_faults)
    setup = setup_of(Domain.load(path), "handcrafted")
    setup.language.generation  # noqa: B018 (a broken template is refused here)
    return setup


def test_a_damaged_ontology_holds_a_dialogue_or_is_refused(tmp_path):
    shutil.copy(TABLE, tmp_path)

    def make(rng):
        if (roll := rng.random()) < 0.15:
            return damaged_bytes((RELEASE / "stays/ontology.toml").read_bytes(), rng)
        if roll < 0.4:
            return toml(damaged(ONTOLOGY, rng, SLOTS + HEADINGS))
        slots = dict(ONTOLOGY["slots"])
        for _ in range(rng.randint(1, 3)):
            name, key = rng.choice([*SLOTS, "name", "type", rng.choice(TEXTS)]), rng.choice(list(SETTINGS))
            value = rng.choice(SETTINGS[key])
            setting = {key: damaged(value, rng) if rng.random() < 0.3 else value}
            slots[name] = slots.get(name, {"column": rng.choice(HEADINGS)}) | setting
        parent = rng.choice(SLOTS) if rng.random() < 0.2 else "type"
        return toml(ONTOLOGY | {"slots": slots, "parent": parent})

    def load(data):
        (tmp_path / "ontology.toml").write_bytes(data)
        return loaded(tmp_path)

    fuzz(50, make, load, hold_dialogue)


def test_a_damaged_published_ontology_holds_a_dialogue_or_is_refused(tmp_path):
    def load(data):
        (tmp_path / "ontology.json").write_bytes(data)
        return loaded(tmp_path / "ontology.json")

    fuzz(20, lambda rng: damaged_json(PUBLISHED, rng), load, hold_dialogue)


def damaged_rows(rng):
    """Odd cells and headings, and whole columns of them."""
    kept = sorted(rng.sample(range(len(HEADINGS)), rng.choice((1, 2, 4, 10, 10))))
    rows = [[row[at] for at in kept] for row in ROWS[: rng.choice((2, 3, 9, 9))]]
    for _ in range(rng.randint(0, 3)):
        at, texts = rng.randrange(len(kept)), rng.sample(TEXTS, 2)
        for row in rng.choice((rows[:1], rows[1:], rows[-1:])):
            row[at] = rng.choice([*texts, damaged_text(row[at], rng)]).replace("\ud800", "")
    return rows


def delimited(rng):
    csv.writer(text := io.StringIO(), delimiter=rng.choice(",;\t")).writerows(damaged_rows(rng))
    data = text.getvalue().encode(rng.choice(("utf-8", "utf-8-sig", "utf-16")))
    return damaged_bytes(data, rng) if rng.random() < 0.5 else data


def json_list(rng):
    header, *rows = damaged_rows(rng)
    records = [dict(zip(header, row)) | {"beds": {"single": 1, "double": [2]}} for row in rows]
    return damaged_json(rng.choice((records, {"stays": records})), rng)


def workbook(rng):
    book = openpyxl.Workbook()
    for row in damaged_rows(rng):
        book.active.append(
            [int(c) if c in "2345" and len(c) == 1 else "".join(filter(str.isprintable, c)) for c in row]
        )
    book.active.cell(2, 11, 12).number_format = rng.choice(["0%", "000", "[$£]0", "d/m/y", "[h]:mm", "0{}"])
    book.active.merge_cells("D2:D3")
    book.save(good := io.BytesIO())
    with zipfile.ZipFile(good) as parts, zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        target = rng.choice(["sheet1.xml", "sheet1.xml", "styles.xml", "workbook.xml", ".rels", "no part"])
        for name in parts.namelist():
            part = parts.read(name)
            if name.endswith(target):
                old = rng.choice([b'r="A2"', b'r="K2"', b"D2:D3", b"<v>12<", b's="1"'])
                new = rng.choice([b'r="XFD1048576"', b'r="A0"', b'r=""', b"D9:A1", b"<v>1e308<", b's="99"'])
                part = part.replace(old, new) if rng.random() < 0.5 else damaged_bytes(part, rng)
            if not name.startswith("docProps"):  # it holds the time, and would make runs differ
                copy.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED)
    return damaged_bytes(file.getvalue(), rng) if rng.random() < 0.2 else file.getvalue()


def sqlite(rng):
    header, *rows = damaged_rows(rng)
    names = ('"{} {}"'.format(name.replace('"', "").replace("\0", ""), at) for at, name in enumerate(header))
    rows[0][-1] = rng.choice([None, b"\xff", 1e308, 2**62, rows[0][-1]])
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("PRAGMA page_size = 512")
        database.execute(f"CREATE TABLE stays ({', '.join(names)})")
        database.executemany(f"INSERT INTO stays VALUES ({', '.join('?' * len(header))})", rows)
        data = bytearray(database.serialize())
    for _ in range(rng.choice((0, 1, 10))):
        data[rng.choice([at for at, byte in enumerate(data) if byte])] = rng.randrange(256)
    return bytes(data)


TABLES = {"csv": delimited, "json": json_list, "xlsx": workbook, "db": sqlite}


@pytest.mark.parametrize("suffix", TABLES)
def test_a_damaged_table_makes_a_domain_that_talks_or_is_refused(suffix, tmp_path):
    def init(data):
        (table := tmp_path / f"stays.{suffix}").write_bytes(data)
        return make_domain(table, tmp_path / "domain")

    def talk(made):
        setup = loaded(made.path)
        assert setup.domain.venues.columns == made.venues.columns
        hold_dialogue(setup)

    fuzz(20, TABLES[suffix], init, talk)
