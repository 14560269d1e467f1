import csv
import io
import json
import sqlite3
import zipfile
from contextlib import closing

import openpyxl
import pytest

from dialog_manager.domain.domain import Domain
from dialog_manager.errors import DomainError, LimitError
from dialog_manager.importing.guess import Choices

ROWS = [
    ["name", "area", "price", "parking", "drinks", "phone"],
    ["Café Margaux", "centre", "12.5", "yes", "wine; beer", "01632960214"],
    ["Bell, Book", "north", "1250.75", "no", "beer", "01632960378"],
    ["Über’s", "centre", "8", "yes", "", "01632960135"],
    ["The Oak", "north", "19.99", "no", "cider; beer", ""],
    ["Sprout", "centre", "7", "no", "wine", "01632960137"],
]
EXPECTED = {
    "name": [("Café Margaux",), ("Bell, Book",), ("Über’s",), ("The Oak",), ("Sprout",)],
    "area": [("centre",), ("north",), ("centre",), ("north",), ("centre",)],
    "price": [("12.5",), ("1250.75",), ("8",), ("19.99",), ("7",)],
    "parking": [("yes",), ("no",), ("yes",), ("no",), ("no",)],
    "drinks": [("wine", "beer"), ("beer",), (), ("cider", "beer"), ("wine",)],
    "phone": [("01632960214",), ("01632960378",), ("01632960135",), (), ("01632960137",)],
}
RECORDS = [dict(zip(ROWS[0], row)) for row in ROWS[1:]]


