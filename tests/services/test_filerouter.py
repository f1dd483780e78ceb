"""FileRouter in both dialects: providers, their failures, its limits and its deadlines."""

import pytest

from doctray.model.problems import Cause, Trouble
from doctray.model.recipes import Recipe
from doctray.model.states import ResultState, Standing, Status
from doctray.services import links
from tests.services.steps import left_unsaved, notes, on, save, saved_files, under_way
from tests.waiting import until

SERVICES = ("filerouter", "filerouter-inline")

OTHER_DIALECT = {"documents": "inline", "inline": "documents"}


def parse(provider, **options):
    return Recipe(name="Parse", providers=(provider,), **options)


def compare(*providers):
    return Recipe(name="Compare", operation="compare", providers=providers)


def billed(fake):
    return sorted(charge.provider for charge in fake.bill)


def states(row):
    return {output.key: output.state for output in row.job.outputs}


async def test_one_provider_runs_unless_more_are_named(desk, account, fake):
    (row,) = await desk.run(account, desk.file("a.pdf"))
    assert billed(fake) == ["liteparse"] and "Page 1: Little text found" in notes(row)
    with pytest.raises(Trouble, match="at least two providers"):
        Recipe.checked({"name": "Compare", "operation": "compare"})


async def test_a_parse_takes_its_provider_pages_and_outputs(desk, account, fake):
    recipe = parse("datalab", pages="2-3", outputs=("html", "images"))
    (row,) = await desk.run(account, desk.file("a.txt", "One\fTwo\fThree"), recipe=recipe)

    files = saved_files(desk, row)
    assert b"Three" in files["a.md"] and b"One" not in files["a.md"]
    assert b"(files/image-1.png)" in files["a.md"] and b"<table>" in files["files/document.html"]
    assert files["files/image-1.png"].startswith(b"\x89PNG") and row.job.cost.units == 2


async def test_an_output_that_a_provider_lacks_is_refused_at_the_desk(desk, account):
    with pytest.raises(Trouble, match="PDF Inspector doesn't give text"):
        await desk.drop(
            account, desk.file("a.pdf"), recipe=parse("pdf-inspector", outputs=["text"])
        )


async def test_liteparse_is_told_to_convert_what_is_no_pdf(desk, account):
    (row,) = await desk.run(account, desk.file("sales.csv", "North,1200"))
    assert "North,1200" in desk.markdown(row)


async def test_a_compare_has_a_folder_for_each_provider(desk, account, fake):
    recipe = compare("llamaparse", "datalab")
    (row,) = await desk.run(account, desk.file("a.pdf"), recipe=recipe)

    assert billed(fake) == ["datalab", "llamaparse"]
    assert desk.markdown(row, "datalab").startswith("**a.pdf**")
    assert desk.markdown(row, "llamaparse").startswith("# a.pdf")
    # LlamaParse's credits are its own, and not what FileRouter charged for the job.
    assert desk.result(row, "llamaparse").manifest.cost.credits == 3
    assert (row.job.cost.units, row.job.cost.credits) == (2, None)


async def test_a_retry_runs_only_the_provider_that_failed(desk, account, fake):
    fake.provider_errors = {"datalab": "Out of order."}
    recipe = compare("llamaparse", "datalab", "mistral-ocr")
    (row,) = await desk.run(account, desk.file("a.pdf"), recipe=recipe)
    assert row.standing is Standing.ATTENTION
    assert row.problem.message == "datalab failed: Out of order."

    fake.provider_errors = {}
    await desk.engine.actions.retry([row.id])
    (row,) = await desk.settled(account)
    assert billed(fake) == ["datalab", "llamaparse", "mistral-ocr"]
    assert row.standing is Standing.DONE
    assert sorted(path.name for path in desk.folder(row).iterdir()) == billed(fake)


