from dataclasses import replace
from datetime import date

import pytest

from doctray.model.jobs import Output
from doctray.model.problems import Cause, Problem
from doctray.model.recipes import Recipe
from doctray.model.results import ExtractedField
from doctray.model.states import Operation, ResultState, Status
from tests.export.building import (
    Opened,
    a_list,
    an_object,
    document,
    extract_recipe,
    extracted,
    failed,
    repeat_of,
    skipped,
)

INVOICE = extract_recipe(
    invoice_number="string",
    issued={"type": "string", "format": "date"},
    vendor=an_object(name="string", zip="string"),
    lines=a_list(what="string", amount="number"),
    total="number",
)
TOTAL = extract_recipe(total="number")


def invoice(number: int, **changes):
    data = {
        "total": number + 0.75,
        "lines": [{"what": "Paper", "amount": number}, {"what": "Ink", "amount": 0.75}],
        "vendor": {"zip": "8001", "name": "Supplies Ltd"},
        "issued": "2024-03-01",
        "invoice_number": f"{number:03}",
    }
    return extracted(f"invoice-{number}.pdf", data, INVOICE, **changes)


def test_400_invoices_give_400_rows_whose_totals_equal_the_sources(tmp_path):
    batch = [invoice(n) if n % 20 else failed(f"{n}.pdf", "It is damaged.") for n in range(400)]
    opened = Opened(tmp_path, *batch)
    expected = sum(n + 0.75 for n in range(400) if n % 20)
    assert opened.column("No.") == list(range(1, 401))
    assert sum(filter(None, opened.column("total"))) == expected
    assert sum(opened.column("amount", "lines")) == expected
    assert opened.column("Reason").count("It is damaged.") == 20
    assert "No result for 20 of 400 documents" in opened.notes


def test_columns_follow_the_schema_and_the_sheet_is_ready_to_work_in(tmp_path):
    opened = Opened(tmp_path, invoice(7), invoice(123))
    assert opened.titles()[4:10] == [
        *("invoice_number", "issued", "vendor.name", "vendor.zip", "lines", "total")
    ]
    assert opened.column("invoice_number") == ["007", "123"]
    assert opened.column("vendor.zip") == ["8001", "8001"]
    assert opened.column("issued")[0].date() == date(2024, 3, 1)
    assert opened.cells("Archive folder")[0].hyperlink.target.endswith("invoice-7")
    for sheet in opened.book:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("C2", sheet.dimensions)


def test_a_document_and_its_line_items_link_to_each_other(tmp_path):
    opened = Opened(tmp_path, invoice(1), invoice(2))
    assert opened.cells("lines")[1].hyperlink.location == "lines!A4"
    assert opened.cells("Document", "lines")[2].hyperlink.location == "Documents!A3"
    assert opened.column("Item", "lines") == [1, 2, 1, 2]


def test_lists_within_lists_have_sheets_of_their_own_even_without_a_recipe(tmp_path):
    data = {"tags": ["a", "b"], "lines": [{"taxes": [{"rate": 7}]}, {"taxes": [{"rate": 19}]}]}
    opened = Opened(tmp_path, extracted("elsewhere.pdf", data))
    assert opened.column("tags", "tags") == ["a", "b"]
    assert opened.column("taxes", "lines") == ["1 row", "1 row"]
    assert opened.column("lines item", "lines.taxes") == [1, 2]
    assert opened.column("rate", "lines.taxes") == [7, 19]


def test_a_schema_may_refer_to_its_parts(tmp_path):
    party = an_object(name="string")
    schema = an_object(
        buyer={"anyOf": [{"$ref": "#/$defs/party"}, {"type": "null"}]},
        total={"type": ["number", "null"]},
    )
    recipe = Recipe(
        name="Order", operation=Operation.EXTRACT, json_schema=schema | {"$defs": {"party": party}}
    )
    opened = Opened(tmp_path, extracted("a.pdf", {"total": "12", "buyer": None}, recipe))
    assert opened.titles()[4:7] == ["buyer.name", "total", "To check"]
    assert (opened.column("total"), opened.column("To check")) == ([12], ["buyer.name: Missing"])


def test_repeats_never_double_a_total(tmp_path):
    original = invoice(10)
    from_an_earlier_batch = repeat_of(invoice(20), "old.pdf")
    opened = Opened(tmp_path, original, repeat_of(original, "copy.pdf"), from_an_earlier_batch)
    assert opened.column("total") == [10.75, None, 20.75]
    assert opened.column("Status") == ["Succeeded", "Repeat", "Succeeded"]
    assert "No. 1, invoice-10.pdf" in opened.column("Reason")[1]
    assert len(opened.column("amount", "lines")) == 4


