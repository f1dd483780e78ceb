"""What every service must do, this computer included. A new service is one more name here."""

import hashlib
import os
from datetime import timedelta

import pytest

from doctray.model.problems import Cause, Trouble
from doctray.model.states import ResultState, Standing, Status
from tests.desk import MARKDOWN, REMOTE_FAKES
from tests.services.steps import left_unsaved, on, save, under_way
from tests.waiting import until

SERVICES = ("local", *REMOTE_FAKES)
remote_only = on(*REMOTE_FAKES)
CREATE = r"/(parse|jobs)$"


async def test_a_document_ends_as_a_whole_folder_in_the_archive(desk, account):
    source = desk.file("Résumé 報告 100%.pdf", "Total due 1,200.50")
    (row,) = await desk.run(account, source)

    assert (row.status, row.result) == (Status.SUCCEEDED, ResultState.SAVED)
    assert "Total due 1,200.50" in desk.markdown(row)
    manifest = desk.result(row).manifest
    assert manifest.source.sha256 == hashlib.sha256(source.read_bytes()).hexdigest()
    on_disk = {path.name: path.read_bytes() for path in desk.folder(row).iterdir()}
    assert on_disk.keys() == {"Résumé 報告 100%.md", "result.json", "manifest.json"}
    assert all(hashlib.sha256(on_disk[n]).hexdigest() == sha for n, sha in manifest.files.items())


async def test_a_repeat_costs_nothing_unless_it_is_asked_for(desk, account, fake):
    original, copy = desk.file("a.pdf", "Same"), desk.file("copy of a.pdf", "Same")
    first, second = await desk.run(account, original, copy)
    (later,) = await desk.run(account, copy)
    assert first.job.id == second.job.id == later.job.id
    assert [row.repeat for row in (first, second, later)] == [False, True, True]
    assert fake is None or len(fake.bill) == 1

    again = await desk.run(account, original, copy, again=True)
    assert {row.result for row in again} == {ResultState.SAVED}
    assert again[0].job.id == again[1].job.id != first.job.id
    assert fake is None or len(fake.bill) == 2


async def test_one_bad_file_does_not_stop_the_batch(desk, account):
    bad, empty = desk.file("corrupt.pdf", b"%PDF-1.4 nothing more"), desk.file("empty.pdf", b"")
    rows = await desk.run(account, bad, empty, desk.file("good.pdf"))

    assert [row.status for row in rows] == [Status.FAILED, Status.SKIPPED, Status.SUCCEEDED]
    assert rows[0].problem.message and rows[0].standing is Standing.ATTENTION
    assert "empty" in rows[1].problem.message


async def test_a_retry_is_a_new_job_and_reads_the_file_as_it_is_now(desk, account, fake):
    if fake:
        fake.job_error = "parse_failed"
        fake.provider_errors = {"liteparse": "Document parsing failed."}
    (failed,) = await desk.run(account, desk.file("a.pdf", b"%PDF-1.4 nothing more"))
    desk.file("a.pdf", "Mended")
    if fake:
        fake.job_error, fake.provider_errors = None, {}

    assert await desk.engine.actions.retry([failed.id]) == 1
    (row,) = await desk.settled(account)
    assert row.id == failed.id and row.job.key != failed.job.key
    assert "Mended" in desk.markdown(row)


async def test_a_deleted_result_is_not_counted_as_a_repeat_but_fetched_again(desk, account, fake):
    source = desk.file("a.pdf", "Wanted")
    (first,) = await desk.run(account, source)
    desk.result(first).markdown_path.unlink()

    (row,) = await desk.run(account, source)
    assert "Wanted" in desk.markdown(row)
    assert fake is None or len(fake.bill) == 1


async def test_a_file_that_is_too_large_is_refused_before_any_upload(desk, account, fake):
    abilities = desk.engine.accounts.abilities(account)
    huge = desk.file("huge.pdf")
    os.truncate(huge, abilities.size_limit(huge.name) + 1)  # Sparse, so it takes no room.
    survey = desk.engine.intake.survey([huge])
    await survey.list_files()
    batch = await desk.engine.intake.send(survey.found, survey.name, account, MARKDOWN)

    (row,) = await desk.settled(account, batch)
    assert row.status is Status.SKIPPED and f"that {abilities.title} takes" in row.problem.message
    assert fake is None or not fake.count("POST")


