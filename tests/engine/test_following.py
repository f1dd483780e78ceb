"""Hearing that a job has ended, stopping it, and quitting before it has."""

import asyncio

import pytest

from doctray.engine import following, saving
from doctray.engine.archive_writer import ArchiveWriter
from doctray.engine.slots import Slots
from doctray.model.problems import Cause
from doctray.model.states import AT_SERVICE, ResultState, Status
from tests.desk import CREATE
from tests.waiting import until

READ = r"/v1/jobs/[^/]+$"


@pytest.mark.parametrize("shape", ["event", "job"])
async def test_progress_arrives_by_the_event_stream_with_no_polling(
    desk, work, ndi, shape, monkeypatch
):
    monkeypatch.setattr(following, "_FIRST_WORD", 200)  # A busy machine is not a silent stream.
    ndi.sse_shape = shape
    ndi.hold()
    await desk.drop(work, desk.file("a.pdf"))
    row = await desk.row_where(lambda row: row.status is Status.RUNNING)
    ndi.report_progress(3, 4)

    progress = await until(lambda: desk.engine.rows.progress(row.job))
    assert (progress.done, progress.total, ndi.count("GET", READ)) == (3, 4, 0)
    ndi.release()
    await desk.all_saved()
    assert (ndi.count("GET", "/events"), ndi.count("GET", READ)) == (1, 1)


@pytest.mark.parametrize("stream", ["silent", "cut", "absent"])
async def test_a_stream_that_fails_is_not_a_finished_job_and_polling_takes_over(
    desk, work, ndi, stream
):
    ndi.sse_mode = stream
    ndi.hold()
    await desk.drop(work, desk.file("a.pdf"))
    await until(lambda: ndi.count("GET", READ) >= 2)
    assert (await desk.rows())[0].status in AT_SERVICE

    ndi.release()
    await desk.all_saved()
    assert ndi.count("POST", CREATE) == 1


async def test_a_job_that_runs_for_days_is_never_sent_again(desk, work, ndi):
    ndi.hold()
    await desk.drop(work, desk.file("a.pdf"))
    await desk.row_where(lambda row: row.status in AT_SERVICE)
    desk.pass_time(ndi, days=2)
    await desk.restart()
    await desk.engine.queues.serve()
    await until(lambda: ndi.count("GET", READ))
    ndi.release()

    await desk.all_saved()
    assert ndi.count("POST", CREATE) == 1


async def test_in_a_long_batch_one_request_starts_a_job_and_brings_its_result(desk, work, ndi):
    await desk.run(work, *desk.files(30))

    creates = [request for request in ndi.requests if request.path == "/v1/parse"]
    held = sum("wait_seconds" in request.query for request in creates)
    assert "wait_seconds" not in creates[0].query and held >= 25
    assert ndi.count("GET", "/events") == 30 - held and len(ndi.bill) == 30


@pytest.fixture
async def held_creates(desk, work, ndi, monkeypatch):
    """Three rows whose creates wait at the service for their results."""
    await desk.run(work, desk.file("first.pdf"))
    monkeypatch.setattr(Slots, "may_hold", True)
    ndi.hold()
    batch = await desk.drop(work, *desk.files(3))
    await until(lambda: ndi.held_waits == 3)
    return await desk.rows(batch_id=batch.id)


async def test_a_cancel_during_a_held_create_finds_the_job_and_stops_it(desk, ndi, held_creates):
    await desk.engine.actions.cancel([held_creates[0].id])
    await desk.row_where(lambda row: row.status is Status.CANCELLED)
    ndi.release()

    await desk.all_rows(lambda row: row.id == held_creates[0].id or row.job.is_complete)
    assert len(ndi.jobs) == 4 and held_creates[0].name not in [c.name for c in ndi.bill]


@pytest.fixture
def rush(monkeypatch):
    """Results are written before their jobs' ids are committed, on threads within reach."""

    async def decline(_, folders):
        return [False] * len(folders)

    monkeypatch.setattr(ArchiveWriter, "is_in_a_rush", True)
    monkeypatch.setattr(ArchiveWriter, "_in_the_process", decline)


