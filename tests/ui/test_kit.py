import asyncio

import pytest
from PySide6.QtCore import QLocale, QSize, Qt
from PySide6.QtWidgets import QLabel, QMessageBox, QWidget

from doctray.model.jobs import Cost
from doctray.model.problems import Cause, Trouble
from doctray.ui.kit import formats
from doctray.ui.kit.dialogs import choose_save_path, confirm
from doctray.ui.kit.icons import icon
from doctray.ui.kit.tasks import Latest, spawn
from doctray.ui.kit.theme import Tone, colour, is_dark, set_scheme, tint
from doctray.ui.kit.widgets import Notice, column, label
from tests.ui.acting import answer, appears, pick, words
from tests.waiting import until


@pytest.fixture
async def window():
    window = QWidget()
    window.show()
    return window


def contrast(*colours):
    def luminance(shade):
        linear = [((part + 0.055) / 1.055) ** 2.4 for part in shade.getRgbF()[:3]]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    return max(map(luminance, colours)) / min(map(luminance, colours))


@pytest.mark.parametrize("scheme", ["light", "dark"])
async def test_every_tone_is_legible(qapp, scheme):
    set_scheme(scheme)
    assert is_dark() == (scheme == "dark")
    for tone in Tone:
        for ground in (tint(tone), qapp.palette().window().color(), qapp.palette().base().color()):
            assert contrast(colour(tone), ground) >= 4.5, tone


async def test_icons_and_labels_follow_a_change_of_theme(window):
    warning = label("Expires soon", Tone.WARNING)
    window.setLayout(column(warning))
    set_scheme("dark")
    await until(lambda: warning.palette().windowText().color() == colour(Tone.WARNING))
    drawn = icon("plus", Tone.GOOD).pixmap(QSize(24, 24), 2.0).toImage()
    assert drawn.width() == 48
    assert drawn.pixelColor(24, 24) == colour(Tone.GOOD)


async def test_a_notice_shows_only_while_it_has_something_to_say(window):
    notice = Notice()
    window.setLayout(column(notice))
    assert not notice.isVisible()
    notice.say("3 results expire soon", Tone.WARNING)
    assert words(window) == "3 results expire soon"


@pytest.mark.parametrize(("choice", "agreed"), [("Delete", True), ("Cancel", False)])
async def test_a_destructive_question_defaults_to_cancel(window, choice, agreed):
    asking = spawn(confirm(window, "Delete <b>it</b>?", "<i>For good</i>", "Delete", True), window)
    box = await appears(QMessageBox)
    assert "Cancel" in box.defaultButton().text()
    texts = [text for text in box.findChildren(QLabel) if text.text()]
    assert {text.textFormat() for text in texts} == {Qt.TextFormat.PlainText}
    await answer(choice)
    assert await asking is agreed


async def test_a_name_typed_without_an_extension_gets_one(window, tmp_path):
    choosing = spawn(choose_save_path(window, "Export", "March.xlsx", "Workbook (*.xlsx)"), window)
    await pick(tmp_path / "April")
    assert await choosing == tmp_path / "April.xlsx"


async def test_trouble_is_told_and_a_bug_goes_to_the_loop(window):
    async def fail(error):
        raise error

    spawn(fail(Trouble.of(Cause.DISK, "The disk is full.", "Free some space.")), window)
    assert "Free some space." in await answer("OK")
    seen = []
    asyncio.get_running_loop().set_exception_handler(lambda _, about: seen.append(about))
    spawn(fail(KeyError("bug")), window)
    assert isinstance((await until(lambda: seen))[0]["exception"], KeyError)


async def test_work_ends_when_it_is_replaced_or_its_window_is_gone(window):
    latest = Latest(window)
    first = latest.run(asyncio.Event().wait())
    second = latest.run(asyncio.Event().wait())
    await until(first.cancelled)
    assert not second.done()
    window.deleteLater()
    await until(second.cancelled)


async def test_figures_are_written_the_local_way():
    assert formats.cost(Cost(units=1, usd=0.0035)) == "US$0.0035 · 1 unit"
    assert [formats.duration(s) for s in (2.44, 185, 68400)] == ["2.4 s", "3 min 5 s", "19 h"]
    QLocale.setDefault(QLocale("de_DE"))
    assert formats.count(1204.5, "credit") == "1.204,5 credits"
    assert formats.size(2_500_000) == "2,5 MB"