async def test_a_provider_that_delivered_is_not_paid_again_by_a_second_drop(desk, account, fake):
    fake.provider_errors = {"datalab": "Out of order."}
    source, recipe = desk.file("a.pdf"), compare("llamaparse", "datalab")
    (row,) = await desk.run(account, source, recipe=recipe)
    await desk.engine.actions.retry([row.id])
    assert (await desk.settled(account))[0].status is Status.FAILED

    (again,) = await desk.run(account, source, recipe=recipe)
    assert again.repeat and billed(fake) == ["llamaparse"]


@on("filerouter")
async def test_deleting_a_job_that_was_retried_leaves_no_document_behind(desk, account, fake):
    fake.provider_errors = {"datalab": "Out of order."}
    (row,) = await desk.run(account, desk.file("a.pdf"), recipe=compare("llamaparse", "datalab"))
    fake.provider_errors = {}
    for action in (desk.engine.actions.retry, desk.engine.actions.erase):
        await action([row.id])
        await desk.settled(account)

    assert [bool(job.deleted) for job in fake.jobs] == [True, True]


async def test_a_job_that_was_not_seen_for_a_month_is_not_retried_unasked(desk, account, fake):
    row = await under_way(desk, account, fake, desk.file("a.pdf"))
    await desk.stop()
    fake.release()
    await until(lambda: fake.bill)
    desk.pass_time(fake, days=31)
    await desk.start()

    assert (await desk.settled(account))[0].result is ResultState.EXPIRED
    assert not await desk.engine.actions.retry([row.id])
    assert await desk.engine.actions.run_again([row.id])


async def test_a_compare_in_which_every_provider_failed_has_failed(desk, account):
    (row,) = await desk.run(
        account, desk.file("corrupt.pdf"), recipe=compare("datalab", "liteparse")
    )
    assert row.status is Status.FAILED and row.problem.message.count("could not be parsed") == 2


@on("filerouter")
async def test_a_cancel_first_saves_what_has_finished(desk, account, fake):
    recipe = compare("llamaparse", "datalab")
    row = await under_way(desk, account, fake, desk.file("a.pdf", "Half"), recipe=recipe)
    fake.finish(fake.jobs[0].executions[0].id)
    await desk.engine.actions.cancel([row.id])

    (row,) = await desk.settled(account)
    assert row.status is Status.CANCELLED and "Half" in desk.markdown(row, "datalab")
    assert fake.jobs[0].deleted and billed(fake) == ["datalab"]


@on("filerouter")
async def test_a_portals_page_is_not_taken_for_a_cancel(desk, account, fake):
    row = await under_way(desk, account, fake, desk.file("a.pdf"))
    fake.fail_next("portal", "DELETE")
    await desk.engine.actions.cancel([row.id])

    (row,) = await desk.settled(account)
    assert row.status is Status.CANCELLED and fake.jobs[0].deleted


@on("filerouter")
async def test_an_execution_that_ends_in_a_new_way_is_no_success(desk, account, fake):
    await under_way(desk, account, fake, desk.file("a.pdf"))
    fake.jobs[0].executions[0].status = "timed_out"
    fake.jobs[0].status = "failed"

    (row,) = await desk.settled(account)
    assert row.status is Status.FAILED and row.problem.message == "No provider produced a result."


@pytest.mark.parametrize("others", [(), ("datalab",)], ids=["parse", "compare"])
async def test_liteparse_at_capacity_fails_no_job(desk, account, fake, others):
    fake.liteparse_slots = 0
    recipe = compare("liteparse", *others) if others else parse("liteparse")
    await desk.drop(account, desk.file("a.pdf"), recipe=recipe)
    await until(lambda: len(fake.jobs) > 1)
    fake.liteparse_slots = 1

    (row,) = await desk.settled(account)
    assert row.job.is_complete and billed(fake) == [*others, "liteparse"]