def test_every_row_without_values_says_why(tmp_path):
    damaged = Problem(Cause.GONE, "findings.json is damaged.")
    opened = Opened(
        tmp_path,
        failed("bad.pdf", "It is damaged.", INVOICE),
        skipped("~$lock.docx", "A lock file."),
        document("slow.pdf", "extract", status=Status.RUNNING),
        document("remote.pdf", "extract", outputs=(Output(state=ResultState.REMOTE),)),
        document("old.pdf", "extract", outputs=(Output(state=ResultState.EXPIRED),)),
        replace(invoice(1), results=(), unreadable=damaged),
    )
    statuses = ["Failed", "Skipped", "Running", "Not saved", "Expired", "Unreadable"]
    assert opened.column("Status") == statuses
    assert all(opened.column("Reason"))
    assert opened.column("total") == [None] * 6


def test_doubtful_and_missing_values_are_named_in_words_and_never_zero(tmp_path):
    reported = [
        ExtractedField(path=("total",), status="not_found"),
        ExtractedField(path=("vendor", "name"), value="Supplies", confidence=0.4),
        ExtractedField(path=("lines", 1, "amount"), value=0.75, status="ambiguous"),
    ]
    opened = Opened(tmp_path, invoice(1, reported=reported))
    assert opened.column("total") == [None]
    assert opened.column("To check") == [
        "vendor.name: Low confidence (40%); total: Missing; lines: see 1 row"
    ]
    assert opened.column("To check", "lines") == [None, "amount: Ambiguous"]


def test_a_correction_is_exported_with_the_services_value_beside_it(tmp_path):
    doubtful = [ExtractedField(path=("vendor", "name"), value="Supplies", confidence=0.4)]
    corrections = {"/total": "27,80", "/vendor/name": "Supplies", "/lines/0/what": None}
    opened = Opened(tmp_path, invoice(1, reported=doubtful, corrections=corrections))
    assert opened.column("total") == [27.8]
    assert opened.column("what", "lines") == [None, "Ink"]
    assert opened.column("Corrected") == [
        "vendor.name: confirmed; total: corrected; the service gave 1.75; lines: see 1 row"
    ]
    assert "To check" not in opened.titles()


def test_a_sum_is_never_silently_short(tmp_path):
    totals = ["27,80", "12.50", "1.234", "see page 2"]
    opened = Opened(tmp_path, *(extracted("a.pdf", {"total": text}, TOTAL) for text in totals))
    assert opened.column("total") == [27.8, 12.5, "1.234", "see page 2"]
    assert "total\n⚠ 2 not summed" in opened.titles()
    assert "left out of sums" in opened.column("To check")[2]
    assert opened.column("Original text")[0] == "total: 27,80"
    assert "“total” on “Documents” (2 not summed)" in opened.notes


def test_adding_dollars_to_euros_is_warned_against(tmp_path):
    opened = Opened(tmp_path, *(extracted("a.pdf", {"total": t}) for t in ("$ 42.00", "9,50 €")))
    assert "total\n⚠ mixed currencies" in opened.titles()


def test_each_sender_is_read_by_their_own_conventions(tmp_path):
    dutch = {"issued": "8-9-2022", "due": "22-9-2022", "tax": "8,68", "total": "1.234"}
    american = {"issued": "8-9-2022", "due": "9-22-2022", "tax": "8.68", "total": "1,234"}
    unknown = {"issued": "8-9-2022"}
    opened = Opened(tmp_path, *(extracted("a.pdf", data) for data in (dutch, american, unknown)))
    first, second, third = opened.column("issued")
    assert (first.month, second.month, third) == (9, 8, "8-9-2022")
    assert opened.column("total")[:2] == [1234, 1234]


def test_order_numbers_that_look_like_decimals_keep_their_zeros(tmp_path):
    orders = [{"order": "2024.010", "lot": "7.10"}, {"order": "2024.100", "lot": "7.1"}]
    recipe = extract_recipe(order="string", lot="string")
    opened = Opened(tmp_path, *(extracted("a.pdf", data, recipe) for data in orders))
    assert opened.column("order") == ["2024.010", "2024.100"]
    assert opened.column("Original text") == ["lot: 7.10", None]


def test_a_reading_borrowed_from_other_documents_is_flagged(tmp_path):
    dates = ("22-9-2022", "8-9-2022")
    opened = Opened(tmp_path, *(extracted("a.pdf", {"issued": text}) for text in dates))
    assert opened.column("issued")[1].month == 9
    assert opened.column("To check") == [None, "issued: read day first, as in the other documents"]


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("=1+1", "=1+1"),
        ("12345", "12345"),
        (1234567890123456789, "1234567890123456789"),
        ("<r>a</r>", "<r>a</r>"),
        ("a\x00b\uffff\ud800c", "abc"),
        (float("inf"), "inf"),
    ],
)
def test_awkward_values_arrive_as_text(tmp_path, value, expected):
    (cell,) = Opened(tmp_path, extracted("a.pdf", {"customer": value})).cells("customer")
    assert (cell.value, cell.data_type) == (expected, "s")


def test_schemas_may_be_mixed_and_may_use_our_column_names(tmp_path):
    receipt = extracted(
        "r.pdf", {"status": "paid", "total": 5}, extract_recipe(status="string", total="number")
    )
    opened = Opened(tmp_path, invoice(1), receipt)
    assert opened.column("total") == [1.75, 5]
    assert opened.column("status (field)") == [None, "paid"]
    assert "To check" not in opened.titles()
