"""CSV, HTML and plain text, in the forms that people and their systems save them."""

from html import escape, unescape

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from doctray.model.problems import Cause, Trouble
from doctray.services.local.parser import parse
from doctray.services.local.parser.markup import escape_inline, escape_line_start

CSV = "Customer,Code,Amount\nCafé Müller,007,12.50\nCrème SA,012,-3\n"
TABLE = (
    "| Customer | Code | Amount |\n| --- | --- | --- |\n"
    "| Café Müller | 007 | 12.50 |\n| Crème SA | 012 | -3 |\n"
)
render = MarkdownIt().enable(["table", "strikethrough"]).render


@pytest.fixture
def read(tmp_path):
    def read(name, content, encoding="utf-8"):
        path = tmp_path / "download"
        path.write_bytes(content.encode(encoding))
        return parse(path, name)

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_any_separator_and_encoding_gives_the_same_table(read, separator, encoding):
    saved = CSV.replace(",", separator).replace("\n", "\r\n")
    assert read("SALES.CSV", saved, encoding).markdown == TABLE


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("a.csv", "sep=;\n" + CSV.replace(",", ";")),
        ("a.csv", "\n" + CSV.replace("\n", "\n,,\n\n")),
        ("a.csv", CSV.replace("\n", ",,\n")),
        ("a.csv", CSV.replace(",", ", ")),
        ("a.csv", f"```csv\n{CSV}```\n"),
        ("a.txt", CSV.replace(",", "\t")),
        ("a.xls", CSV.replace(",", "\t")),
    ],
)
def test_an_untidy_export_gives_the_same_table(read, name, saved):
    assert read(name, saved).markdown == TABLE


@pytest.mark.parametrize("title", ["Sales March\n", "Sales March,,\n,,\n", "Sales,March\n\n"])
def test_a_title_stands_above_the_table(read, title):
    assert read("a.csv", title + CSV).markdown == f"Sales March\n\n{TABLE}"


def test_decimal_commas_are_not_taken_for_separators(read):
    assert "| 1,5 | 27,80 |" in read("a.csv", "Kilos;Price\n1,5;27,80\n2,5;3,10\n").markdown
    assert "| 27,80 |" in read("a.csv", "Price\n27,80\n3,10\n").markdown


def test_a_japanese_export_is_decoded(read):
    assert (
        "| 東京支店 | 売上高 |" in read("a.csv", "支店名,項目\n東京支店,売上高\n", "cp932").markdown
    )


def test_a_guessed_encoding_is_owned_up_to(read):
    assert "Windows-1252" in read("a.csv", CSV, "cp1252").notes[0]
    assert read("a.csv", CSV).notes == ()


def test_a_terminal_log_loses_its_colour_codes(read):
    saved = "The import ran as planned.\n" * 20 + "\x1b[32mDone\x1b[0m"
    assert read("import.log", saved).markdown.endswith("\nDone\n")


def test_an_accent_far_down_a_long_file_is_decoded(read):
    saved = "Name,Town\n" + "Depot,Leeds\n" * 20_000 + "Café Müller,Zürich\n"
    assert read("a.csv", saved, "cp1252").markdown.endswith("| Café Müller | Zürich |\n")


def test_cells_show_what_was_typed(read):
    cells = ["<b>x</b>", "a|b", "*1*", "![x](logo.png)", "C:\\", "&amp;", "=1+1"]
    page = render(read("a.csv", "A,B,C,D,E,F,G\n" + ",".join(cells)).markdown)
    assert all(f"<td>{escape(cell)}</td>" in page for cell in cells)


def test_a_quote_left_open_is_named_rather_than_swallowing_rows(read):
    with pytest.raises(Trouble, match="line 2"):
        read("a.csv", 'Item,Amount\n"Box,1\nBag,2\n')


