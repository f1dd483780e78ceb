import pytest
from PySide6.QtCore import QLocale, Qt
from PySide6.QtTest import QAbstractItemModelTester, QTest
from PySide6.QtWidgets import QApplication, QTableView

from doctray.model.hits import Hit
from doctray.model.results import ExtractedField, Findings, Label, Match, Place, Segment
from doctray.store.recipes import RecipeBook
from doctray.store.saved import CORRECTIONS, read_result
from doctray.ui.reader.review import ReviewDialog
from doctray.ui.reader.values import typed
from tests.ui.acting import answer, click, press, words
from tests.ui.reader.results import pdf, saved
from tests.ui.reader.seeing import cells, marks_on_source
from tests.waiting import until

Key = Qt.Key
BOX = (0.1, 0.4, 0.3, 0.5)
FIELDS = [
    ExtractedField(path=("invoice_number",), value="007", confidence=0.99),
    ExtractedField(
        path=("total",), value=12.5, confidence=0.4, places=[Place(page=2, boxes=[BOX])]
    ),
    ExtractedField(path=("due_date",), status="not_found"),
    ExtractedField(
        path=("line_items", 0, "amount"),
        value=125,
        status="ambiguous",
        places=[Place(page=2, text="Total 125")],
    ),
]


@pytest.fixture
async def invoice(tmp_path):
    source = pdf(tmp_path / "invoice.pdf", "Invoice 007", "Total 125")
    recipe = RecipeBook(tmp_path).named("Invoice")
    return saved(tmp_path / "invoice", Findings(fields=FIELDS), source, recipe=recipe), source


def click_row(reader, row):
    table = reader.findChild(QTableView)
    table.setFocus()
    spot = table.visualRect(table.model().index(row, 0)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=spot)


def enter(text):
    QApplication.focusWidget().selectAll()
    QTest.keyClicks(QApplication.focusWidget(), text)
    press(Key.Key_Return)


def corrections(folder):
    return {pointer: made.value for pointer, made in read_result(folder).corrections.items()}


async def review(*documents):
    dialog = ReviewDialog(documents)
    dialog.show()
    dialog.activateWindow()
    await until(lambda: dialog.isActiveWindow() and "Looking for" not in words(dialog))
    return dialog


async def test_fields_are_told_in_words_and_a_click_marks_the_place(reader, invoice):
    await reader.open([invoice[0]], invoice[1])
    QAbstractItemModelTester(reader.findChild(QTableView).model())
    assert cells(reader) == [
        ["Invoice number", "007", "Found", "High (99%)"],
        ["Total", "12.5", "Low confidence", "Low (40%)"],
        ["Due date", "", "Missing", ""],
        ["Line items 1 › Amount", "125", "Ambiguous", ""],
    ]
    click_row(reader, 1)
    await until(lambda: "Page 2 of 2" in words(reader) and marks_on_source(reader) == [BOX])

    click_row(reader, 3)  # Cited by its words alone.
    await until(lambda: marks_on_source(reader) != [BOX])
    [(left, top, right, bottom)] = marks_on_source(reader)
    assert 0.15 < left < right < 0.4 and 0.4 < top < bottom < 0.55


async def test_a_correction_stands_beside_the_services_value(reader, invoice):
    folder, source = invoice
    told = []
    reader.corrected.connect(told.append)
    QLocale.setDefault(QLocale("de_DE"))
    await reader.open([folder], source)
    click_row(reader, 1)
    press(Key.Key_F2)
    enter("125.50")
    await until(lambda: "Type a number, such as 1234,56." in words(reader))
    enter("1.250,5")
    await until(lambda: told == [folder])
    assert cells(reader)[1][1:3] == ["1250,5 (was 12,5)", "Corrected"]
    assert corrections(folder) == {"/total": 1250.5}
    assert read_result(folder).findings.fields == FIELDS

    click(reader, "Copy table for Excel")
    await until(lambda: "Copied 5 rows" in words(reader))
    assert "Corrected" in QApplication.clipboard().text()


