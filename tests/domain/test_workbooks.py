import zipfile

import openpyxl
import pytest
import xlwt

from dialog_manager.importing.folder import make_domain

ROWS = [
    ["Name", "Area", "Summer", "Winter", "Takings"],
    ["Alder", "north", 10, 8, 400],
    ["Closed Site", "north", 12, 9, 500],
    ["Cockle", "south", 20, None, 700],
    ["Dunes", "south", None, None, 900],
    ["Tokyo Inn", "west", 9000, 50, 100],
]
HIDDEN_ROW, HIDDEN_COLUMN = 2, 4
FORMATS = {(5, 2): ("[$¥-411]#,##0", "JPY"), (5, 3): ('"R$"\\ #,##0.00', "BRL")}
DOLLARS = ('"$"0', "USD")


def format_of(row, column):
    return FORMATS.get((row, column), DOLLARS) if row and column in (2, 3) else ("General", "")


def xlsx(path):
    sheet = (book := openpyxl.Workbook()).active
    sheet["B1"] = "Our sites"
    sheet.merge_cells("B1:F1")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.cell(row + 2, column + 2, cell).number_format = format_of(row, column)[0]
    sheet.merge_cells("D5:E6")
    sheet.row_dimensions[HIDDEN_ROW + 2].hidden = sheet.column_dimensions["F"].hidden = True
    book.save(path)


def xls(path):
    sheet = (book := xlwt.Workbook()).add_sheet("Sites", cell_overwrite_ok=True)
    sheet.merge(3, 4, 2, 3)
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell, xlwt.easyxf(num_format_str=format_of(row, column)[0]))
    sheet.row(HIDDEN_ROW).hidden = sheet.col(HIDDEN_COLUMN).hidden = True
    book.save(path)


def ods(path):
    def cell(row, column, value):
        if value is None:
            return "<table:covered-table-cell/>"
        span = 'table:number-rows-spanned="2" table:number-columns-spanned="2"' * ((row, column) == (3, 2))
        code = format_of(row, column)[1]
        kind = f'"currency" office:currency="{code}" office:value="{value}"' if code else '"string"'
        return (
            f"<table:table-cell {span} office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"
        )

    hidden = ' table:visibility="collapse"'
    parts = [f'<table:table-column table:number-columns-repeated="4"/><table:table-column{hidden}/>']
    for row, values in enumerate(ROWS):
        cells = "".join(cell(row, *each) for each in enumerate(values))
        parts.append(f"<table:table-row{hidden * (row == HIDDEN_ROW)}>{cells}</table:table-row>")
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Sites">{"".join(parts)}</table:table>')


@pytest.mark.parametrize("save", [xlsx, xls, ods])
def test_a_workbook_is_served_as_it_looks(save, tmp_path, init, cells):
    save(path := tmp_path / f"sites.{save.__name__}")
    domain = init(path)
    assert {slot: cells(domain, slot) for slot in domain.ontology.slots} == {
        "name": [("Alder",), ("Cockle",), ("Dunes",), ("Tokyo Inn",)],
        "area": [("north",), ("south",), ("south",), ("west",)],
        "summer": [("10",), ("20",), ("20",), ("9000 JPY",)],
        "winter": [("8",), ("20",), ("20",), ("50 BRL",)],
    }
    made = make_domain(path, tmp_path / "again")
    assert made.left_out == {"Takings": "is hidden in the workbook"}
    assert "hidden rows are left out (1)" in made.notes[0]


def test_a_column_that_is_hidden_later_is_withheld_and_a_late_format_counts(tmp_path, init):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["Name", "Price", "Rank"])
    for row in range(2, 302):
        sheet.append([f"Inn {row}", row, row % 3])
        sheet.cell(row, 2).number_format = "[$€-2]0" if row == 301 else "£0"
    book.save(path := tmp_path / "inns.xlsx")
    domain = init(path)
    assert [domain.venues.cell(row, "price") for row in (298, 299)] == [("300",), ("301 EUR",)]
    sheet.column_dimensions["C"].hidden = True
    book.save(path)
    assert (len(domain.values("rank")), domain.refreshed().values("rank")) == (3, ())