async def test_liteparse_gets_one_job_at_a_time(desk, account, fake):
    fake.liteparse_slots, fake.job_seconds = 1, 0.02
    await desk.run(account, *desk.files(4))
    assert [job.status for job in fake.jobs] == ["succeeded"] * 4


async def test_the_limit_that_only_silence_resets_is_sat_out(desk, account, fake):
    fake.rate_limit = (4, 10)
    await desk.drop(account, *desk.files(3), recipe=parse("datalab"))
    problem = await until(lambda: desk.engine.accounts.problem(account))
    assert problem.cause is Cause.RATE_LIMITED
    fake.rate_limit = None

    await desk.row_where(lambda row: row.result is ResultState.SAVED)
    assert {row.result for row in await desk.settled(account)} == {ResultState.SAVED}
    assert len(fake.bill) == 3 and sum(r.status == 429 for r in fake.requests) <= 3


async def test_a_key_that_has_used_its_allowance_pauses_the_account(desk, account, fake):
    fake.usage_exceeded = True
    (row,) = await desk.run(account, desk.file("a.pdf"))
    assert row.status is Status.WAITING
    assert desk.engine.accounts.problem(account).cause is Cause.SIGNED_OUT


async def test_a_batch_takes_few_polls(desk, account, fake):
    fake.job_seconds = 0.4  # Eight seconds, at the desk's pace.
    rows = await desk.run(account, *desk.files(16, ".txt"), recipe=parse("datalab"))
    assert {row.result for row in rows} == {ResultState.SAVED}
    assert fake.count("GET", "/jobs/") <= 3 * len(rows)


@pytest.mark.parametrize(("pages", "cut"), [(499, False), (501, True)])
async def test_liteparses_silent_page_cap_is_pointed_out(desk, account, pages, cut):
    (row,) = await desk.run(account, desk.file("long.pdf", b"A page\f" * (pages - 1) + b"Last"))
    assert ("any later pages were cut" in notes(row)) is cut
    assert ("Last" in desk.markdown(row)) is not cut


@pytest.mark.parametrize(
    ("whole", "saved"),
    [
        ("# One\n\n---\n\nTwo\n", "--- Page 1 ---\n\n# One\n\n--- Page 2 ---\n\nTwo"),
        ("# One\n\nTwo\n\nFootnote", "# One\n\nTwo\n\nFootnote"),
    ],
    ids=["same text", "more text"],
)
async def test_pages_are_numbered_unless_that_would_lose_text(desk, account, fake, whole, saved):
    row = await left_unsaved(
        desk, account, desk.file("a.txt", "# One\fTwo"), recipe=parse("llamaparse")
    )
    result = fake.jobs[0].executions[0].result
    result["outputs"] |= {"markdown": whole, "novelty": [1]}
    result["warnings"] = ["A new kind of warning."]

    row = await save(desk, account, row)
    assert desk.markdown(row) == saved and notes(row) == "A new kind of warning."


async def test_llamaparses_pictures_are_fetched_and_their_signatures_left_out(desk, account, fake):
    recipe = parse("llamaparse", outputs=("images",))
    row = await left_unsaved(desk, account, desk.file("a.pdf"), recipe=recipe)
    page = fake.jobs[0].executions[0].result["outputs"]["pages"][0]
    page["images"] = [{"url": f"{fake.storage_url}/signed/the-same?signature=another"}]

    files = saved_files(desk, await save(desk, account, row))
    assert files["files/image-1.png"].startswith(b"\x89PNG")
    assert b"(files/image-1.png)" in files["a.md"]
    assert not [name for name, content in files.items() if b"signature" in content]


async def test_a_picture_whose_link_has_lapsed_is_named(desk, account, fake):
    recipe = parse("llamaparse", outputs=("images",))
    row = await left_unsaved(desk, account, desk.file("a.pdf", "Text"), recipe=recipe)
    desk.pass_time(fake, hours=2)

    row = await save(desk, account, row)
    assert notes(row) == "Missing: files/image-1.png. Its link has lapsed."
    assert "Text" in desk.markdown(row) and not desk.engine.accounts.problem(account)


