"""Drop a document, watch it live, find the result on disk."""

import pytest
from PySide6.QtCore import QMimeData, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from doctray.ui.dialogs.links import LinksDialog
from doctray.ui.dialogs.send_sheet import SendSheet
from tests import documents
from tests.fakes import make_pdf
from tests.ui.acting import answer, appears, click, named, pick, words
from tests.waiting import until
from tests.web import Web


async def test_the_sample_is_on_screen_with_no_set_up(analyst):
    assert "Drop files, folders or links here" in words(analyst.frame)
    assert named(analyst.frame, "Add an account…")
    click(analyst.frame, "Try a sample")

    await until(lambda: "Revenue by region" in analyst.pane)
    assert analyst.results == ["Saved"]
    await until(lambda: analyst.notifications == [("Sample has finished", "1 of 1 saved.")])


async def test_a_drop_ends_in_a_saved_file_and_nothing_is_sent_before_enter(
    analyst, desk, ndi, work
):
    analyst.drop(desk.file("q3.pdf", "Third quarter revenue"))
    await analyst.sheet("work")
    assert not ndi.count("POST", "/v1")
    await analyst.send()

    await until(lambda: "Third quarter revenue" in analyst.pane)
    (saved,) = desk.engine.archive_root.glob("* q3/q3/q3.md")
    assert "Third quarter revenue" in saved.read_text()
    analyst.command("Details")
    (row,) = await desk.rows()
    assert row.job.key in analyst.pane and row.job.remote_id in analyst.pane


async def test_a_link_ends_in_a_saved_file(analyst, desk):
    with Web() as web:
        link = web.serve("/papers/2301.07041", make_pdf("An abstract"), "application/pdf")
        analyst.command("Add links…")
        dialog = await appears(LinksDialog)
        dialog.text.setPlainText(f"See {link}?token=SECRET.\nnot a link")
        assert "1 link, 1 line with no http" in words(dialog)
        click(dialog, "Continue")
        await analyst.send()
        await analyst.all_saved(1)

    assert analyst.names == ["2301.07041.pdf"]
    assert "An abstract" in desk.markdown((await desk.rows())[0])
    analyst.command("Details")
    assert link in analyst.pane and "SECRET" not in analyst.pane


@pytest.mark.parametrize("shape", ["event", "job"])
async def test_progress_arrives_by_event_stream_with_no_polling(analyst, desk, ndi, work, shape):
    desk.clock._pace = 1  # A quiet moment on a busy machine is then no reason to look.
    ndi.sse_shape = shape
    ndi.hold()
    await analyst.send(desk.file("a.pdf"), account="work")
    await until(lambda: ndi.count("GET", "/events$"))
    for done in (1, 3):
        ndi.report_progress(done, 4)
        await until(lambda done=done: analyst.statuses == [f"Running {done} of 4"])
    assert not ndi.count("GET", r"/v1/jobs/[^/]+$")

    ndi.release()
    await analyst.all_saved(1)
    assert ndi.count("GET", r"/v1/jobs/[^/]+$") == 1


async def test_a_lost_create_is_billed_once(analyst, desk, ndi, work):
    ndi.fail_next("lost", "POST", "/parse$")
    await analyst.send(desk.file("a.pdf"), account="work")
    await analyst.all_saved(1)
    assert ndi.count("POST", "/parse$") == 2 and len(ndi.bill) == 1


async def test_the_sheet_accounts_for_every_file_and_copies_are_billed_once(
    analyst, desk, ndi, work
):
    for name, text in {"a.pdf": "Same", "old/b.pdf": "Same", "~$a.docx": "x", "c.txt": ""}.items():
        desk.file(f"March/{name}", text)
    analyst.drop(desk.documents / "March")
    sheet = await analyst.sheet("work")
    assert sheet.summary.text() == "4 found: 1 new, 1 repeat, 2 skipped."
    await analyst.send()

    await until(lambda: analyst.statuses == ["Succeeded", "Skipped", "Repeat", "Skipped"])
    await until(lambda: "4 found: 1 new, 1 repeat, 2 skipped · 2 saved" in words(analyst.work))
    assert len(ndi.bill) == 1
    await analyst.select("~$a.docx")
    assert "lock file" in analyst.pane