@settings(max_examples=150, deadline=None, database=None)
@given(st.text("ab1 .)#>-+=*_`~[]()!<>&;\\|:/", min_size=1).map(str.strip).filter(bool))
@example("1. not a list")
@example("__init__")
def test_any_line_of_text_renders_as_itself(line):
    page = render(escape_line_start(escape_inline(line)))
    assert page.count("<") == 2 and unescape(page) == f"<p>{line}</p>\n"


def test_plain_text_keeps_its_lines_and_columns(read):
    saved = "# of parcels: 3\nAll here\n\nItem     Amount\nBox        1.50\n"
    assert render(read("notes.txt", saved).markdown) == (
        "<p># of parcels: 3<br />\nAll here</p>\n"
        '<pre><code class="language-text">Item     Amount\nBox        1.50\n</code></pre>\n'
    )


def test_markdown_stays_markdown_but_loads_nothing(read):
    page = render(read("a.md", '# Plan\n\n![x](logo.png) <img src="logo.png"> `<b>`\n').markdown)
    assert "<h1>Plan</h1>" in page and "<img" not in page and "<code>&lt;b&gt;</code>" in page


def test_merged_html_cells_keep_their_columns_and_are_written_once(read):
    page = (
        "<table><tr><th>Year<th>Month<th>Sales<tr><td rowspan=2>2025<td>May<td>007"
        "<tr><td>June<td>9<sup>1</sup><tr><td colspan=2>Total<td>16</table>"
    )
    assert read("a.html", page).markdown == (
        "| Year | Month | Sales |\n| --- | --- | --- |\n"
        "| 2025 | May | 007 |\n|  | June | 9¹ |\n| Total |  | 16 |\n"
    )


def test_a_web_page_gives_its_text_and_names_the_rest(read):
    parsed = read(
        "a.html",
        "<style>td{color:red}</style><script>track()</script><div>One</div><div>Two</div>"
        '<img src="logo.png" alt="Logo"><p hidden>Draft</p></body></html><p>Three',
    )
    assert parsed.markdown == "One\n\nTwo\n\nLogo\n\nThree\n"
    assert parsed.notes == ("Not read: 1 picture.", "Not read: 1 hidden part of the page.")


def test_a_page_that_is_only_a_picture_needs_ocr(read):
    with pytest.raises(Trouble, match="needs OCR"):
        read("a.html", '<img src="scan.png" alt="Scan">')


def test_careless_html_loses_nothing(read):
    page = (
        "<ul>one&#1;<li>two</li><ul><li>three</ul></ul><table>four<tr><td>five</tr><td>six</table>"
    )
    markdown = read("a.html", page).markdown
    assert all(word in markdown for word in ["one", "two", "three", "four", "five", "six"])


def test_the_table_in_a_mail_comes_out_of_its_layout(read):
    rows = "".join(f"<tr><td>{line.replace(',', '<td>')}" for line in CSV.splitlines())
    page = f"<table><tr><td>Hello<tr><td><table>{rows}</table></table>"
    assert read("export.xls", page).markdown == f"Hello\n\n{TABLE}"


def test_a_sign_in_page_saved_as_pdf_is_pointed_out(read):
    assert "web page" in read("report.pdf", "<!DOCTYPE html><p>Sign in").notes[0]


@pytest.mark.parametrize("tag", ["<div>", "<blockquote>"])
def test_absurd_nesting_is_refused_rather_than_cut_short(read, tag):
    with pytest.raises(Trouble, match="nested too deeply") as caught:
        read("a.html", f"<p>Start{tag * 5_000}End")
    assert caught.value.cause is Cause.BAD_DOCUMENT


def test_what_a_class_hides_within_a_line_is_left_out_unless_only_in_print(read):
    styles = ".gone {display: none} @media print { .a {color: red} .wide {display: none} }"
    body = 'Total <span class="wide">5</span><span class="gone">999</span>'
    parsed = read("page.html", f"<style>{styles}</style><p>{body}</p><div class=gone>A tab</div>")
    assert (parsed.markdown, parsed.notes) == (
        "Total 5\n\nA tab\n",
        ("Not read: 1 hidden part of the page.",),
    )
