"""What stops an account gives one message, fails no job, and passes."""

import pytest

from doctray.engine import dispatcher
from doctray.model.problems import Cause, Trouble
from doctray.model.states import AT_SERVICE, ResultState, Status
from doctray.services.http.bodies import FileBody
from tests.desk import CREATE
from tests.waiting import until


async def test_a_key_that_is_revoked_mid_batch_stops_it_until_there_is_a_new_one(desk, work, ndi):
    ndi.hold()
    ndi.max_unfinished = 2
    await desk.drop(work, *desk.files(5))
    await desk.row_where(lambda row: row.status in AT_SERVICE)
    ndi.revoke(ndi.key)
    ndi.release()

    assert "did not accept your key" in await desk.stopped_by(work, Cause.SIGNED_OUT)
    assert not await desk.rows(statuses=frozenset({Status.FAILED}))
    await desk.account(ndi, key=ndi.add_key())
    await desk.all_saved()
    assert len(ndi.bill) == 5


async def test_a_batch_carries_on_by_itself_once_there_is_credit(desk, work, ndi, monkeypatch):
    monkeypatch.setattr(dispatcher, "_CREDIT_RECHECK", 5)
    ndi.credit = 1
    await desk.drop(work, *desk.files(4))
    await desk.stopped_by(work, Cause.NO_CREDIT)
    await desk.row_where(lambda row: row.result is ResultState.SAVED)

    ndi.credit = None
    await desk.all_saved()
    await until(lambda: not desk.engine.accounts.problem(work))
    assert len(ndi.bill) == 4


@pytest.mark.timeout(10)
async def test_a_long_queue_with_no_credit_does_not_keep_a_command_waiting(
    desk, work, ndi, monkeypatch
):
    monkeypatch.setattr(dispatcher, "_READ_AHEAD", 2)
    ndi.credit = 0
    rows = await desk.run(work, *desk.files(4))

    assert {row.status for row in rows} == {Status.WAITING}


async def test_an_account_that_keeps_no_results_is_refused_before_it_is_paid(desk, work, ndi):
    ndi.zero_retention = True
    rows = await desk.run(work, *desk.files(20))

    assert "keeps no results" in await desk.stopped_by(work, Cause.ZERO_RETENTION)
    assert {row.status for row in rows} == {Status.WAITING} and not ndi.jobs


async def test_a_laptop_that_sleeps_through_a_batch_finds_its_results_on_waking(desk, work, ndi):
    ndi.hold()
    await desk.drop(work, *desk.files(3))
    await desk.all_rows(lambda row: row.status in AT_SERVICE)
    ndi.go_offline()
    await desk.stopped_by(work, Cause.OFFLINE)
    assert {row.status for row in await desk.rows()} <= AT_SERVICE

    ndi.release()
    desk.pass_time(ndi, days=3)
    ndi.come_back()
    await desk.all_saved()
    assert ndi.count("POST", CREATE) == 3 and not desk.engine.accounts.problem(work)


async def test_a_paused_account_sends_nothing_new_and_still_saves(desk, work, ndi):
    ndi.hold()
    await desk.drop(work, desk.file("early.pdf"))
    await desk.row_where(lambda row: row.status in AT_SERVICE)
    await desk.engine.accounts.pause(work)
    await desk.drop(work, desk.file("late.pdf"))
    ndi.release()

    late, early = await desk.settled(work)
    assert (early.result, late.status) == (ResultState.SAVED, Status.WAITING)
    await desk.engine.accounts.resume(work)
    await desk.all_saved()


@pytest.mark.parametrize("what", ["account", "batch"])
async def test_a_pause_during_an_upload_keeps_the_job_from_being_paid_for(
    desk, work, ndi, gate, monkeypatch, what
):
    monkeypatch.setattr(FileBody, "_read", gate.before(FileBody._read))
    batch = await desk.drop(work, desk.file("a.pdf"))
    await until(gate.reached.is_set)
    accounts, actions = desk.engine.accounts, desk.engine.actions
    await (accounts.pause(work) if what == "account" else actions.set_paused(batch.id, True))
    gate.opened.set()

    (row,) = await desk.settled(work)
    assert row.status is Status.WAITING and not ndi.jobs
    await (accounts.resume(work) if what == "account" else actions.set_paused(batch.id, False))
    await desk.all_saved()
    assert len(ndi.uploads) == 1


async def test_a_trial_sends_three_and_the_rest_wait_even_through_a_restart(desk, work, ndi):
    batch = await desk.drop(work, *desk.files(6), trial=True)
    await desk.settled(work)
    await desk.restart()
    rows = await desk.settled(work)
    assert [row.status for row in rows] == [Status.SUCCEEDED] * 3 + [Status.WAITING] * 3
    assert batch.paused and len(ndi.jobs) == 3

    await desk.engine.actions.set_paused(batch.id, False)
    await desk.all_saved()
    assert len(ndi.bill) == 6


async def test_removing_an_account_names_the_loss_and_adding_it_back_undoes_it(desk, work, ndi):
    await desk.engine.change_settings(auto_save=False)
    source = desk.file("a.pdf")
    await desk.run(work, source)
    assert (await desk.engine.accounts.loss(work)).unsaved == 1
    await desk.engine.accounts.remove(work)
    assert await desk.rows() == []

    (row,) = await desk.run(await desk.account(ndi), source, always_save=True)
    assert row.result is ResultState.SAVED and len(ndi.bill) == 1


async def test_a_key_never_follows_its_account_to_another_address(desk, work):
    moved = desk.engine.accounts.draft("work", "ndi", "https://elsewhere.example.test")
    with pytest.raises(Trouble, match="key for this address"):
        await desk.engine.accounts.put(moved)
    with pytest.raises(Trouble, match="https://host"):
        desk.engine.accounts.draft("work", "ndi", "http://elsewhere.example.test")
