"""A full disk, or a drive that leaves, stops the work and loses none of it."""

import asyncio

import pytest

from doctray.engine import archive_writer
from doctray.model.problems import Cause
from doctray.model.states import AT_SERVICE, ResultState, Status
from tests.desk import write_document
from tests.waiting import until


async def running(desk, work, ndi, count=2):
    ndi.hold()
    await desk.drop(work, *desk.files(count))
    await desk.all_rows(lambda row: row.status in AT_SERVICE)


async def test_results_wait_for_room_on_a_full_disk(desk, work, ndi, disk):
    await running(desk, work, ndi)
    disk.is_full = True
    ndi.release()

    assert "Free some space" in await desk.stopped_by(work, Cause.DISK)
    await desk.row_where(lambda row: row.result is ResultState.REMOTE)
    assert desk.result_folders() == []
    assert list((desk.engine.archive_root / ".doctray").iterdir()) == []

    disk.is_full = False
    await desk.all_saved()
    assert len(ndi.bill) == 2 and not desk.engine.accounts.problem(work)


async def test_nothing_is_paid_for_while_its_result_has_nowhere_to_go(desk, work, ndi, disk):
    disk.is_full = True
    (row,) = await desk.run(work, desk.file("a.pdf"))

    assert row.status is Status.WAITING and not ndi.jobs


async def test_a_job_list_that_cannot_grow_stops_the_work_until_it_can(desk, work, ndi):
    def fill_up(db):
        db.execute("CREATE TABLE ballast (weight)")
        db.execute(
            """CREATE TEMP TRIGGER grow AFTER UPDATE ON jobs
            BEGIN INSERT INTO ballast VALUES (zeroblob(99999)); END"""
        )
        db.execute("PRAGMA max_page_count = 1")

    await running(desk, work, ndi)
    await desk.context.ledger.write(fill_up)
    ndi.release()

    assert "disk is full" in await desk.stopped_by(work, Cause.DISK)
    await desk.context.ledger.write(lambda db: db.execute("PRAGMA max_page_count = 99999").close())
    await desk.all_saved()
    assert len(ndi.bill) == len(desk.result_folders()) == 2


async def test_an_archive_drive_that_goes_is_waited_for_and_never_made_anew(
    desk, work, ndi, tmp_path
):
    drive = tmp_path / "drive"
    await desk.engine.upkeep.move_to(drive / "DocTray")
    await running(desk, work, ndi)
    drive.rename(tmp_path / "unplugged")
    ndi.release()

    assert "Connect its drive" in await desk.stopped_by(work, Cause.DISK)
    await desk.restart()
    await desk.engine.queues.serve()
    await desk.stopped_by(work, Cause.DISK)
    assert not drive.exists()

    (tmp_path / "unplugged").rename(drive)
    await desk.all_saved()
    assert len(ndi.bill) == 2


async def test_a_result_on_a_drive_that_is_away_is_no_reason_to_pay_again(
    desk, work, ndi, tmp_path
):
    await desk.engine.upkeep.move_to(tmp_path / "drive")
    source = desk.file("a.pdf")
    await desk.run(work, source)
    (tmp_path / "drive").rename(tmp_path / "unplugged")
    desk.pass_time(ndi, days=8)

    (row,) = await desk.run(work, source)
    assert row.repeat and row.result is ResultState.SAVED and len(ndi.bill) == 1


async def test_a_save_that_is_under_way_is_finished_before_the_account_starts_afresh(
    desk, work, ndi, slow_save
):
    await desk.drop(work, desk.file("a.pdf"))
    await until(slow_save.reached.is_set)

    new_key = asyncio.create_task(desk.account(ndi, key=ndi.add_key()))
    done, _ = await asyncio.wait([new_key], timeout=0.2)
    assert not done
    slow_save.opened.set()
    await new_key

    (row,) = await desk.all_saved()
    assert desk.result_folders() == [row.job.folder]
    assert not (await desk.engine.upkeep.verify()).damaged


async def test_a_folder_that_a_virus_scanner_holds_for_a_moment_is_saved(desk, work, monkeypatch):
    path_type, refusals = type(desk.documents), [PermissionError()] * 2
    replace = path_type.replace

    def held(path, target):
        if refusals:
            raise refusals.pop()
        return replace(path, target)

    monkeypatch.setattr(path_type, "replace", held)
    (row,) = await desk.run(work, desk.file("a.pdf"))

    assert row.result is ResultState.SAVED and not refusals


@pytest.fixture
async def rush(desk, monkeypatch):
    """Every result goes by the process."""
    monkeypatch.setattr(archive_writer, "_RUSH", 1)
    await desk.restart()


async def test_a_rush_of_results_is_whole_and_overwrites_nothing(desk, work, ndi, rush):
    await running(desk, work, ndi, count=12)
    first = (await desk.rows())[0]
    own = write_document(desk.engine.archive_root / first.job.place / "notes.txt", "My own")
    ndi.release()

    rows = await desk.all_saved()
    assert [row.id for row in rows if row.job.folder != row.job.place] == [first.id]
    assert list(own.parent.iterdir()) == [own]
    assert all(row.name.removesuffix(".pdf") in desk.markdown(row) for row in rows)
    assert not any(desk.context.archive.damage(row.job.folder) for row in rows)
    assert list((desk.engine.archive_root / ".doctray").iterdir()) == []


async def test_a_rush_of_results_outlasts_a_drive_that_leaves(desk, work, ndi, rush):
    await running(desk, work, ndi, count=12)
    root = desk.engine.archive_root
    away = root.rename(root.with_name("away"))
    ndi.release()
    assert "isn't there" in await desk.stopped_by(work, Cause.DISK)

    away.rename(root)
    rows = await desk.all_saved()
    assert all(row.name.removesuffix(".pdf") in desk.markdown(row) for row in rows)
    assert len(desk.result_folders()) == len(ndi.bill) == 12
