"""Jobs that were sent from elsewhere, and the deadlines of results that aren't saved."""

from datetime import timedelta

import pytest

from doctray.engine import dispatcher
from doctray.model.jobs import Step
from doctray.model.problems import Cause
from doctray.model.rows import Filter
from doctray.model.states import AT_SERVICE, ResultState, Status
from doctray.services.registry import ADAPTERS
from tests.desk import CREATE
from tests.waiting import until

LIST = r"/v1/jobs$"


async def refreshed(desk, account):
    await desk.engine.accounts.refresh_history()
    return await desk.settled(account)


async def test_the_first_page_is_listed_before_the_next_has_come(desk, work, ndi, monkeypatch):
    for age in range(205):
        ndi.add_job(status="failed", age=timedelta(minutes=age))
    adapter = ADAPTERS["ndi"]
    history, listed_before = adapter.history, []

    async def counting(service, since, cursor):
        listed_before.append(await desk.engine.rows.count(Filter()))
        return await history(service, since, cursor)

    monkeypatch.setattr(adapter, "history", counting)
    assert len(await refreshed(desk, work)) == 205 and listed_before == [0, 200]


async def test_a_refresh_asks_only_for_what_is_new_or_unfinished(desk, work, ndi):
    ndi.add_job(name="old.pdf", age=timedelta(days=3))
    slow = ndi.add_job(name="slow.pdf", status="running", age=timedelta(days=2))
    ndi.add_job(name="recent.pdf", age=timedelta(days=1))
    await refreshed(desk, work)
    ndi.release()
    ndi.add_job(name="new.pdf")
    ndi.requests.clear()

    rows = await refreshed(desk, work)
    assert [row.status for row in rows] == [Status.SUCCEEDED] * 4
    listing, read = ndi.requests
    assert "created_after" in listing.query and read.path.endswith(slow.id)
    assert desk.result_folders() == []


async def test_a_job_that_is_listed_without_its_deadline_is_read(desk, work, ndi):
    ndi.listing_has_deadline = False
    job = ndi.add_job()
    (row,) = await refreshed(desk, work)

    assert row.job.expires_at == pytest.approx(job.expires_at, abs=1)


async def test_a_kind_of_job_that_doctray_does_not_know_is_listed_and_can_be_saved(desk, work, ndi):
    ndi.add_job(kind="translate", name="../..", novelty={"since": "tomorrow"})
    await desk.engine.accounts.set_options(work, save_history=True, erase_saved=False)
    (row,) = await refreshed(desk, work)

    assert row.operation == "translate" and (desk.folder(row) / "result.json").is_file()
    assert desk.folder(row).resolve().is_relative_to(desk.engine.archive_root)


@pytest.mark.parametrize("service", ["ndi", "nace"])
async def test_our_own_job_is_one_row_even_if_it_is_listed_before_its_create_answers(
    desk, request, service
):
    fake = request.getfixturevalue(service)
    account = await desk.account(fake)
    fake.stall_seconds = 60
    fake.fail_next("stall", "POST", CREATE)
    await desk.drop(account, desk.file("a.pdf"))
    await until(lambda: fake.jobs)
    await desk.engine.accounts.refresh_history()
    await until(lambda: desk.engine.accounts.get(account.id).history_seen)
    await desk.restart()

    (row,) = await refreshed(desk, account)
    assert row.name == "a.pdf" and row.job.is_ours and row.result is ResultState.SAVED
    assert len(fake.bill) == 1


async def test_history_is_refreshed_at_the_start_and_after_an_hour_asleep(desk, work, ndi):
    await desk.engine.attend()
    await until(
        lambda: ndi.count("GET", LIST) and not desk.engine.accounts.get(work.id).wants_history
    )
    desk.pass_time(ndi, hours=1)
    ndi.add_job(name="overnight.pdf")

    await desk.row_where(lambda row: row.name == "overnight.pdf")


async def test_one_warning_covers_all_that_are_due_at_48_24_and_2_hours(desk, work, ndi):
    for _ in range(2):
        ndi.add_job(age=timedelta(days=4, minutes=30))
    await refreshed(desk, work)

    warned_at = []
    for hours_left in range(71, -1, -1):  # And a half.
        if due := await desk.engine.expiry.new_warning():
            warned_at.append((hours_left, due.count))
        desk.pass_time(ndi, hours=1)
    assert warned_at == [(47, 2), (23, 2), (1, 2)]

    await desk.engine.expiry.confirm_past()
    assert {row.result for row in await desk.settled(work)} == {ResultState.EXPIRED}


async def test_saving_ends_a_warning_and_a_restart_does_not_repeat_one(desk, work, ndi):
    ndi.add_job(age=timedelta(days=6))
    await refreshed(desk, work)
    assert await desk.engine.expiry.new_warning()
    await desk.restart()
    assert not await desk.engine.expiry.new_warning()

    await desk.engine.actions.save(desk.engine.rows.expiring())
    await desk.settled(work)
    assert (await desk.engine.expiry.at_risk()).count == 0 and desk.result_folders()


async def test_a_clock_that_runs_ahead_expires_nothing(desk, work, ndi):
    async def state():
        await desk.engine.expiry.confirm_past()
        return (await desk.settled(work))[0].result

    ndi.add_job()
    await refreshed(desk, work)
    desk.clock.skew = 30 * 86400
    assert await state() is ResultState.REMOTE and abs(desk.clock.skew) < 5
    assert await state() is ResultState.REMOTE

    desk.pass_time(ndi, days=8)
    assert await state() is ResultState.EXPIRED


async def test_results_that_cannot_be_saved_are_warned_about(desk, work, ndi, disk):
    ndi.hold()
    await desk.drop(work, desk.file("a.pdf"))
    await desk.row_where(lambda row: row.status in AT_SERVICE)
    disk.is_full = True
    ndi.release()
    await desk.stopped_by(work, Cause.DISK)
    desk.pass_time(ndi, days=6)

    assert (await until(desk.engine.expiry.new_warning)).count == 1


async def test_on_start_the_most_urgent_results_are_saved_before_anything_is_sent(
    desk, work, ndi, monkeypatch
):
    monkeypatch.setitem(dispatcher._ROOM, Step.SAVE, 1)
    jobs = {days: ndi.add_job(age=timedelta(days=days)) for days in (2, 6, 1, 4)}
    await refreshed(desk, work)
    await desk.restart()
    await desk.engine.actions.save(Filter())
    ndi.requests.clear()
    await desk.run(work, desk.file("new.pdf"))

    first = [request.path.rpartition("/")[2] for request in ndi.requests[:3]]
    assert first == [jobs[days].id for days in (6, 4, 2)]
