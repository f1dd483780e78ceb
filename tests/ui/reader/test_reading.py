import asyncio

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractScrollArea, QApplication, QComboBox

from doctray.model.hits import Hit
from doctray.model.jobs import Cost
from doctray.model.problems import Trouble
from doctray.ui.kit.theme import Tone, set_scheme, tint
from tests.ui.acting import click, named, press, words
from tests.ui.reader.results import html_table, pdf, pipe_table, report, saved
from tests.ui.reader.seeing import in_sight, pieces, underlined
from tests.waiting import until

Key = Qt.Key


def result_of(reader):
    return named(reader, "Result", QAbstractScrollArea)


def picture(path, colour):
    image = QImage(80, 80, QImage.Format.Format_RGB32)
    image.fill(QColor(colour))
    image.save(str(path))
    return path


def shows_colour(reader, colour):
    image = reader.grab().toImage()
    grid = ((x, y) for x in range(0, image.width(), 8) for y in range(0, image.height(), 8))
    return any(image.pixelColor(x, y) == QColor(colour) for x, y in grid)


async def test_the_source_follows_the_result_and_the_result_the_source(reader, tmp_path):
    source = pdf(tmp_path / "report.pdf", *"abcdefghijkl")
    await reader.open([saved(tmp_path / "r", report(12), source)], source)
    await until(lambda: "Page 1 of 12" in words(reader))
    assert not in_sight(reader, "--- Page")

    QTest.keyClick(result_of(reader), Key.Key_End)
    await until(lambda: "Page 12 of 12" in words(reader) and in_sight(reader, "1211 units"))

    click(reader, "Previous page")
    await until(lambda: in_sight(reader, "Section 11"))


async def test_a_narrow_pane_switches_between_result_and_source(reader, tmp_path):
    source = picture(tmp_path / "scan.png", "teal")
    await reader.open([saved(tmp_path / "r", "Paid in full", source)], source)
    reader.resize(380, 500)
    await until(lambda: not shows_colour(reader, "teal"))
    assert reader.width() == 380
    assert in_sight(reader, "Paid in full")
    click(reader, "Source")
    await until(lambda: shows_colour(reader, "teal"))
    assert not pieces(reader)


@pytest.mark.parametrize(
    ("mishap", "said"),
    [
        (lambda path: path.unlink(), "moved or deleted"),
        (lambda path: pdf(path, "Another", "document"), "has changed since it was read"),
        (lambda path: path.write_bytes(b"%PDF-1.4 and no more"), "can’t be shown"),
    ],
)
async def test_the_reader_says_what_became_of_the_source(reader, tmp_path, mishap, said):
    source = pdf(tmp_path / "report.pdf", "Report")
    folder = saved(tmp_path / "r", "Report", source)
    mishap(source)
    await reader.open([folder], source)
    await until(lambda: said in words(reader))


async def test_a_word_file_shows_only_through_the_services_pdf(reader, tmp_path):
    source = tmp_path / "letter.docx"
    source.write_bytes(b"PK")
    await reader.open([saved(tmp_path / "plain", "Dear all", source)], source)
    await until(lambda: "No preview for this kind of file" in words(reader))

    folder = saved(tmp_path / "converted", "Dear all", source, pages_pdf="pages.pdf")
    pdf(folder / "pages.pdf", "Dear", "all")
    await reader.open([folder], source)
    await until(lambda: "Page 1 of 2" in words(reader))


async def test_a_damaged_result_is_trouble_and_leaves_no_other_in_its_place(reader, tmp_path):
    await reader.open([saved(tmp_path / "good", "Good")], None)
    (saved(tmp_path / "bad", "Bad") / "document.md").unlink()
    with pytest.raises(Trouble, match=r"document\.md"):
        await reader.open([tmp_path / "bad"], None)
    assert not pieces(reader)


async def test_the_last_result_asked_for_is_the_one_shown(reader, tmp_path):
    folders = [saved(tmp_path / str(n), f"Result {n}\n\n{report(9)}") for n in range(5)]
    await asyncio.gather(*(reader.open([folder], None) for folder in folders))
    assert in_sight(reader, "Result 4")


async def test_find_reaches_text_that_was_never_laid_out(reader, tmp_path):
    text = f"😀 R&amp;D **budget** first\n\n{report(300)}\n\n<p>r&amp;d\nbudget last</p>"
    await reader.open([saved(tmp_path / "r", text)], None)
    assert len(pieces(reader)) <= 3
    reader.find()
    QTest.keyClicks(QApplication.focusWidget(), "r&d budget")
    await until(lambda: "1 of 2" in words(reader))
    assert underlined(reader) == ["R&D budget"]
    press(Key.Key_Return)
    await until(lambda: "2 of 2" in words(reader) and in_sight(reader, "budget last"))
    press(Key.Key_Return)
    await until(lambda: in_sight(reader, "budget first"))
    QTest.keyClicks(QApplication.focusWidget(), "s")
    await until(lambda: "No matches" in words(reader))
    press(Key.Key_Escape)
    assert result_of(reader).hasFocus()


async def test_a_search_hit_opens_at_its_own_occurrence(reader, tmp_path):
    text = "Über größere Summen\r\n\r\n" * 400 + report(60)
    offset = text.index("Sales in region 41.7")
    hit = Hit("r", "", "Sales", " in region 41.7", 41, offset)
    await reader.open([saved(tmp_path / "r", text)], None, hit)
    piece, _ = in_sight(reader, "region 41.7")
    [current] = [mark for mark in piece.extraSelections() if mark.format.fontUnderline()]
    assert current.cursor.block().text().startswith("Sales in region 41.7")


