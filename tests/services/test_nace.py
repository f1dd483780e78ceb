"""What is Nace Console's own: uploads, a cancel that erases, its history and its prices."""

import hashlib
from datetime import timedelta

import pytest

from doctray.model.problems import Cause, Trouble
from doctray.model.recipes import Recipe
from doctray.model.states import ResultState, Status
from doctray.services.nace import upload
from tests.services.steps import under_way
from tests.waiting import until

SERVICES = ("nace",)

LARGE = b"".join(b"Line %05d\n" % number for number in range(400))  # Five parts.


@pytest.fixture
def large_file(desk, fake, monkeypatch):
    monkeypatch.setattr(upload, "CHUNKED_FROM", 2000)
    fake.chunk_size = 1000
    return desk.file("large.txt", LARGE)


async def quit_after_three_parts(desk, account, fake, large_file):
    fake.fail_next("lost", "PUT", "/parts/3$", times=float("inf"), after_work=False)
    await desk.drop(account, large_file)
    await until(lambda: fake.count("PUT", "/parts/3$"))
    await desk.stop()
    fake.clear_faults()


def parts_taken(fake):
    puts = (r for r in fake.requests if r.method == "PUT" and r.status == 200)
    return [int(request.path.rpartition("/")[2]) for request in puts]


def billed_hashes(fake):
    return [charge.sha256 for charge in fake.bill]


async def test_each_try_at_an_upload_has_a_grant_of_its_own(desk, account, fake):
    fake.unfinished_upload_answers = 2
    fake.fail_next("lost", "POST", "/files$")
    (row,) = await desk.run(account, desk.file("a.pdf"))

    assert row.result is ResultState.SAVED and len(fake.workspace.files) == 1
    uploads = [request for request in fake.requests if request.path.endswith("/files")]
    assert len({request.headers["X-Upload-Token"] for request in uploads}) == 2


async def test_an_upload_in_parts_resumes_after_a_restart(desk, account, fake, large_file):
    fake.unfinished_upload_answers = 1
    await quit_after_three_parts(desk, account, fake, large_file)
    await desk.start()

    (row,) = await desk.settled(account)
    assert row.result is ResultState.SAVED and parts_taken(fake) == [0, 1, 2, 3, 4]
    assert billed_hashes(fake) == [hashlib.sha256(LARGE).hexdigest()]


async def test_an_upload_that_has_lapsed_starts_again(desk, account, fake, large_file):
    await quit_after_three_parts(desk, account, fake, large_file)
    desk.pass_time(fake, hours=2)
    await desk.start()

    (row,) = await desk.settled(account)
    assert row.result is ResultState.SAVED and parts_taken(fake) == [0, 1, 2, 0, 1, 2, 3, 4]


async def test_parts_of_two_versions_of_a_file_are_never_mixed(desk, account, fake, large_file):
    await quit_after_three_parts(desk, account, fake, large_file)
    desk.file(large_file.name, LARGE.upper())
    await desk.start()

    await desk.settled(account)
    assert billed_hashes(fake) == [hashlib.sha256(LARGE.upper()).hexdigest()]


async def test_a_file_that_the_service_has_dropped_is_uploaded_again(desk, account, fake):
    fake.before_next("POST", "/parse$", lambda: fake.advance(hours=25))
    (row,) = await desk.run(account, desk.file("a.pdf"))
    assert row.result is ResultState.SAVED
    assert fake.count("POST", "/files$") == 2 and len(fake.bill) == 1


async def test_cancelling_a_job_that_has_just_ended_saves_it_and_erases_nothing(
    desk, account, fake
):
    row = await under_way(desk, account, fake, desk.file("a.pdf", "Paid for"))
    await desk.stop()
    fake.release()
    await desk.start()
    await desk.engine.actions.cancel([row.id])

    (row,) = await desk.settled(account)
    assert "Paid for" in desk.markdown(row) and not fake.count("DELETE")


async def test_a_cancel_takes_the_upload_along(desk, account, fake):
    row = await under_way(desk, account, fake, desk.file("a.pdf"))
    await desk.engine.actions.cancel([row.id])

    (row,) = await desk.settled(account)
    assert row.status is Status.CANCELLED and row.job.erased and not fake.workspace.files


async def test_a_result_that_the_cancel_erased_is_not_shown_as_free_or_saved(desk, account, fake):
    row = await under_way(desk, account, fake, desk.file("a.pdf"))
    fake.before_next("DELETE", "/jobs/", fake.release)
    await desk.engine.actions.cancel([row.id])

    (row,) = await desk.settled(account)
    assert (row.status, row.result) == (Status.SUCCEEDED, ResultState.EXPIRED)
    assert row.job.cost.usd == 0.0035


async def test_history_is_read_on_past_an_empty_page(desk, account, fake):
    for number in range(60):
        fake.add_job("novel", f"{number}.pdf", age=timedelta(hours=number))
    fake.empty_pages = 1
    await desk.engine.accounts.refresh_history()

    rows = await desk.settled(account)
    assert len(rows) == 60 and {row.job.expires_at for row in rows} == {None}
    assert fake.count("GET", "/jobs") == 3


@pytest.mark.parametrize(("reported", "usd"), [(True, 0.014), (False, None)])
async def test_money_is_shown_only_where_the_service_reports_it(desk, account, fake, reported, usd):
    fake.reports_cost = reported
    recipe = Recipe(name="Careful", mode="high")
    (row,) = await desk.run(account, desk.file("a.txt", "One\fTwo"), recipe=recipe)

    assert (row.job.cost.units, row.job.cost.usd) == (2, usd)
    assert desk.result(row).manifest.cost == row.job.cost


async def test_a_failure_that_is_only_a_sentence_is_shown(desk, account, fake):
    fake.errors_as_text = True
    (row,) = await desk.run(account, desk.file("corrupt.pdf"))
    assert row.status is Status.FAILED and "damaged" in row.problem.message


async def test_an_unpaid_invoice_pauses_the_account(desk, account, fake):
    fake.credit, fake.credit_error = 0, "payment_required"
    (row,) = await desk.run(account, desk.file("a.pdf"))
    assert row.status is Status.WAITING
    assert desk.engine.accounts.problem(account).cause is Cause.NO_CREDIT


async def test_an_account_that_keeps_nothing_is_refused_once_and_fails_no_job(desk, account, fake):
    fake.zero_retention = True
    rows = await desk.run(account, desk.file("a.pdf"))
    assert [row.status for row in rows] == [Status.WAITING] and not fake.jobs
    assert desk.engine.accounts.problem(account).cause is Cause.ZERO_RETENTION


@pytest.mark.parametrize(
    "options", [{"pages": "1-501"}, {"operation": "ground", "phrases": tuple("x" * 31)}]
)
async def test_a_recipe_past_the_services_limits_is_refused_at_the_desk(desk, account, options):
    with pytest.raises(Trouble, match=r"Nace Console \w+ up to"):
        await desk.drop(account, desk.file("a.pdf"), recipe=Recipe(name="Too much", **options))
