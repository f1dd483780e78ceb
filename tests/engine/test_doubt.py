"""The answer to a create was lost. A replay is sent only where it can't be paid for."""

from datetime import timedelta

import pytest

from doctray.model.states import ResultState, Status
from tests.desk import CREATE, REMOTE_FAKES


async def test_after_a_change_of_key_the_job_is_looked_for_and_not_resent(desk, work, ndi):
    await desk.quit_with_the_answer_lost(work, ndi, desk.file("a.pdf"))
    await desk.start()
    await desk.account(ndi, key=ndi.add_key())

    (row,) = await desk.settled(work)
    assert row.result is ResultState.SAVED
    assert ndi.count("POST", CREATE) == len(ndi.bill) == 1


async def test_where_it_cannot_be_looked_for_the_analyst_decides(desk, nace):
    account, source = await desk.account(nace), desk.file("a.pdf")
    await desk.quit_with_the_answer_lost(account, nace, source)
    await desk.start()
    await desk.account(nace, key=nace.add_key())

    (row,) = await desk.settled(account)
    assert row.status is Status.UNCONFIRMED and "key has changed" in row.problem.message
    assert await desk.engine.actions.retry([row.id]) == 0
    assert await desk.engine.actions.remove([row.id]) == 0
    assert (await desk.run(account, source))[0].repeat and len(nace.bill) == 1

    await desk.engine.actions.run_again([row.id])
    assert {row.result for row in await desk.settled(account)} == {ResultState.SAVED}
    assert len(nace.bill) == 2


@pytest.mark.parametrize(("lifetime", "charges"), [(None, 1), (timedelta(hours=24), 2)])
async def test_a_key_that_may_have_been_forgotten_is_sent_again_only_on_request(
    desk, nace, lifetime, charges
):
    nace.key_lifetime, nace.upload_lifetime = lifetime, timedelta(days=9)
    account = await desk.account(nace)
    await desk.quit_with_the_answer_lost(account, nace, desk.file("a.pdf"))
    nace.advance(days=2)  # This computer's clock has not noticed.
    await desk.start()

    (row,) = await desk.settled(account)
    assert row.status is Status.UNCONFIRMED and len(nace.bill) == 1
    await desk.engine.actions.run_again([row.id])
    assert (await desk.settled(account))[0].result is ResultState.SAVED
    assert len(nace.bill) == charges


async def test_a_clock_that_is_days_out_does_not_put_a_link_in_doubt(desk, nace):
    account = await desk.account(nace)
    nace.advance(days=3)
    nace.fail_next("lost", "POST", CREATE)

    (row,) = await desk.run(account, "https://files.example.test/q3.pdf")
    assert row.result is ResultState.SAVED and len(nace.bill) == 1


async def test_a_replay_that_is_refused_for_its_spent_upload_finds_the_job(desk, work, ndi):
    ndi.spent_upload_replay = "refuse"
    ndi.fail_next("lost", "POST", CREATE)

    (row,) = await desk.run(work, desk.file("a.pdf"))
    assert row.result is ResultState.SAVED and len(ndi.bill) == len(ndi.uploads) == 1


@pytest.mark.parametrize("reruns", [False, True])
async def test_a_lost_failure_is_paid_for_once_whether_or_not_a_replay_reruns_it(
    desk, nace, reruns
):
    account = await desk.account(nace)
    errors = ["parse_failed"]
    nace.failed_key_reruns, nace.job_error = reruns, lambda _: errors and errors.pop()
    nace.fail_next("lost", "POST", CREATE)

    (row,) = await desk.run(account, desk.file("a.pdf"))
    assert row.status is (Status.SUCCEEDED if reruns else Status.FAILED)
    await desk.engine.actions.retry([row.id])
    assert (await desk.settled(account))[0].result is ResultState.SAVED and len(nace.bill) == 1


async def test_a_file_that_goes_with_its_create_is_not_replayed_once_it_has_changed(desk):
    with REMOTE_FAKES["filerouter-inline"]() as fake:
        account = await desk.account(fake)
        await desk.quit_with_the_answer_lost(account, fake, desk.file("a.pdf"))
        desk.file("a.pdf", "A second draft")
        await desk.start()

        (row,) = await desk.settled(account)
        assert row.status is Status.UNCONFIRMED and "has changed" in row.problem.message
        assert await desk.engine.actions.give_up([row.id]) == len(fake.jobs) == 1