async def test_a_drive_that_hangs_in_a_rush_does_not_keep_held_creates_from_their_ids(
    rush, desk, ndi, held_creates, slow_save
):
    ndi.release()
    await desk.all_rows(lambda row: row.job.remote_id)
    assert len(desk.result_folders()) == 1

    slow_save.opened.set()
    await desk.all_saved()
    assert len(ndi.bill) == len(desk.result_folders()) == 4


async def test_a_full_disk_in_a_rush_does_not_keep_held_creates_from_their_ids(
    rush, desk, work, ndi, held_creates, disk
):
    disk.is_full = True
    ndi.release()
    await desk.stopped_by(work, Cause.DISK)
    await desk.all_rows(lambda row: row.job.remote_id)

    disk.is_full = False
    await desk.all_saved()
    assert len(ndi.bill) == len(desk.result_folders()) == 4


async def test_quitting_in_a_rush_loses_and_doubles_nothing(
    rush, desk, work, ndi, held_creates, slow_save, monkeypatch
):
    monkeypatch.setattr(saving, "_LONGEST_WRITE", 60)
    ndi.release()
    await until(slow_save.reached.is_set)
    assert [row.job.remote_id is None for row in await desk.rows()].count(True) == 3

    restarting = asyncio.create_task(desk.restart())
    done, _ = await asyncio.wait([restarting], timeout=0.2)
    assert not done
    slow_save.opened.set()
    await restarting
    assert all(row.job.remote_id for row in await desk.rows())

    assert {row.result for row in await desk.settled(work)} == {ResultState.SAVED}
    assert len(ndi.bill) == len(desk.result_folders()) == 4


async def test_quitting_during_held_creates_first_gets_their_ids(desk, work, ndi, held_creates):
    await desk.restart()
    assert all(row.job.remote_id for row in await desk.rows())

    ndi.release()
    desk.pass_time(ndi, days=3)
    assert {row.result for row in await desk.settled(work)} == {ResultState.SAVED}
    assert len(ndi.bill) == 4


async def test_an_upload_that_quitting_cuts_off_is_shown_as_waiting(desk, work, ndi):
    ndi.stall_seconds = 60
    ndi.fail_next("stall", "POST", "/uploads")
    await desk.drop(work, desk.file("a.pdf"))
    await until(lambda: ndi.uploads)
    await desk.restart()

    assert (await desk.rows())[0].status is Status.WAITING


@pytest.mark.parametrize("service", ["ndi", "nace"])
async def test_a_cancel_that_loses_the_race_keeps_the_paid_result(desk, request, service):
    fake = request.getfixturevalue(service)
    account = await desk.account(fake)
    fake.hold()
    await desk.drop(account, desk.file("a.pdf"))
    row = await desk.row_where(lambda row: row.status in AT_SERVICE)
    await desk.restart()
    fake.release()
    await desk.engine.actions.cancel([row.id])

    (row,) = await desk.settled(account)
    assert (row.status, row.result) == (Status.SUCCEEDED, ResultState.SAVED)
    assert "already finished" in desk.result(row).manifest.notes[0]


async def test_a_job_that_is_cancelled_before_it_is_sent_can_be_retried(desk, work, ndi):
    await desk.engine.accounts.pause(work)
    (row,) = await desk.run(work, desk.file("a.pdf"))
    await desk.engine.actions.cancel([row.id])
    await desk.engine.accounts.resume(work)
    assert (await desk.settled(work))[0].status is Status.CANCELLED and not ndi.uploads

    await desk.engine.actions.retry([row.id])
    await desk.all_saved()


async def test_after_a_bug_the_job_says_so_and_retry_needs_no_restart(desk, work, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("doctray.engine.saving.Manifest", None)
        (row,) = await desk.run(work, desk.file("a.pdf"))
    assert "unexpected error" in row.problem.message and desk.bugs == [row.problem]
    desk.engine.notices.clear()

    await desk.engine.actions.retry([row.id])
    await desk.all_saved()
