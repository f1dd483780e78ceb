from pathlib import Path

from doctray.model.jobs import Cost, Output
from doctray.model.problems import Cause, Problem
from doctray.model.results import Findings, Label, Match, Place, Segment
from doctray.model.states import ResultState
from tests.export.building import Opened, document, pages, parsed, pipe_table, saved, saved_markdown

SALES = pipe_table("Code ; Amount", "007 ; 1,200.50", "120 ; (1,200)")


def test_each_table_has_a_sheet_and_a_line_in_the_index(tmp_path):
    markdown = pages("Foreword", f"## Sales\n\n{SALES}", pipe_table("121 ; 3,000", "122 ; —"))
    opened = Opened(
        tmp_path, parsed(tmp_path, "report.pdf", markdown), parsed(tmp_path, "memo.pdf", "Hi")
    )
    assert opened.column("Result") == ["1 table", "No tables"]
    titles = ("Document", "Title", "First page", "Last page", "Rows", "Sheet")
    index = [opened.column(title, "Tables")[0] for title in titles]
    assert index == ["report.pdf", "Sales", 2, 3, 4, "1 report"]
    assert opened.column("Code", "1 report") == ["007", "120", "121", "122"]
    assert opened.column("Amount", "1 report") == [1200.5, -1200, 3000, "—"]
    assert opened.column("Source page", "1 report") == [2, 2, 3, 3]


def test_the_documents_prose_can_settle_a_table_and_the_printed_text_is_kept(tmp_path):
    table = pipe_table("Land ; Staff", "DE ; 1.234")
    opened = Opened(
        tmp_path,
        parsed(tmp_path, "a.pdf", f"Up 4,5 %.\n\n{table}"),
        parsed(tmp_path, "b.pdf", table),
    )
    assert opened.column("Staff", "1 a") == [1234]
    assert opened.column("Original text", "1 a") == ["Staff: 1.234"]
    assert opened.column("Staff", "2 b") == ["1.234"]
    assert opened.column("To check", "Tables") == [None, "1 value to check"]


def test_a_result_that_has_vanished_costs_only_its_own_row(tmp_path):
    gone = document("gone.pdf", "parse", saved(tmp_path / "nowhere"))
    opened = Opened(tmp_path, gone, parsed(tmp_path, "here.pdf", SALES))
    assert opened.column("Status") == ["Unreadable", "Succeeded"]


def test_labels_segments_and_matches_get_a_row_each(tmp_path):
    def found(operation, **parts):
        return document("a.pdf", operation, saved(Path("/a"), findings=Findings(**parts)))

    opened = Opened(
        tmp_path,
        found(
            "classify", labels=[Label(label="Invoice", confidence=0.6), Label(label="Memo", rank=2)]
        ),
        found("split", segments=[Segment(label="Cover", first_page=1, last_page=2)]),
        found(
            "ground",
            matches=[
                Match(phrase="VAT", place=Place(page=3)),
                Match(phrase="IBAN", status="not_found"),
            ],
        ),
    )
    assert opened.column("Result") == ["Invoice", "1 segment: Cover", "Found 1 of 2 phrases"]
    assert opened.column("To check", "Labels") == ["Low confidence", None]
    assert opened.column("Last page", "Segments") == [2]
    assert opened.column("Status", "Matches") == ["Found", "Not found"]


def test_a_compare_lists_every_provider_including_those_that_failed(tmp_path):
    outputs = (
        Output("fast", ResultState.SAVED, seconds=1.5, cost=Cost(usd=0.02)),
        Output("slow", problem=Problem(Cause.REFUSED, "It timed out.")),
    )
    result = saved_markdown(tmp_path / "a" / "fast", SALES, "fast")
    opened = Opened(tmp_path, document("a.pdf", "compare", result, outputs=outputs))
    assert opened.column("Result") == ["1 of 2 providers"]
    assert opened.column("Status", "Providers") == ["Succeeded", "Failed"]
    assert opened.column("Reason", "Providers") == [None, "It timed out."]
    assert opened.column("USD", "Providers") == [0.02, None]
    assert opened.column("Provider", "Tables") == ["fast"]