async def test_trying_three_first_holds_the_rest_back(analyst, desk, ndi, work):
    analyst.drop(*desk.files(5))
    click(await analyst.sheet("work"), "Try on 3 files first")
    await until(lambda: analyst.statuses == ["Succeeded"] * 3 + ["Paused"] * 2)
    assert len(ndi.bill) == 3

    await until(lambda: analyst.work.scope_bar.pause.text() == "Send the &rest")
    click(analyst.work, "Send the rest")
    await analyst.all_saved(5)


async def test_the_sheet_offers_what_the_account_can_run_and_remembers_the_choice(
    analyst, desk, work
):
    def recipes(sheet):
        return [sheet.recipe.itemText(n) for n in range(sheet.recipe.count())]

    analyst.drop(desk.file("a.pdf"))
    assert recipes(await analyst.sheet()) == ["Markdown"]
    assert "Invoice" in recipes(await analyst.sheet("work"))
    await analyst.send(recipe="Invoice")
    await until(lambda: desk.engine.settings.last_recipe == "Invoice")

    analyst.drop(desk.file("b.pdf"))
    sheet = await analyst.sheet()
    assert (sheet.account.currentText(), sheet.recipe.currentText()) == ("work (NDI)", "Invoice")


async def test_an_encrypted_pdf_asks_for_its_password(analyst, desk):
    desk.documents.mkdir()
    await analyst.send(documents.encrypted_pdf(desk.documents / "locked.pdf", "Board minutes"))
    await analyst.take_the_keyboard()
    field = analyst.work.details.guidance.password
    for password, outcome in (("wrong", "That password is wrong"), ("1234", "Board minutes")):
        await until(lambda: analyst.statuses == ["Needs a password"] and field.isVisible())
        if password == "wrong":
            field.setFocus()
        await until(field.hasFocus)
        QTest.keyClicks(field, password)
        QTest.keyClick(field, Qt.Key.Key_Return)
        await until(lambda outcome=outcome: outcome in analyst.pane)


async def test_a_scan_says_that_it_needs_ocr_and_offers_a_service(analyst, desk, ndi, work):
    desk.documents.mkdir()
    await analyst.send(documents.scanned_pdf(desk.documents / "scan.pdf"))
    await until(lambda: analyst.statuses == ["Needs OCR"])
    click(analyst.work.details, "Send to a service…")
    await analyst.send()
    await analyst.all_saved(1)
    assert [charge.name for charge in ndi.bill] == ["scan.pdf"]
    await analyst.go_to("All jobs")
    await until(lambda: sorted(analyst.statuses) == ["Sent on for OCR", "Succeeded"])
    await until(lambda: not analyst.badge("Needs attention"))


async def test_files_come_by_open_and_by_paste(analyst, desk):
    analyst.command("Add files…")
    await pick(desk.file("opened.txt"))
    await analyst.send()
    assert analyst.names == ["opened.txt"]

    QApplication.clipboard().setText(f'"{desk.file("one.txt")}"\n\n{desk.file("two.txt")}')
    analyst.command("Paste files or links")
    await analyst.send()
    assert analyst.names == ["one.txt", "two.txt"]


async def test_an_attachment_comes_as_bytes_and_other_drops_are_explained(analyst):
    outlook = 'application/x-qt-windows-mime;value="{}"'
    descriptor = bytes(72) + "Minutes: März.txt".encode("utf-16-le").ljust(520, b"\0")
    mime = QMimeData()
    mime.setData(outlook.format("FileGroupDescriptorW"), b"\1\0\0\0" + descriptor)
    mime.setData(outlook.format("FileContents") + ";index=0", b"Agreed by all")
    await analyst.send(mime)
    await until(lambda: "Agreed by all" in analyst.pane)
    assert analyst.names == ["Minutes_ März.txt"]

    prose = QMimeData()
    prose.setText("Just some words")
    analyst.drop(prose)
    assert "no file and no link" in await answer("OK")


async def test_a_sheet_that_is_cancelled_adds_nothing(analyst, desk):
    analyst.drop(desk.file("a.txt"))
    sheet = await appears(SendSheet)
    QTest.keyClick(sheet, Qt.Key.Key_Escape)
    await analyst.send(desk.file("b.txt"))
    assert [row.name for row in await desk.rows()] == ["b.txt"]