@pytest.mark.parametrize("days", [8, 31], ids=["410", "404"])
async def test_a_compare_that_was_left_too_long_has_expired(desk, account, fake, days):
    fake.provider_errors = {"datalab": "Out of order."}
    recipe = compare("llamaparse", "datalab")
    row = await left_unsaved(desk, account, desk.file("a.pdf"), recipe=recipe)
    desk.pass_time(fake, days=days)
    await desk.engine.expiry.confirm_past()

    row = await desk.row_where(lambda row: row.result is ResultState.EXPIRED)
    assert states(row) == {"llamaparse": ResultState.EXPIRED, "datalab": ResultState.NONE}
    assert billed(fake) == ["llamaparse"] and not await desk.engine.actions.retry([row.id])


async def test_a_change_of_dialect_between_jobs_goes_unnoticed(desk, account, fake):
    await desk.run(account, desk.file("before.pdf"))
    fake.dialect = OTHER_DIALECT[fake.dialect]

    (row,) = await desk.run(account, desk.file("after.pdf"))
    assert row.result is ResultState.SAVED and row.job.request.dialect == fake.dialect
    assert len(fake.bill) == 2


async def test_a_create_whose_answer_was_lost_is_not_made_again_in_another_dialect(
    desk, account, fake
):
    def change_dialect():
        fake.dialect = OTHER_DIALECT[fake.dialect]

    fake.fail_next("lost", "POST", "/jobs$")
    fake.before_next("POST", "/jobs$", lambda: fake.before_next("POST", "/jobs$", change_dialect))
    (row,) = await desk.run(account, desk.file("a.pdf"))
    assert row.status is Status.UNCONFIRMED and len(fake.bill) == 1


async def test_a_job_that_a_change_of_dialect_loses_is_not_sent_again(desk, account, fake):
    await under_way(desk, account, fake, desk.file("a.pdf"))
    fake.dialect = OTHER_DIALECT[fake.dialect]

    (row,) = await desk.settled(account)
    assert row.problem.cause is Cause.GONE and len(fake.jobs) == 1


async def test_a_result_that_a_change_of_dialect_loses_is_not_waited_for(desk, account, fake):
    row = await left_unsaved(desk, account, desk.file("a.pdf"))
    fake.dialect = OTHER_DIALECT[fake.dialect]
    assert (await save(desk, account, row)).result is ResultState.EXPIRED


@pytest.mark.parametrize("host", ["files.example.test", "fdocs.example.test"])
async def test_a_link_that_filerouter_cannot_take_is_downloaded_here(
    desk, account, fake, web, host, monkeypatch
):
    link = f"https://{host}/q3.pdf"
    fake.web[link] = None
    here = web.serve("/q3.pdf", b"%PDF Third quarter")
    monkeypatch.setattr(links, "download_link", {link: here}.__getitem__)

    (row,) = await desk.run(account, link)
    assert "Third quarter" in desk.markdown(row)
    assert [charge.url for charge in fake.bill] == [None] and len(web.visits) == 1


async def test_with_no_limit_met_a_whole_batch_is_under_way_before_any_job_ends(
    desk, account, fake
):
    fake.hold()
    await desk.drop(account, *desk.files(40, ".txt"), recipe=parse("datalab"))
    await until(lambda: len(fake.jobs) == 40)

    fake.release()
    assert {row.result for row in await desk.settled(account)} == {ResultState.SAVED}


async def test_naming_the_default_provider_is_a_repeat_of_naming_none(desk, account, fake):
    await desk.run(account, desk.file("a.pdf"))
    (row,) = await desk.run(account, desk.documents / "a.pdf", recipe=parse("liteparse"))
    assert row.repeat and billed(fake) == ["liteparse"]