def delimited(rows=ROWS, delimiter=",", end="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator=end).writerows(rows)
    return text.getvalue()


def workbook(build):
    book, file = openpyxl.Workbook(), io.BytesIO()
    build(book)
    book.save(file)
    return file.getvalue()


def excel(book):
    book.active.append(["See the next sheet"])
    lists = book.create_sheet("Lists")
    lists.sheet_state, lists["A1"], lists["B99"] = "hidden", "yes", "no"
    sheet = book.create_sheet("Places")
    sheet["B1"] = "Our places"
    sheet.append([])
    sheet.append([None, *ROWS[0]])
    for name, area, price, parking, drinks, phone in ROWS[1:]:
        sheet.append([None, name, area, float(price), parking, drinks, int(phone) if phone else None])
        sheet.cell(sheet.max_row, 7).number_format = "00000000000"


def open_document():
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in ROWS)
    with zipfile.ZipFile(file := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Places">{rows}</table:table>')
    return file.getvalue()


GERMAN = (
    delimited(delimiter=";", end="\r\n")
    .replace("1250.", "1.250,")
    .replace("12.", "12,")
    .replace("19.", "19,")
)
SAVED = {
    "clean.csv": delimited(),
    "tabs.tsv": delimited(delimiter="\t"),
    "bom.csv": delimited(end="\r\n").encode("utf-8-sig"),
    "unicode.txt": delimited(delimiter="\t", end="\r\n").encode("utf-16"),
    "german.csv": GERMAN.encode("cp1252"),
    "hint.csv": "sep=;\n" + GERMAN,
    "title.csv": delimited(
        [["Our places, 2024"], ["Saved by", "Jo"], [], *ROWS[:3], [""] * 6, *ROWS[3:], []]
    ),
    "footer.csv": delimited([*ROWS, ["Total", "", "1298.24"], [], ["Prices may change"]]),
    "spaces.csv": delimited([[f" {cell}\xa0" for cell in row] for row in ROWS]),
    "case.csv": delimited()
    .replace("name,area", "Name,AREA")
    .replace("x,centre", "x,Centre")
    .replace(",no,", ",NO,"),
    "stop.csv": delimited().replace("t,centre", "t,centre."),
    "missing.csv": delimited([[cell or "N/A" for cell in row] for row in ROWS]),
    "typed.csv": delimited().replace(",", " , ").replace("Bell , ", "Bell, "),
    "short.csv": delimited().replace(",\n", "\n"),
    "list.json": json.dumps(RECORDS).replace('""', "NaN"),
    "wrapped.json": json.dumps(
        {"venues": [r | {"price": float(r["price"]), "drinks": r["drinks"].split(";")} for r in RECORDS]}
    ),
    "lines.jsonl": "\r\n\r\n".join(map(json.dumps, RECORDS)).encode("utf-8-sig"),
    "deep.json": json.dumps({"meta": {"page": 1}, "data": {"total": 5, "items": RECORDS}}),
    "map.geojson": json.dumps(
        {"features": [{"type": "Feature", "geometry": {"type": "Point"}, "properties": r} for r in RECORDS]}
    ),
    "frame.json": json.dumps({name: dict(enumerate(cells)) for name, *cells in zip(*ROWS)}),
    "columns.json": json.dumps({name: cells for name, *cells in zip(*ROWS)}),
    "split.json": json.dumps({"columns": ROWS[0], "index": list(range(5)), "data": ROWS[1:]}),
    "json.txt": json.dumps(RECORDS, indent=1),
    "stacked.csv": delimited([[cell.replace("; ", "\n") for cell in row] for row in ROWS]),
    "grid.json": json.dumps(ROWS),
    "range.json": json.dumps({"range": "A1:F6", "values": ROWS}),
    "markdown.md": "# Places\n\n"
    + "".join(f"| {' | '.join(r)} |\n" for r in [ROWS[0], [":--"] * 6, *ROWS[1:]]),
    "fenced.md": "Here is your table, as asked:\n```markdown\n"
    + "".join(f"| {' | '.join(r)} |\n" for r in [ROWS[0], ["---"] * 6, *ROWS[1:]])
    + "```\nAnything else?\n",
    "fenced.csv": f"```csv\n{delimited()}```\n\nAsk for rows, columns, or, well, any, other, thing.",
    "fenced.txt": f"```json\n{json.dumps(RECORDS, indent=1)}\n```",
    "fence.csv": delimited() + "```\n",
    "subtotals.csv": delimited(
        [
            *ROWS[:3],
            ["Subtotal", "", "1263.25"],
            ROWS[3],
            ["centre total", "", "8"],
            *ROWS[4:],
            ["Total:", "", "1298.24"],
        ]
    ),
    "placeholder.csv": delimited([[*row[:-1], row[-1] or "(xxx) xxx-xxxx"] for row in ROWS]),
    "guarded.csv": delimited([ROWS[0], *([*row[:-1], f'="{row[-1]}"'] for row in ROWS[1:])]),
    "libre.ods": open_document(),
    "excel.xlsx": workbook(excel),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_people_save_it_gives_the_same_domain(name, write, init, cells):
    domain = init(write(name, SAVED[name]))
    assert {slot: cells(domain, slot) for slot in domain.ontology.slots} == EXPECTED
    assert [(slot.role, slot.kind) for slot in domain.ontology.slots.values()] == [
        ("search", "text"),
        ("ask", "text"),
        ("search", "number"),
        ("search", "boolean"),
        ("ask", "text"),
        ("detail", "phone"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", "name,area\n", "no rows"),
        ("t.csv", "name,area\na,b\nBell, Book,north\nc,d\ne,f\ng,h\n", "line 3: 3 cells under 2 headings"),
        ("t.csv", 'name,area\na,b\n"Bell,north\nc,d\n', "line 3: a quote is not closed"),
        ("t.csv", 'name,area\na,b\n"Bell,north', "line 3: a quote is not closed"),
        ("t.csv", b"\x89PNG\r\n\x1a\n\0\0", "not CSV"),
        ("t.csv", "name;price\na;1.250\nb;2.500\n", "'price': '1.250' may have a decimal mark"),
        ("t.csv", "name,notes\na," + "word " * 30_000, "line 2: .* more than 131,072 characters"),
        (
            "t.csv",
            "Oak,north,40\nElm,north,55\nAsh,south,60\n",
            r"first row \(Oak, north, 40\) looks like data",
        ),
        ("t.json", '[{"name": "a"},\n {"name": }]', "line 2 column 11"),
        ("t.json", '[{"name": "a"}, 3]', "row 2: expected an object"),
        ("t.json", '{"name": "a"}\n{"name": "b"}', "jsonl"),
        ("t.txt", "<html><table><tr><td>a</td></tr></table></html>", "save it as CSV"),
        ("t.json", "7", "list of objects"),
        ("t.jsonl", '{"name": "a"}\n\n{"name"\n', "line 3"),
        ("t.xlsx", "name,area\n", "workbook"),
        ("t.xlsx", workbook(lambda book: None), "empty"),
        ("t.db", "name,area\n" * 100, "not a database"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_faulty_table_is_refused_with_its_place_and_cause(name, content, cause, write, init, tmp_path):
    with pytest.raises(DomainError, match=cause) as error:
        init(write(name, content))
    assert name in str(error.value)
    assert not (tmp_path / "domain").exists()


def test_too_many_columns_are_refused(write, init):
    with pytest.raises(LimitError, match="501 columns"):
        init(write("t.csv", delimited([range(501), range(501)])))


@pytest.mark.parametrize(("mark", "value"), [(",", "1250"), (".", "1.25")])
def test_a_stated_decimal_mark_settles_a_doubt(mark, value, write, init):
    domain = init(write("t.csv", "name;price\na;1.250\nb;2.500\n"), Choices(decimal=mark))
    assert domain.venues.cell(0, "price") == (value,)


def test_so_does_a_sign_that_is_written_with_a_point(write, init):
    assert init(write("t.csv", "name;price\na;£1,250\nb;£90\n")).values("price") == ("1250", "90")


def test_a_venue_called_total_is_kept(write, init):
    assert init(write("t.csv", "name,area\nShell,north\nTotal,south\n")).values("name") == ("Shell", "Total")


@pytest.mark.parametrize(
    ("row", "kept"),
    [
        ("Sub-total,north,30", False),
        ("**Total**,,30", False),
        ("Total,north,30", False),
        ("North Total,,30", False),
        ("Total for the month,,30", False),
        ("Average,,15", False),
        ("Zwischensumme,,30", False),
        ("Total,north,12", True),
        ("Total Fitness,,45", True),
        ("Dim Sum,,30", True),
        ("Count Basie's,north,9", True),
    ],
)
def test_a_row_among_the_venues_is_a_total_only_if_it_shows_so(row, kept, write, init):
    domain = init(write("t.csv", f"name,area,price\nA,north,10\nB,north,20\n{row}\nC,south,5\n"))
    assert domain.values("name") == ("A", "B", *[row.partition(",")[0]] * kept, "C")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1251", ("Кафе Пушкин", "Берёзка")),
        ("koi8-r", ("Кафе Пушкин", "Берёзка")),
        ("cp1250", ("U Dvořáka", "Černý kůň")),
        ("cp1253", ("Ταβέρνα Νίκος", "Ακρόπολη")),
        ("shift_jis", ("すし太郎", "らーめん花子")),
        ("cp1252", ("£5 Store", "£1 Shop")),
        ("cp1252", ("El Niño", "Smørrebrød")),
    ],
)
def test_a_table_in_a_national_encoding_reads_right(encoding, names, write, init):
    text = delimited([["name", "area"], *zip(names, ("north", "south"))])
    assert init(write("t.csv", text.encode(encoding))).values("name") == names


def test_too_little_of_another_alphabet_to_tell_its_encoding_is_refused(write, init):
    text = "name,price\n" + "".join(f"Oak,{n}\n" for n in range(3000)) + "Берёзка,5\n"
    with pytest.raises(DomainError, match=r"line 3002.*UTF-8"):
        init(write("t.csv", text.encode("cp1251")))


def test_day_numbers_under_a_heading_of_dates_are_dates(write, init):
    domain = init(write("t.csv", "name,Opened,Mileage\nOak,44269,44269\nElm,43771.5,43771\n"))
    assert domain.values("opened") == ("2021-03-14", "2019-11-02 12:00:00")
    assert domain.values("mileage") == ("44269", "43771")


def test_years_as_headings_are_no_data(write, init):
    assert len(init(write("t.csv", "town,2025,2026\nOak,2025,7\nElm,9,8\n")).venues) == 2


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_a_heading_over_several_columns_joins_each_of_theirs(suffix, write, init, cells):
    rows = [["Name", "Good with", None, "Fee"], [None, "Cats", "Children", None]]
    rows += [["Rex", "no", "yes", 150], ["Pip", "yes", "no", 200]]

    def build(book):
        for row in rows:
            book.active.append(row)
        for merged in ("A1:A2", "B1:C1", "D1:D2"):
            book.active.merge_cells(merged)

    domain = init(write(f"t.{suffix}", delimited(rows) if suffix == "csv" else workbook(build)))
    assert list(domain.ontology.slots) == ["name", "good_with_cats", "good_with_children", "fee"]
    assert cells(domain, "good_with_children") == [("yes",), ("no",)]
    slots = '[slots.name]\nrole = "search"\n[slots.kids]\ncolumn = "column 3"\n'
    assert cells(Domain.load(write("o.toml", f'database = "t.{suffix}"\n{slots}')), "kids") == [
        ("yes",),
        ("no",),
    ]


def test_rows_that_head_sections_become_a_column(write, init, cells):
    rows = [ROWS[0], ["CAFES"], *ROWS[1:3], [], ["Late bars:"], *ROWS[3:]]
    domain = init(write("t.csv", delimited(rows)))
    assert cells(domain, "name") == EXPECTED["name"]
    assert cells(domain, "section") == [("cafes",)] * 2 + [("Late bars",)] * 3


@pytest.mark.parametrize("places", [(1,), (2, 5), (1, 2)])
def test_venues_with_only_a_name_are_no_sections(places, write, init):
    rows = list(ROWS)
    for at in places:
        rows.insert(at, [f"New {at}"])
    assert len(init(write("t.csv", delimited(rows))).venues) == len(rows) - 1


def test_a_workbook_reads_as_it_is_shown(write, init, cells):
    def build(book):
        sheet = book.active
        sheet.append([])
        sheet.append([None, "name", "area", "price", "discount", "phone"])
        sheet.append([None, "a", "north", 5, 0.1, 1632960214])
        sheet.append([None, "b", None, 7.5, 0.07])
        sheet.merge_cells("C3:C4")
        for row in (3, 4):
            sheet.cell(row, 4).number_format = "[$£-809]#,##0.00"
            sheet.cell(row, 5).number_format = "0%"
            sheet.cell(row, 6).number_format = "0####\\ ######"

    domain = init(write("t.xlsx", workbook(build)))
    assert cells(domain, "area") == [("north",), ("north",)]
    assert domain.values("phone") == ("01632 960214",)
    assert (domain.values("price"), domain.ontology.slots["price"].unit) == (("5", "7.5"), "£")
    assert (domain.values("discount"), domain.ontology.slots["discount"].unit) == (("10", "7"), "%")


AWKWARD = [
    "it's",
    'a "b"',
    "x); DROP TABLE t; --",
    "[bold]{name}",
    "<b>50%</b>",
    "%(x)s :y ?",
    "a\\b\x7f",
    "=1+1",
]


@pytest.mark.parametrize("source", ["csv", "sqlite"])
def test_quotes_sql_markup_and_braces_stay_text(source, write, init, cells, tmp_path):
    rows = [["name", *AWKWARD], *([text] * 9 for text in AWKWARD)]
    path = write("t.csv", delimited(rows))
    if source == "sqlite":
        path = tmp_path / "what? 100% #1.db"
        columns = ", ".join('"' + name.replace('"', '""') + '"' for name in rows[0])
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(f'CREATE TABLE "a.b ""c" ({columns})')
            database.executemany(f'INSERT INTO "a.b ""c" VALUES ({",".join("?" * 9)})', rows[1:])
    domain = init(path, Choices(separators=dict.fromkeys(AWKWARD, "")))
    assert [slot.column for slot in domain.ontology.slots.values()] == [None, *AWKWARD]
    for slot in domain.ontology.slots:
        assert cells(domain, slot) == [(text,) for text in AWKWARD]
