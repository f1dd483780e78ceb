"""Every operation from a drop to a result on screen, and what is done with results."""

import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractItemView, QLineEdit

from doctray.model.recipes import Recipe
from doctray.ui.reader.review import ReviewDialog
from tests.desk import REMOTE_FAKES
from tests.ui.acting import answer, appears, click, pick, words
from tests.ui.analyst import choose
from tests.waiting import until

INVOICE = "Invoice\nInvoice number: INV-2024/03\nSupplier: Harbour Supplies\nTotal: 49.50"
CLASSES = [{"label": "Invoice"}, {"label": "Contract"}]
RECIPES = {
    "parse": ({}, "Harbour Supplies"),
    "extract": (
        {"json_schema": {"properties": {"supplier": {"type": "string"}}}},
        "Harbour Supplies",
    ),
    "classify": ({"classes": CLASSES}, "Invoice"),
    "split": ({"classes": CLASSES}, "Invoice"),
    "ground": ({"phrases": ["Harbour Supplies"]}, "Harbour Supplies"),
    "compare": ({"providers": ["datalab", "mistral-ocr"]}, "Harbour Supplies"),
}
CASES = [
    *(("ndi", operation) for operation in RECIPES if operation != "compare"),
    ("nace", "extract"),
    ("filerouter", "compare"),
    ("filerouter-inline", "compare"),
]


def shown(analyst):
    views = [v for v in analyst.work.details.findChildren(QAbstractItemView) if v.isVisible()]
    cells = (
        str(view.model().index(row, column).data())
        for view in views
        for row in range(view.model().rowCount())
        for column in range(view.model().columnCount())
    )
    return "\n".join([analyst.pane, *cells])


@pytest.mark.parametrize(("service", "operation"), CASES)
async def test_each_operation_goes_from_a_drop_to_a_result(analyst, desk, service, operation):
    options, expected = RECIPES[operation]
    desk.engine.recipes.save(Recipe(name="Mine", operation=operation, **options))
    with REMOTE_FAKES[service]() as fake:
        await desk.account(fake)
        await analyst.send(desk.file("a.pdf", INVOICE), account="work", recipe="Mine")
        await analyst.all_saved(1)
    await until(lambda: expected in shown(analyst))
    assert (await desk.rows())[0].operation == operation


async def test_another_operation_builds_on_the_paid_parse(analyst, desk, ndi, work):
    await analyst.send(desk.file("a.pdf", INVOICE), account="work")
    await analyst.all_saved(1)
    analyst.command("Run another operation…")
    await analyst.send(recipe="Invoice")
    await until(lambda: "INV-2024/03" in shown(analyst))
    assert ndi.count("POST", "/uploads") == 1


async def test_a_correction_made_in_review_is_in_the_workbook(analyst, desk, ndi, work, tmp_path):
    schema = {"properties": {"total": {"type": "number"}}}
    desk.engine.recipes.save(Recipe(name="Totals", operation="extract", json_schema=schema))
    files = (
        desk.file("a.pdf", "Total: 10.5"),
        desk.file("b.pdf", "Total: 200 ?"),
        desk.file("corrupt.pdf"),
    )
    await analyst.send(*files, account="work", recipe="Totals")
    await until(
        lambda: analyst.results == ["Saved", "Saved", ""] and analyst.window.review.isEnabled()
    )

    click(analyst.work, "Review")
    review = await appears(ReviewDialog)
    await until(lambda: "Field 1 of 1" in words(review))
    (field,) = [field for field in review.findChildren(QLineEdit) if field.isVisible()]
    field.setText("20")
    QTest.keyClick(field, Qt.Key.Key_Return)
    await until(lambda: list(desk.engine.archive_root.rglob("corrections.jsonl")))
    review.reject()

    analyst.command("Export…")
    await pick(tmp_path / "totals.xlsx")
    await until(lambda: "Exported 3 documents to totals.xlsx" in analyst.banners)
    header, *rows = openpyxl.load_workbook(tmp_path / "totals.xlsx").worksheets[0].values
    column = [str(name).lower() for name in header].index("total")
    assert [row[column] for row in rows] == [10.5, 20, None]


async def test_a_phrase_is_found_and_opens_at_the_hit(analyst, desk):
    long = "Nothing of note.\n\n" * 4000 + "The Zürich café invoice INV-2024/03 is overdue."
    await analyst.send(desk.file("minutes.txt", long), desk.file("other.txt"))
    await analyst.all_saved(2)
    analyst.window.search_box.setText("zurich INV-2024/03")
    await until(lambda: analyst.work.hits.isVisible() and not analyst.work.jobs.isVisible())

    QTest.keyClick(analyst.window.search_box, Qt.Key.Key_Return)
    await until(lambda: "is overdue" in analyst.pane)
    assert analyst.work.details.title.text() == "minutes.txt"


async def test_filters_narrow_a_search_and_export_takes_what_it_finds(
    analyst, desk, work, tmp_path
):
    await analyst.send(desk.file("there.txt", "Harbour dues"), account="work")
    await analyst.all_saved(1)
    here = {"here.txt": "The Harbour lease", "harbour.txt": "Empty", "other.txt": "Empty too"}
    await analyst.send(*(desk.file(*each) for each in here.items()), account="This computer")
    await analyst.all_saved(3)

    def hits():
        return sorted(entry.name for entry, _ in analyst.work.hits.found)

    analyst.window.search_box.setText("harbour")
    await until(lambda: hits() == ["here.txt", "there.txt"] and analyst.names == ["harbour.txt"])
    choose(analyst.work.filters.account, "This computer")
    await until(lambda: hits() == ["here.txt"])

    analyst.command("Export…")
    await pick(tmp_path / "found.xlsx")
    await until(lambda: "Exported 2 documents" in analyst.banners)


async def test_a_result_is_still_found_after_its_row_is_removed(analyst, desk):
    await analyst.send(desk.file("a.txt", "The Harbour lease"), desk.file("b.txt"))
    await analyst.all_saved(2)
    await analyst.select("a.txt")
    analyst.command("Remove from the list")
    await answer("Remove")
    await until(lambda: analyst.names == ["b.txt"])

    analyst.window.search_box.setText("lease")
    await until(lambda: analyst.work.hits.found)
    QTest.keyClick(analyst.window.search_box, Qt.Key.Key_Return)
    await until(lambda: "The Harbour lease" in analyst.pane)


async def test_verify_finds_damage_and_fetches_the_result_again(analyst, desk, ndi, work):
    await analyst.send(desk.file("a.pdf", "As it was"), account="work")
    await analyst.all_saved(1)
    desk.result((await desk.rows())[0]).markdown_path.write_text("Edited")
    analyst.command("Verify the archive")
    await until(lambda: "Damaged or missing: 1 (a)" in analyst.banners)

    (row,) = await desk.settled(work)
    assert "As it was" in desk.markdown(row) and len(ndi.bill) == 1
