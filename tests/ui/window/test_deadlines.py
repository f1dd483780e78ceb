"""Results that are not on disk: countdowns, warnings, and quitting."""

from PySide6.QtWidgets import QSystemTrayIcon

from doctray.ui.dialogs.settings import SettingsDialog
from tests.ui.acting import answer, appears, click
from tests.waiting import until


async def unsaved(analyst, desk, count):
    analyst.command("Settings…")
    dialog = await appears(SettingsDialog)
    click(dialog, "Save results as soon as they are ready")
    click(dialog, "Save")
    await until(lambda: not desk.engine.settings.auto_save)
    await analyst.send(*desk.files(count), account="work")
    await until(lambda: analyst.results == ["6 days left"] * count)


def warnings(analyst):
    return [text for title, text in analyst.notifications if "expire" in title]


async def test_a_nearing_deadline_warns_once_at_each_mark_and_save_all_saves(
    analyst, desk, ndi, work
):
    await unsaved(analyst, desk, 3)
    assert not analyst.banners

    for hours, left, told in ((121, "46 hours", 1), (24, "22 hours", 2)):
        desk.pass_time(ndi, hours=hours)
        desk.engine.changed.fire()
        await until(
            lambda left=left: analyst.results == [f"{left} left"] * 3 and left in analyst.banners
        )
        await until(lambda told=told: len(warnings(analyst)) == told)
    assert (
        warnings(analyst)[1]
        == "3 unsaved results are near their deadline. The first expires in 22 hours."
    )
    assert analyst.badge("Expiring") == "3"

    click(analyst.window.banners, "Save all")
    await analyst.all_saved(3)
    await until(lambda: not analyst.banners)
    assert len(list(desk.engine.archive_root.glob("*/*/*.md"))) == len(ndi.bill) == 3
    assert len(warnings(analyst)) == 2


async def test_an_expired_result_is_run_again_only_when_asked(analyst, desk, ndi, work):
    await unsaved(analyst, desk, 1)
    desk.pass_time(ndi, days=8)
    await until(lambda: analyst.results == ["Expired"])
    click(analyst.work.details, "Run again…")
    assert "charged, again" in await answer("Send again")
    await analyst.all_saved(1)
    assert len(ndi.bill) == 2


async def test_closing_with_no_tray_says_what_is_left_and_never_hides(analyst, desk, ndi, work):
    await unsaved(analyst, desk, 2)
    ndi.hold()
    await analyst.send(desk.file("slow.pdf"))
    analyst.frame.close()
    question = await answer("Cancel")
    assert (
        "Unfinished: 1 job" in question
        and "Not saved: 2 results. The first is kept until" in question
    )
    assert analyst.frame.isVisible() and not analyst.window.done.is_set()

    await until(lambda: not analyst.window._is_asking)
    analyst.command("Quit")
    await answer("Quit")
    await until(analyst.window.done.is_set)


async def test_closing_with_a_tray_leaves_the_work_running(analyst, desk, ndi, work, monkeypatch):
    monkeypatch.setattr(QSystemTrayIcon, "isSystemTrayAvailable", lambda: True)
    monkeypatch.setattr(QSystemTrayIcon, "show", lambda tray: None)  # There is none to dock in.
    ndi.hold()
    await analyst.send(desk.file("a.pdf"), account="work")
    analyst.frame.close()
    tray = analyst.window.presence.tray
    await until(lambda: not analyst.frame.isVisible() and "1 job to go" in tray.toolTip())

    ndi.release()
    await until(lambda: ("a has finished", "1 of 1 saved.") in analyst.notifications)
    tray.activated.emit(QSystemTrayIcon.ActivationReason.Trigger)
    assert analyst.frame.isVisible()
