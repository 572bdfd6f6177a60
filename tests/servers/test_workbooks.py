"""Workbooks as two libraries write them, through `load` and `ontology import`."""

from datetime import date, datetime, time

import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from conftest import attempt, glossa, printed

LATE, MIDNIGHT = datetime.fromisoformat("2026-03-04T23:59:59"), datetime.fromisoformat("2026-03-05")
HEADER = ["id", "code", "name", "price", "share", "day", "moment", "clock", "paid"]
ROWS = [
    [1, 501, 'Zoë, "Z"\nb', 0.1 + 0.2, 1.234, date(2026, 1, 2), LATE, time(8, 30), True],
    [2, 10115, "東京 _x000D_", 1234.5, 0.00001, date(1999, 12, 31), MIDNIGHT, None, False],
]
EXPECTED = [
    [1, "00501", 'Zoë, "Z"\nb', 0.3, 1.234, "2026-01-02", "2026-03-04T23:59:59", "08:30:00", True],
    [2, "10115", "東京 _x000D_", 1234.5, 0.00001, "1999-12-31", "2026-03-05T00:00:00", None, False],
]
FORMATS = [None, "00000", None, '[Red]#,##0.00 "days"', "0.0%", "dd/mm/yyyy", "m/d/yy h:mm", "h:mm AM/PM", None]


def loaded(path, *options):
    home = path.with_suffix(".home")
    glossa(home, "load", path, "--into", "d.s.t", *options)
    return printed(home, "sql", "SELECT * FROM d.s.t")


def refusal(path, *options):
    done = attempt(path.with_suffix(".home"), "load", path, "--into", "d.s", *options)
    assert done.returncode == 1
    return done.stderr


def saved(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return book


@pytest.mark.parametrize("options", [{}, {"date_1904": True}, {"constant_memory": True}])
def test_cells_keep_their_values(tmp_path, options):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx", options) as book:
        sheet = book.add_worksheet()
        sheet.merge_range("B1:F1", "Orders, as of March", book.add_format())
        sheet.write_row("B3", HEADER)
        for number, row in enumerate(ROWS):
            for column, (value, code) in enumerate(zip(row, FORMATS, strict=True)):
                sheet.write(3 + 2 * number, 1 + column, value, book.add_format({"num_format": code or "General"}))
        sheet.write("B8", "Total")
        sheet.write_formula("E8", "=SUM(E4:E6)", None, 1234.8)
        sheet.write_blank("Z900", None, book.add_format({"bold": True}))
        book.add_worksheet("Empty")
    assert loaded(tmp_path / "t.xlsx") == {"columns": [name.upper() for name in HEADER], "rows": EXPECTED}


@pytest.mark.parametrize("iso_dates", [False, True])
def test_dates_of_another_writer(tmp_path, iso_dates):
    book = openpyxl.Workbook(iso_dates=iso_dates)
    book.epoch = CALENDAR_MAC_1904
    book.active.append(HEADER[5:8])
    book.active.append(ROWS[0][5:8])
    book.save(tmp_path / "t.xlsx")
    assert loaded(tmp_path / "t.xlsx")["rows"] == [EXPECTED[0][5:8]]


def test_a_decimal_comma_in_text_does_not_change_true_numbers(tmp_path):
    saved(tmp_path / "t.xlsx", only=[["typed", "true"], ["1,50", 1.234]])
    assert loaded(tmp_path / "t.xlsx")["rows"] == [[1.5, 1.234]]


def test_what_is_open_is_refused(tmp_path):
    path = tmp_path / "t.xlsx"
    book = saved(path, Notes=[["note"], ["a;b"]], Data=[["n"], [1]])
    assert "pass --sheet with 'Notes' or 'Data'" in refusal(path)
    assert "no sheet 'Date'" in refusal(path, "--sheet", "Date")
    assert loaded(path, "--sheet", "notes")["rows"] == [["a;b"]]
    book["Notes"].sheet_state = "hidden"
    book.save(tmp_path / "u.xlsx")
    assert loaded(tmp_path / "u.xlsx")["rows"] == [[1]]

    saved(tmp_path / "notes.xlsx", Notes=[["Read me"]], Data=[["a", "b"], [1, 2]])
    assert loaded(tmp_path / "notes.xlsx")["rows"] == [[1, 2]]
    saved(tmp_path / "v.xlsx", only=[["n"], [1], ["=A2+1"]])
    assert "row 3 has a formula that was never calculated" in refusal(tmp_path / "v.xlsx")
    (tmp_path / "w.xlsx").write_bytes(path.read_bytes()[:-100])
    assert "not an xlsx workbook" in refusal(tmp_path / "w.xlsx")


def test_a_glossary_with_merged_cells_and_rich_text(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "glossary.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row("A1", ["Domain", "Term", "Definition", "Synonyms"])
        sheet.merge_range("A2:A3", "Finance", book.add_format())
        sheet.write_row("B2", ["Refunds", "Money paid back.", "returns\nrepayments"])
        sheet.write("B3", "Margin")
        sheet.write_rich_string("C3", "Revenue ", book.add_format({"bold": True}), "less", " cost.")
    glossa(tmp_path / "home", "ontology", "import", tmp_path / "glossary.xlsx", "--approve")
    hits = printed(tmp_path / "home", "search", "object", "finance")
    assert {hit["name"]: (hit["definition"], hit["synonyms"]) for hit in hits} == {
        "Finance.Refunds": ("Money paid back.", ["returns", "repayments"]),
        "Finance.Margin": ("Revenue less cost.", []),
    }