async def test_a_correction_that_cannot_be_written_is_not_shown_as_made(reader, invoice):
    await reader.open([invoice[0]], invoice[1])
    (invoice[0] / CORRECTIONS).mkdir()
    click(reader, "Confirm")
    assert "wasn’t saved" in await answer("OK")
    assert cells(reader)[0][2] == "Found"


async def test_a_search_hit_selects_its_field(reader, invoice):
    await reader.open([invoice[0]], invoice[1], Hit("invoice", "", "125", "", None, None))
    assert reader.findChild(QTableView).currentIndex().row() == 3


async def test_labels_and_matches_are_tables(reader, tmp_path):
    labels = [Label(label="Invoice", confidence=0.8, reason="It asks for <b>payment</b>.")]
    await reader.open([saved(tmp_path / "a", Findings(labels=labels))], None)
    assert cells(reader) == [["Invoice", "Whole document", "Medium (80%)", labels[0].reason]]

    matches = [
        Match(phrase="total", place=Place(page=2, text="Total 125")),
        Match(phrase="penalty", status="not_found"),
    ]
    await reader.open([saved(tmp_path / "b", Findings(matches=matches))], None)
    assert cells(reader) == [["total", "Page 2", "Total 125", ""], ["penalty", "Not found", "", ""]]

    await reader.open([saved(tmp_path / "c", Findings())], None)
    assert "Nothing was found" in words(reader)


async def test_a_split_part_opens_its_own_file_only(reader, tmp_path, handed_to_desktop):
    segments = [
        Segment(label="Invoice", first_page=1, last_page=2, files=["part.pdf"]),
        Segment(label="Contract", first_page=3, files=["../private.pdf"]),
    ]
    folder = saved(tmp_path / "r", Findings(segments=segments))
    part, _ = pdf(folder / "part.pdf", "Invoice"), pdf(tmp_path / "private.pdf", "Private")
    await reader.open([folder], None)
    assert cells(reader)[0][:2] == ["Invoice", "Pages 1–2"]
    click(reader, "Open file")
    await until(lambda: handed_to_desktop)
    click_row(reader, 1)
    click(reader, "Open file")
    assert "missing" in await answer("OK")
    assert [url.toLocalFile() for url in handed_to_desktop] == [part.resolve().as_posix()]


@pytest.mark.parametrize("text", ["2025-02-21", "21.2.2025", "2/21/2025"])
def test_a_date_can_be_typed_in_any_order_that_leaves_no_doubt(invoice, text):
    field = ExtractedField(path=("due_date",), status="not_found")
    assert typed(text, field, read_result(invoice[0])) == "2025-02-21"


async def test_a_batch_is_reviewed_by_keyboard_alone(invoice, tmp_path):
    folder, _ = invoice
    other = saved(tmp_path / "other", Findings(fields=FIELDS[:2]))
    dialog = await review(invoice, invoice, (tmp_path / "lost", None), (other, None))
    told = []
    dialog.corrected.connect(told.append)
    assert "1 result couldn’t be read" in words(dialog)
    await until(lambda: "Field 1 of 4" in words(dialog) and marks_on_source(dialog) == [BOX])

    enter("125")
    await until(lambda: "Field 2 of 4" in words(dialog))
    press(Key.Key_Up)
    assert "The service read: 12.5" in words(dialog)
    press(Key.Key_Down)
    enter("1/2/2025")
    await until(lambda: "Either number could be the month" in words(dialog))
    press(Key.Key_Down)
    press(Key.Key_Return)
    await until(lambda: "Field 4 of 4" in words(dialog))
    press(Key.Key_Return)
    await until(lambda: "3 fields checked, 1 skipped" in words(dialog))

    press(Key.Key_Return)
    enter("21.2.2025")
    await until(lambda: "4 fields checked" in words(dialog))
    press(Key.Key_Return)
    assert not dialog.isVisible()
    assert told == [folder, folder, other, folder]
    assert corrections(folder) == {
        "/total": 125,
        "/due_date": "2025-02-21",
        "/line_items/0/amount": 125,
    }
    assert "Nothing to review" in words(await review(invoice, (other, None)))
