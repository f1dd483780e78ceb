"""A file that changes, goes, or isn't finished after it has been dropped."""

import os
import time

import pytest

from doctray.engine import sources
from doctray.model.states import ResultState, Status
from doctray.services.http.bodies import FileBody
from tests.waiting import until


@pytest.fixture
def meanwhile(desk, work):
    """Drop the files, change something before they are sent, and give their rows."""

    async def story(files, change):
        await desk.engine.accounts.pause(work)
        await desk.drop(work, *files)
        change()
        await desk.engine.accounts.resume(work)
        return await desk.settled(work)

    return story


async def test_a_file_that_changed_is_sent_as_it_is_now_with_a_note(desk, meanwhile):
    (row,) = await meanwhile([desk.file("a.pdf")], lambda: desk.file("a.pdf", "Second draft"))

    assert "Second draft" in desk.markdown(row)
    assert "changed after it was added" in desk.result(row).manifest.notes[0]


async def test_a_file_that_was_deleted_fails_alone_and_can_be_put_back(desk, ndi, meanwhile):
    files = desk.files(2)
    gone, other = await meanwhile(files, files[0].unlink)
    assert gone.status is Status.FAILED and "moved or deleted" in gone.problem.message
    assert other.result is ResultState.SAVED

    desk.file(files[0].name)
    await desk.engine.actions.retry([gone.id, other.id])
    await desk.all_saved()
    assert len(ndi.bill) == 2


async def test_copies_keep_their_own_content_when_the_first_changes(desk, ndi, meanwhile):
    copies = [desk.file(f"{name}.pdf", "Alike") for name in "abc"]
    first, *others = await meanwhile(copies, lambda: desk.file("a.pdf", "Different"))

    assert "Different" in desk.markdown(first)
    assert all("Alike" in desk.markdown(row) for row in others) and len(ndi.bill) == 2


async def test_copies_are_still_sent_once_when_the_first_is_deleted(desk, ndi, meanwhile):
    copies = [desk.file(f"{name}.pdf", "Alike") for name in "abc"]
    first, *others = await meanwhile(copies, copies[0].unlink)

    assert first.status is Status.FAILED
    assert all("Alike" in desk.markdown(row) for row in others) and len(ndi.bill) == 1


async def test_a_file_that_is_still_being_written_waits_until_it_is_whole(
    desk, work, ndi, monkeypatch
):
    monkeypatch.setattr(sources, "SETTLE_SECONDS", 100)
    monkeypatch.setattr("doctray.engine.dispatcher._TRIES_BEFORE_TELLING", {})
    await desk.engine.accounts.pause(work)
    source = desk.file("a.pdf")
    await desk.drop(work, source)
    source.write_bytes(b"%PDF-1.4 the first half")
    os.utime(source, (time.time(),) * 2)
    await desk.engine.accounts.resume(work)

    row = await desk.row_where(lambda row: row.problem)
    assert "still being written" in row.problem.message and not ndi.uploads
    desk.file("a.pdf", "Both halves")
    await desk.engine.actions.retry([row.id])
    (row,) = await desk.all_saved()
    assert "Both halves" in desk.markdown(row) and len(ndi.uploads) == 1


async def test_a_file_on_a_drive_that_hangs_holds_up_no_other(desk, work, gate, monkeypatch):
    read = FileBody._read

    def hang_on_one(body, *span):
        return (gate.before(read) if body.source.name == "a.pdf" else read)(body, *span)

    monkeypatch.setattr(FileBody, "_read", hang_on_one)
    await desk.drop(work, desk.file("a.pdf"), *desk.files(5))
    rows = await desk.all_rows(lambda row: row.name == "a.pdf" or row.job.is_complete)
    assert [row.name for row in rows if not row.job.is_complete] == ["a.pdf"]

    gate.opened.set()
    await desk.all_saved()


async def test_a_file_that_changes_during_its_upload_is_never_sent_half_and_half(
    desk, work, ndi, gate, monkeypatch
):
    monkeypatch.setattr(FileBody, "_read", gate.before(FileBody._read))
    await desk.drop(work, desk.file("a.pdf"))
    await until(gate.reached.is_set)
    desk.file("a.pdf", "Saved again meanwhile")
    gate.opened.set()

    (row,) = await desk.all_saved()
    assert [charge.sha256 for charge in ndi.bill] == [desk.result(row).manifest.source.sha256]
    assert "Saved again meanwhile" in desk.markdown(row)