@pytest.mark.parametrize("table", [pipe_table, html_table])
async def test_a_long_table_keeps_its_header_and_is_copied_whole(reader, tmp_path, table):
    text = f"| Other |\n|---|\n| table |\n\nThe stock list\n\n{table(900)}"
    await reader.open([saved(tmp_path / "r", text)], None)
    QTest.keyClick(result_of(reader), Key.Key_End)
    piece, _ = await until(lambda: in_sight(reader, "Item 899"))
    assert piece.toPlainText().split()[:3] == ["Code", "Name", "Amount"]

    click(reader, "Copy table for Excel")
    await until(lambda: "Copied 901 rows" in words(reader))
    lines = QApplication.clipboard().text().splitlines()
    assert (lines[0], lines[-1]) == ("Code\tName\tAmount", "00899\tItem 899\t899.50")


async def test_the_table_that_was_clicked_is_the_one_copied(reader, tmp_path):
    text = "| Fruit |\n|---|\n| Apple |\n\nand\n\n| Metal |\n|---|\n| Copper |"
    await reader.open([saved(tmp_path / "r", text)], None)
    piece, point = in_sight(reader, "Copper")
    QTest.mouseClick(piece.viewport(), Qt.MouseButton.LeftButton, pos=point)
    click(reader, "Copy table for Excel")
    await until(lambda: "Copied" in words(reader))
    assert QApplication.clipboard().text().split() == ["Metal", "Copper"]


async def test_merged_cells_stay_in_their_columns_across_pieces(reader, tmp_path):
    group = "<tr><td rowspan=7>Group</td><td>first</td></tr>" + "<tr><td>next</td></tr>" * 6
    await reader.open([saved(tmp_path / "r", f"<table>{group * 120}</table>")], None)
    await until(lambda: len(pieces(reader)) > 1)
    assert {piece.toPlainText().split()[0] for piece in pieces(reader)} == {"Group"}


async def test_a_result_shows_its_own_pictures_and_no_others(reader, tmp_path):
    outside = picture(tmp_path / "private.png", "red")
    (tmp_path / "look.css").write_text("p { background: red }")
    text = f"""
![Chart](files/my%20chart.png) ![a](../private.png) ![b]({outside}) ![c](link.png) ![d](a.svg)

<img src="{outside.as_uri()}"> <img src="http://127.0.0.1/pixel.png" alt="Logo">
<link rel="stylesheet" type="text/css" href="{tmp_path}/look.css">
<style>p {{ background: red }}</style>

<table background="{outside}">
<tr><td style="background-image: url({outside})">Cell</td></tr></table>
"""
    folder = saved(tmp_path / "r", text)
    (folder / "files").mkdir()
    picture(folder / "files" / "my chart.png", "teal")
    (folder / "link.png").symlink_to(outside)
    (folder / "a.svg").write_text(f'<svg><image href="{outside}" width="80" height="80"/></svg>')
    await reader.open([folder], None)
    assert shows_colour(reader, "teal")
    assert not shows_colour(reader, "red")
    assert in_sight(reader, "[Picture not shown: Logo]")


async def test_only_web_and_mail_links_open(reader, tmp_path, handed_to_desktop):
    text = (
        f'<a href="{tmp_path.as_uri()}">local file</a>\n\n[next door](../other.md)\n\n'
        "[web page](https://example.com/terms)"
    )
    await reader.open([saved(tmp_path / "r", text)], None)
    for link in ("local file", "next door", "web page"):
        piece, point = in_sight(reader, link)
        QTest.mouseClick(piece.viewport(), Qt.MouseButton.LeftButton, pos=point)
    assert [url.toString() for url in handed_to_desktop] == ["https://example.com/terms"]


async def test_a_result_is_restyled_when_the_theme_changes(reader, tmp_path):
    await reader.open([saved(tmp_path / "r", pipe_table(2))], None)
    set_scheme("dark")
    await until(lambda: shows_colour(pieces(reader)[0], tint(Tone.NEUTRAL)))


async def test_a_compare_marks_what_differs_between_the_chosen_two(reader, tmp_path):
    text = report(40)
    misread = text.replace("at 102 units", "at 1O2 units").replace("4011 units", "4011")
    folders = [
        saved(tmp_path / "a", text, provider="liteparse", seconds=2.4),
        saved(tmp_path / "b", misread, provider="datalab", seconds=75, cost=Cost(usd=0.04)),
        saved(tmp_path / "c", text.replace("Section 1\n", "Sektion 1\n"), provider="llamaparse"),
    ]
    await reader.open(folders, None)
    await until(lambda: sorted(underlined(reader)) == ["102", "1O2"])
    assert "2.4 s · no cost reported" in words(reader)
    assert "1 min 15 s · US$0.04" in words(reader)

    second = named(reader, "Second provider", QComboBox)
    QTest.keyClick(second, Key.Key_Down)
    await until(lambda: sorted(underlined(reader)) == ["Section", "Sektion"])

    QTest.keyClick(result_of(reader), Key.Key_End)
    await until(lambda: in_sight(second.parentWidget(), "4011 units"))
