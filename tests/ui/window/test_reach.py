"""With only a keyboard, or on a small screen."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QComboBox, QDialog

from tests.ui.acting import appears, named, press
from tests.waiting import until


@pytest.mark.parametrize("recipe", ["Markdown", "Invoice"])
async def test_tab_reaches_every_control(analyst, desk, work, recipe):
    await analyst.send(desk.file("a.pdf", "Total: 5"), account="work", recipe=recipe)
    await analyst.all_saved(1)
    await until(lambda: "Find" in [b.accessibleName()[:4] for b in controls(analyst)])
    await analyst.take_the_keyboard()
    wanted, reached = {analyst.work.sidebar, analyst.work.jobs.view, *controls(analyst)}, set()
    for _ in range(60):
        press(Qt.Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    named(analyst.work, "Result", QAbstractButton).setFocus()
    press(Qt.Key.Key_Right)  # As between any two tabs.
    reached.add(QApplication.focusWidget())
    assert [widget.accessibleName() or widget.text() for widget in wanted - reached] == []


def controls(analyst):
    found = [*analyst.work.findChildren(QAbstractButton), *analyst.work.findChildren(QComboBox)]
    return [widget for widget in found if widget.isVisible() and widget.isEnabled()]


async def test_escape_or_a_search_brings_the_table_back(analyst, desk):
    await analyst.send(desk.file("a.txt"))
    await analyst.all_saved(1)
    await analyst.take_the_keyboard()
    search_box = analyst.window.search_box
    for leave in (lambda: press(Qt.Key.Key_Escape), lambda: QTest.keyClicks(search_box, "a")):
        analyst.command("Fill the window")
        assert not analyst.work.jobs.isVisible()
        leave()
        assert analyst.work.jobs.isVisible()
    assert search_box.hasFocus()


async def test_a_narrow_table_still_shows_a_countdown(analyst, desk, work):
    await desk.engine.change_settings(auto_save=False)
    analyst.frame.resize(analyst.frame.minimumSize())
    await analyst.send(desk.file("a.pdf"), account="work")
    await until(lambda: analyst.statuses[0].endswith(" left"))


async def test_a_large_dialog_fits_the_screen(analyst):
    analyst.command("Recipes…")
    dialog = await appears(QDialog)
    room = dialog.screen().availableSize()
    assert room.width() < 920  # What it would like.
    assert dialog.width() <= room.width() and dialog.height() <= room.height()
