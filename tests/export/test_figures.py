"""A figure's way from a file, through the local parser, into the workbook."""

from datetime import date

import pytest
import xlsxwriter

from doctray.services.local.parser import parse
from tests import documents
from tests.export.building import Opened, parsed, pipe_table

LEFT_OUT = "Amount: not read as a number, so left out of sums"


def exported(path):
    return Opened(path.parent, parsed(path.parent, "r", parse(path, path.name).markdown))


def table(folder, *rows):
    return Opened(folder, parsed(folder, "r", pipe_table(*rows)))


def test_two_lines_in_a_ruled_pdf_cell_are_not_one_amount(tmp_path):
    rows = [["Item", "Region", "Amount"], ["Parts\nLabour", "North", "100\n200"]]
    rows += [["Rent", "East", "1,350.50"], ["Fuel", "West", "75.25"]]
    opened = exported(documents.pdf(tmp_path / "r.pdf", table=rows))
    assert opened.column("Amount", "1 r") == ["100 200", 1350.5, 75.25]
    assert opened.column("To check", "1 r") == [LEFT_OUT, None, None]


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<strike>100</strike> 200", "~~100~~ 200"),
        ('<span style="text-decoration: line-through">100</span>200', "~~100~~200"),
        ('<span class="price old">100</span> 200', "~~100~~ 200"),
        ('120<sup><a href="#f">1</a></sup>', "120¹"),
        ("120<sup><span>1</span>2</sup>", "120¹²"),
        ('120<span style="vertical-align:super">1</span>', "120¹"),
        ('120<a class="note">1</a>', "120¹"),
        ("10<sub>2</sub>5", "10₂5"),
    ],
)
def test_an_old_price_or_a_footnote_on_a_web_page_adds_no_digits(tmp_path, cell, text):
    (tmp_path / "r.html").write_text(
        "<style>.old { text-decoration: line-through } a.note { vertical-align: super }</style>"
        f"<table><tr><th>Item<th>Amount<tr><td>Ink<td>{cell}<tr><td>Tape<td>12 000</table>"
    )
    opened = exported(tmp_path / "r.html")
    assert opened.column("Amount", "1 r") == [text, 12000]
    assert opened.column("To check", "1 r") == [LEFT_OUT, None]


@pytest.mark.parametrize("inline_strings", [False, True])
def test_a_second_line_or_a_footnote_in_a_sheets_cell_adds_no_digits(tmp_path, inline_strings):
    with xlsxwriter.Workbook(tmp_path / "r.xlsx", {"constant_memory": inline_strings}) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Amount", 5.5, "100\n200,50"])
        sheet.write_rich_string(3, 0, "120", book.add_format({"font_script": 1}), "1")
        sheet.write_rich_string(4, 0, "10", book.add_format({"font_script": 2}), "2")
    opened = exported(tmp_path / "r.xlsx")
    assert opened.column("Amount", "1 r") == [5.5, "100\n200,50", "120¹", "10₂"]


def formatted(path, number_format, *values):
    """Beside prices that were typed as text, with decimal commas."""
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Price", *["27,80"] * len(values)])
        sheet.write(0, 1, "Value")
        sheet.write_column(1, 1, values, book.add_format({"num_format": number_format}))
    return path


@pytest.mark.parametrize(
    "number_format",
    [
        *("General", "0", "#,##0", "0.000", "0.00;[Red]0.00", "#,##0,", '0.0,,"M"', "0%", ";;;"),
        *("0.00E+00", "# ?/?", '0.0 "kg"', '0" PCS"', "#,##0.00 [$€-407]", "[$CHF] #,##0", 44),
    ],
)
def test_a_stored_number_comes_out_as_stored_whatever_its_format(tmp_path, number_format):
    numbers = [1.234, -50.25, 1234567, 1200, -1200, 10.4, 0.07, 0.01234, 0, 1 / 3, 0.1 + 0.2]
    opened = exported(formatted(tmp_path / "r.xlsx", number_format, *numbers))
    assert opened.column("Value", "1 r") == pytest.approx(numbers, rel=1e-14)
    assert opened.titles("1 r") == ["Price", "Value"]


@pytest.mark.parametrize(
    ("number_format", "value", "text"),
    [
        ("00000", 501, "00501"),
        ("[<=9999999]###-####;(###) ###-####", 4155550123, "(415) 555-0123"),
        ("dd/mm/yyyy", date(2024, 3, 4), "2024-03-04"),
        (14, date(2024, 3, 4), "2024-03-04"),
        ('"$"#,##0.00;[Red]"$"#,##0.00', -1200.5, "-$1,200.50"),
        ("0.0%", 0.155, "15.5%"),
    ],
)
def test_a_sheets_codes_dates_and_currencies_stay_what_they_are(
    tmp_path, number_format, value, text
):
    result = parse(formatted(tmp_path / "r.xlsx", number_format, value), "r.xlsx")
    assert result.markdown.endswith(f"| 27,80 | {text} |\n") and not result.notes


def test_a_unit_that_only_a_format_gave_is_named(tmp_path):
    (note,) = parse(formatted(tmp_path / "r.xlsx", '0.0 "kg"', 2.5), "r.xlsx").notes
    assert "“kg”" in note


@pytest.mark.parametrize(("amount", "beside"), [("1,200", "27,80"), ("1.200", "1.5%")])
def test_another_column_never_makes_an_amount_a_thousand_times_smaller(tmp_path, amount, beside):
    opened = table(tmp_path, "Amount ; Rate", f"{amount} ; {beside}")
    assert opened.column("Amount", "1 r") == [amount]
    assert opened.column("To check", "1 r") == [LEFT_OUT]


def test_a_sudden_third_decimal_place_is_flagged(tmp_path):
    opened = table(tmp_path, "Item ; Amount", "Ink ; 1,200", "Tape ; 27,80")
    assert opened.column("Amount", "1 r") == [1.2, 27.8]
    assert "may be thousands" in opened.column("To check", "1 r")[0]


def test_a_term_that_has_not_ended_is_no_negative_number(tmp_path):
    opened = table(tmp_path, "Director ; Term", "Ann ; 2019-", "Bo ; 2021-")
    assert opened.column("Term", "1 r") == ["2019-", "2021-"]


def test_money_under_a_name_like_an_identifiers_is_summed_or_flagged(tmp_path):
    opened = table(tmp_path, "Account ; Paid on account ; Mobile", "4000 ; 100.50 ; 45.10")
    assert opened.titles("1 r")[:3] == ["Account", "Paid on account", "Mobile\n⚠ 1 not summed"]
    assert [cell.value for cell in opened.book["1 r"][2]] == [
        *("4000", 100.5, "45.10", "Mobile: named like an identifier, so left out of sums")
    ]


def test_exponents_are_summed_unless_excel_made_them_of_long_identifiers(tmp_path):
    opened = table(tmp_path, "Card ; Value", "1.23457E+18 ; 1.23450E+03")
    assert opened.column("Value", "1 r") == [1234.5]
    assert opened.column("Card", "1 r") == ["1.23457E+18"]
    assert opened.column("To check", "1 r")[0].startswith("Card: not read as a number")
