"""Where NDI's own sources disagree, either reading must do."""

from datetime import timedelta

import pytest

from doctray.model.states import ResultState, Status
from tests.services.steps import under_way
from tests.waiting import until

SERVICES = ("ndi",)


@pytest.mark.parametrize("shape", ["event", "job"])
async def test_progress_shows_from_either_shape_of_event(desk, account, fake, shape):
    fake.sse_shape = shape
    row = await under_way(desk, account, fake, desk.file("a.pdf"))
    await until(lambda: fake.jobs[0].watchers)
    fake.report_progress(3, 4)

    progress = await until(lambda: desk.engine.rows.progress(row.job))
    assert (progress.stage, progress.done, progress.total) == ("Reading", 3, 4)
    fake.release()
    assert (await desk.settled(account))[0].result is ResultState.SAVED


@pytest.mark.parametrize("answer", ["job", "conflict"])
async def test_a_job_that_ends_as_the_cancel_arrives_is_saved(desk, account, fake, answer):
    fake.cancel_finished = answer
    row = await under_way(desk, account, fake, desk.file("a.pdf", "Just in time"))
    fake.before_next("POST", "/cancel$", fake.release)
    await desk.engine.actions.cancel([row.id])

    (row,) = await desk.settled(account)
    assert row.status is Status.SUCCEEDED and "Just in time" in desk.markdown(row)


@pytest.mark.parametrize("listed", [True, False])
async def test_a_listed_job_gets_its_deadline_even_if_the_list_lacks_it(
    desk, account, fake, listed
):
    fake.listing_has_deadline = listed
    job = fake.add_job(age=timedelta(days=6))
    await desk.engine.accounts.refresh_history()
    await desk.engine.queues.serve(account.id)

    row = await desk.row_where(lambda row: row.job.expires_at)
    assert row.job.expires_at == pytest.approx(job.expires_at, abs=1)


async def test_a_404_that_is_not_the_services_own_gives_up_no_job(desk, account, fake):
    await under_way(desk, account, fake, desk.file("a.pdf"))
    fake.fail_next("unrouted", "GET", f"/jobs/{fake.jobs[0].id}$")
    fake.release()

    assert (await desk.settled(account))[0].result is ResultState.SAVED
    assert 404 in [request.status for request in fake.requests]


async def test_a_listing_that_leaves_out_the_units_does_not_wipe_them(desk, account, fake):
    await desk.run(account, desk.file("a.pdf"))
    fake.jobs[0].units = 0
    await desk.engine.accounts.refresh_history()

    assert (await desk.settled(account))[0].job.cost.units == 1
