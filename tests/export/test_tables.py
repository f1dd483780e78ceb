import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from doctray.export.tables import tables_in
from tests.export.building import pages, pipe_table

FIRST = pipe_table("Item ; Amount", "Paper ; 12.50", "Ink ; 30.00")
WITH_HEADER = pipe_table("Item ; Amount", "Toner ; 80.00")
WITHOUT_HEADER = pipe_table("Toner ; 80.00", "Pens ; 4.20")


def test_cells_lose_their_markup_but_none_of_their_text():
    markdown = "a | b\n--|:-:\n**1,200**<sup>1</sup> | x \\| y<br>z | extra\n2*3*4 | <none> &amp;"
    assert tables_in(markdown)[0].rows == [
        ["a", "b", ""],
        ["1,200¹", "x | y\nz", "extra"],
        ["2*3*4", "<none> &", ""],
    ]


def test_a_table_in_a_code_block_or_named_in_prose_is_no_table():
    assert len(tables_in(f"```\n{FIRST}\n```\n\nUse `<table>` here.\n\n{FIRST}")) == 1


def test_a_merged_value_is_there_once_and_its_neighbours_keep_their_columns():
    (table,) = tables_in(
        "<table><tr><th rowspan=2>Region<th colspan=2>Sales<tr><th>Q1<th>Q2"
        "<tr><td>North<td rowspan=2>10<td>1<tr><td>South<td>2"
        "<tr><td>West<td colspan=2>7</table>"
    )
    assert table.titles == ["Region", "Sales / Q1", "Sales / Q2"]
    assert table.body == [["North", "10", "1"], ["South", "", "2"], ["West", "7", ""]]


def test_a_nested_table_keeps_its_figures_apart():
    inner = "<table><tr><td>1</td><td>2</td></tr></table>"
    (table,) = tables_in(f"<table><tr><th>A</th></tr><tr><td>{inner}</td></tr></table>")
    assert table.body == [["1 ; 2"]]


def test_an_unclosed_table_does_not_swallow_the_next_page():
    first, second = tables_in(pages("<table><tr><th>A<tr><td>1", f"# Next\n\n{FIRST}"))
    assert (first.body, second.first_page) == ([["1"]], 2)


def test_a_row_that_the_parser_took_for_a_header_is_kept_when_pages_are_joined():
    (table,) = tables_in(pages(FIRST, WITHOUT_HEADER, pipe_table("Tape ; 1.00")))
    assert [row[0] for row in table.rows] == ["Item", "Paper", "Ink", "Toner", "Pens", "Tape"]
    assert (table.first_page, table.last_page, table.row_pages) == (1, 3, [1, 1, 2, 2, 3])


@pytest.mark.parametrize(
    "document",
    [
        pages(FIRST, WITH_HEADER),
        pages(FIRST, pipe_table(" ; ", "Toner ; 80.00")),
        pages(FIRST, "<table><tr><td>Toner</td><td>80.00</td></tr></table>"),
        pages(FIRST, f"## Supplies (continued)\n\n{WITH_HEADER}"),
        pages(f"{FIRST}\n\nConfidential\n\nPage 1 of 2", f"Annual report\n\n{WITH_HEADER}"),
        pages(f"# Report\n\n{FIRST}\n\n- 1 -", f"# Report\n\n{WITH_HEADER}\n\n- 2 -"),
        pages(FIRST, WITH_HEADER).replace("\n", "\r\n"),
    ],
)
def test_a_table_goes_on_past_repeated_headers_and_page_furniture(document):
    (table,) = tables_in(document)
    assert table.body == [["Paper", "12.50"], ["Ink", "30.00"], ["Toner", "80.00"]]


@pytest.mark.parametrize(
    "document",
    [
        pages(FIRST, pipe_table("Region ; Sales", "North ; 10.00")),
        pages(FIRST, pipe_table("Region ; 2024", "North ; 10.00")),
        pages(FIRST, pipe_table("2024-01-01 ; Opened", "2024-02-01 ; Closed")),
        pages(FIRST, f"## Last year\n\n{WITH_HEADER}"),
        pages(f"Table 1\n\n{FIRST}", f"Table 2\n\n{WITH_HEADER}"),
        pages(f"North region\n\n{FIRST}", f"South region\n\n{WITH_HEADER}"),
        pages(f"{FIRST}\n| Total | 42.50 |", WITH_HEADER),
        pages(FIRST, "Other matters.", WITH_HEADER),
        pages(f"{FIRST}\n\n{WITH_HEADER}"),
        pages(f"{FIRST}\n{WITH_HEADER}"),
        pages(pipe_table("City ; Land", "Bern ; CH"), pipe_table("Team ; Role", "Ops ; Lead")),
    ],
)
def test_two_tables_stay_two_although_they_have_as_many_columns(document):
    assert len(tables_in(document)) == 2


def test_a_table_of_words_is_joined_when_its_values_recur():
    first = pipe_table("City ; Land", "Bern ; CH", "Lyon ; FR")
    (table,) = tables_in(pages(first, pipe_table("Basel ; CH", "Nice ; FR")))
    assert len(table.body) == 4


def test_a_table_that_never_had_a_header_keeps_its_first_row_as_data():
    assert tables_in(WITHOUT_HEADER)[0].body == [["Toner", "80.00"], ["Pens", "4.20"]]


def test_a_header_of_two_rows_is_one_header_on_every_page():
    table = pipe_table("Region ; Sales ; ", " ; Q1 ; Q2", "North ; 10 ; 12")
    (joined,) = tables_in(pages(table, table))
    assert joined.titles == ["Region", "Sales / Q1", "Q2"]
    assert joined.body == [["North", "10", "12"]] * 2


PIECES = [
    *("|", "|---|", "\n", "a", "1", "\\", "```", "<![", "&#x", "<sup>", "<table>", "</table>"),
    *("<tr>", "<td>", "<th colspan=2>", "<td rowspan=9>", "<td colspan=x>", "<table><tr><th>"),
    *("\n--- Page 1 ---\n", "\n--- Page 2 ---\n", f"\n{FIRST}\n"),
]


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_broken_markup_still_gives_rectangular_tables(markdown):
    for table in tables_in(markdown):
        assert {len(row) for row in table.rows} == {len(table.titles)}
        assert len(table.row_pages) == len(table.body)