@remote_only
async def test_a_good_key_passes_the_test_and_a_bad_one_is_named(desk, account, fake):
    await desk.engine.accounts.test(account)
    with pytest.raises(Trouble) as refusal:
        await desk.engine.accounts.test(account, fake.key + "x")
    assert refusal.value.cause is Cause.SIGNED_OUT


@remote_only
async def test_a_link_ends_in_a_saved_file_and_its_query_stays_out_of_it(desk, account, fake):
    link = "https://files.example.test/q3.pdf?signature=SECRET"
    fake.inline_urls_fail = False
    (row,) = await desk.run(account, link)

    assert [charge.url for charge in fake.bill] == [link]
    assert row.result is ResultState.SAVED and row.name == "q3.pdf"
    assert not any(b"SECRET" in path.read_bytes() for path in desk.folder(row).iterdir())


@remote_only
@pytest.mark.parametrize("fault", ["lost", "cut", "stall", "5xx", "html", "portal", "429"])
async def test_a_create_that_goes_wrong_is_billed_once(desk, account, fake, fault):
    fake.stall_seconds = 0.05
    fake.fail_next(fault, "POST", CREATE, **({"after_work": True} if fault == "5xx" else {}))
    (row,) = await desk.run(account, desk.file("a.pdf"))

    assert row.result is ResultState.SAVED
    assert len(fake.bill) == 1
    keys = [
        r.headers["Idempotency-Key"] for r in fake.requests if r.path.endswith(("parse", "jobs"))
    ]
    assert keys == [row.job.key] * 2


@remote_only
async def test_a_job_is_picked_up_after_a_restart(desk, account, fake):
    await under_way(desk, account, fake, desk.file("a.pdf"))
    await desk.stop()
    fake.release()
    await desk.start()

    (row,) = await desk.settled(account)
    assert row.result is ResultState.SAVED and len(fake.bill) == 1


@remote_only
async def test_a_result_that_was_left_too_long_is_expired_and_can_be_run_again(desk, account, fake):
    fake.retention = timedelta(days=7)
    row = await left_unsaved(desk, account, desk.file("a.pdf"))
    assert row.job.expires_at - desk.clock.now() == pytest.approx(7 * 86400, abs=60)

    desk.pass_time(fake, days=8)
    row = await save(desk, account, row)
    assert (row.status, row.result) == (Status.SUCCEEDED, ResultState.EXPIRED)
    assert await desk.engine.actions.retry([row.id]) == 0

    await desk.engine.actions.run_again([row.id])
    (row,) = await desk.settled(account)
    assert row.result is ResultState.SAVED and len(fake.bill) == 2


@remote_only
async def test_a_cancel_stops_the_job_or_says_that_the_service_cannot(desk, account, fake):
    row = await under_way(desk, account, fake, desk.file("a.pdf"))
    await desk.engine.actions.cancel([row.id])

    if fake.dialect == "inline":
        await until(lambda: any("no way to cancel" in n.message for n in desk.engine.notices))
        fake.release()
        assert (await desk.settled(account))[0].result is ResultState.SAVED
    else:
        assert (await desk.settled(account))[0].status is Status.CANCELLED
        fake.release()
        assert not fake.bill


@remote_only
async def test_running_out_of_credit_pauses_the_account_and_fails_nothing(desk, account, fake):
    fake.credit = 2
    rows = await desk.run(account, *desk.files(5))
    assert sorted(row.status for row in rows) == [Status.SUCCEEDED] * 2 + [Status.WAITING] * 3
    assert desk.engine.accounts.problem(account).cause is Cause.NO_CREDIT

    fake.credit = None
    await desk.engine.accounts.resume(account)
    assert {row.result for row in await desk.settled(account)} == {ResultState.SAVED}
    assert len(fake.bill) == 5 and not desk.engine.accounts.problem(account)


@remote_only
async def test_a_rate_limit_delays_jobs_and_fails_none(desk, account, fake):
    fake.rate_limit, fake.rate_window = (5, 2), "fixed"
    await desk.drop(account, *desk.files(6))
    await until(lambda: any(request.status == 429 for request in fake.requests))
    fake.rate_limit = None

    rows = await desk.settled(account)
    assert {row.result for row in rows} == {ResultState.SAVED} and len(fake.bill) == 6


@remote_only
async def test_a_large_result_is_saved_whole(desk, account, fake):
    fake.markdown_bytes = 1100 << 10
    (row,) = await desk.run(account, desk.file("a.pdf"))
    assert desk.result(row).markdown_path.stat().st_size >= 1100 << 10
    assert not [path for path in desk.home.scratch.rglob("*") if path.is_file()]
