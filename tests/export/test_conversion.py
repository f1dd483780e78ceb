from datetime import date, datetime
from decimal import Decimal

import pytest
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from doctray.export.cells import Cell
from doctray.export.clipboard import for_excel
from doctray.export.conversion import convert
from doctray.export.evidence import Evidence, Kind


def read_column(*texts: str, title: str = "") -> list[object]:
    evidence = Evidence.of(texts)
    cells = [convert(text, evidence.column_kind(title), [evidence]).cell for text in texts]
    return [cell.value if isinstance(cell, Cell) else cell for cell in cells]


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("27,80", "27.8"),
        ("3 038,14", "3038.14"),
        ("3\u202f038,14 €", "3038.14"),
        ("1'234.50", "1234.5"),
        ("CHF 1’234.50", "1234.5"),
        ("(1,200)", "-1200"),
        ("$(1,200.50)", "-1200.5"),
        ("$ 42.00", "42"),
        ("15.5%", "0.155"),
        ("-23", "-23"),
        ("−23", "-23"),
        ("23,50-", "-23.5"),
        ("+15", "15"),
        ("0,125", "0.125"),
        ("3 138,14", "3138.14"),
        ("12 000", "12000"),
        ("1\u00a0200", "1200"),
        ("1.23450E+03", "1234.5"),
        ("-1,5E-03", "-0.0015"),
        ("1.234.567", "1234567"),
        ("12,34,567.00", "1234567"),
    ],
)
def test_an_amount_that_reads_one_way_becomes_a_number(text, number):
    assert read_column(text) == [Decimal(number)]


@pytest.mark.parametrize(
    "text",
    [
        *("007", "1234567890123456789", "+14155550123", "=1+1", "1.234", "1,234", "8-9-2022"),
        *("8/9/22", "31/02/2022", "1.2.3", "12 34", "1,2,3", "INV 123", "1e5", "(12", "-(12)"),
        *("100 200", "100 200.50", "2019-", "1.23457E+18", "1E+999"),
        *("1,200¹", "12345678901234.567", "1850-01-01", "2024-03-01T10:00:00+02:00"),
    ],
)
def test_anything_less_certain_stays_as_it_was_printed(text):
    assert read_column(text, title="Amount") == [text]


def test_the_rest_of_the_column_says_what_a_separator_means():
    assert read_column("1.234", "27,80")[0] == 1234
    assert read_column("1.234", "27.80")[0] == Decimal("1.234")
    assert read_column("1.234", "27.80", "27,80")[0] == "1.234"


def test_figures_with_a_space_between_are_one_number_only_where_spaces_part_thousands():
    assert read_column("100 200", "3 138,14")[0] == read_column("100 200", "12 000")[0] == 100200
    assert read_column("100 200", "27,80")[0] == "100 200"
    assert read_column("100 200,50", "1.350,50")[0] == "100 200,50"


def test_a_bracketed_thousand_is_not_taken_for_three_decimal_places():
    assert read_column("(1,200)", "27,80")[0] == -1200
    assert read_column("(1,200)", "0,125")[0] == Decimal("-1.2")


def test_the_rest_of_the_column_says_whether_day_or_month_comes_first():
    assert read_column("8-9-2022", "22-9-2022")[0] == date(2022, 9, 8)
    assert read_column("8-9-2022", "9-22-2022")[0] == date(2022, 8, 9)
    assert read_column("8-9-2022", "22-9-2022", "9-22-2022")[0] == "8-9-2022"


@pytest.mark.parametrize(
    "text", ["2022-09-08", "8 September 2022", "Sep 8, 2022", "8 sept. 2022", "2022年9月8日"]
)
def test_a_date_that_names_its_month_needs_no_help(text):
    assert read_column(text) == [date(2022, 9, 8)]


def test_a_time_of_day_is_kept():
    assert read_column("2022-09-08 14:30") == [datetime.fromisoformat("2022-09-08T14:30")]


def test_a_column_of_identifiers_stays_text_throughout():
    assert read_column("007", "123") == ["007", "123"]
    assert read_column("1001", "10.20", title="Invoice no.") == ["1001", "10.20"]
    assert read_column("150", "137", title="No. of employees") == [150, 137]


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.decimals(-(10**10), 10**10, places=3),
    st.sampled_from(["en_US", "de_DE", "fr_FR", "en_IN", "sv_SE"]),
    st.integers(0, 3),
)
def test_an_amount_from_any_country_is_read_rightly_or_not_at_all(amount, locale, places):
    amount = round(amount, places)
    text = format_decimal(amount, "#,##0" + ("." + "0" * places) * bool(places), locale=locale)
    cell = convert(text, Kind.AMOUNT).cell
    assert cell.value in ((amount, text) if places in (0, 3) else (amount,))


def test_a_copied_table_pastes_with_identifiers_and_formulas_as_text():
    rows = [["Id", "Amount", "Note"], ["007", "27,80", "=1+1"], ["12", "-5", "<b>\ttwo\nlines"]]
    text, html = for_excel(rows)
    assert text == 'Id\tAmount\tNote\n007\t27.80\t\'=1+1\n12\t-5\t"<b>\ttwo\nlines"\n'
    for as_text in ("007<", "12<", "=1+1<", "&lt;b&gt;"):
        assert f"""mso-number-format:"\\@"'>{as_text}""" in html
    assert 'x:num="27.80"' in html
