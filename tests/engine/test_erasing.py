"""A job is deleted from its service only when nothing is lost by it."""

import pytest

from doctray.model.problems import Cause
from doctray.model.recipes import Recipe
from doctray.model.states import AT_SERVICE, ResultState
from tests.waiting import until

FIND = Recipe(name="Find", operation="ground", phrases=("text",))


@pytest.fixture
async def erasing(desk, work):
    await desk.engine.accounts.set_options(work, save_history=True, erase_saved=True)


async def test_erasing_an_unsaved_result_saves_it_first(desk, work, ndi):
    await desk.engine.change_settings(auto_save=False)
    (row,) = await desk.run(work, desk.file("a.pdf"))
    await desk.engine.actions.erase([row.id])

    row = await desk.row_where(lambda row: row.job.erased)
    assert ndi.jobs[0].deleted and "The text of a" in desk.markdown(row)


async def test_a_saved_copy_that_is_damaged_is_fetched_again_before_the_erase(desk, work):
    (row,) = await desk.run(work, desk.file("a.pdf"))
    desk.result(row).markdown_path.write_text("")
    await desk.engine.actions.erase([row.id])

    assert "The text of a" in desk.markdown(await desk.row_where(lambda row: row.job.erased))


async def test_the_option_spares_a_result_that_lacks_a_file(desk, work, ndi, erasing):
    ndi.linked_content = True
    ndi.lose_files("parse-images", 409)
    (row,) = await desk.run(work, desk.file("a.pdf"))

    assert row.result is ResultState.SAVED and not ndi.jobs[0].deleted
    assert ndi.count("GET", "parse-images") == 4


async def test_the_option_erases_what_we_sent_and_saved_and_nothing_else(desk, work, ndi, erasing):
    ndi.add_job(name="a colleague's.pdf")
    await desk.engine.accounts.refresh_history()
    await desk.run(work, desk.file("saved.pdf"))
    await desk.engine.change_settings(auto_save=False)
    await desk.run(work, desk.file("unsaved.pdf"))

    assert [job.name for job in ndi.jobs if job.deleted] == ["saved.pdf"]
    assert len(desk.result_folders()) == 2


async def test_nothing_is_erased_while_the_disk_is_full(desk, work, ndi, erasing, disk):
    ndi.hold()
    await desk.drop(work, desk.file("a.pdf"))
    await desk.row_where(lambda row: row.status in AT_SERVICE)
    disk.is_full = True
    ndi.release()
    await desk.stopped_by(work, Cause.DISK)
    assert not ndi.jobs[0].deleted

    disk.is_full = False
    await until(lambda: ndi.jobs[0].deleted)
    assert desk.result_folders()


async def test_a_parse_that_is_about_to_be_built_on_is_erased_only_afterwards(desk, work, ndi):
    (parsed,) = await desk.run(work, desk.file("a.pdf"))
    await desk.engine.accounts.pause(work)
    await desk.drop(work, *await desk.engine.intake.documents_of([parsed.id]), recipe=FIND)
    await desk.engine.actions.erase([parsed.id])
    await desk.settled(work)
    assert not ndi.jobs[0].deleted

    await desk.engine.accounts.resume(work)
    await until(lambda: ndi.jobs[0].deleted)
    await desk.all_saved()
    assert ndi.jobs[1].options["source"]["type"] == "parse_result" and len(ndi.uploads) == 1


async def test_a_parse_that_has_gone_meanwhile_is_replaced_by_the_file(desk, work, ndi):
    (parsed,) = await desk.run(work, desk.file("a.pdf"))
    documents = await desk.engine.intake.documents_of([parsed.id])
    await desk.engine.actions.erase([parsed.id])
    await until(lambda: ndi.jobs[0].deleted)

    (row,) = await desk.run(work, *documents, recipe=FIND)
    assert row.result is ResultState.SAVED and len(ndi.uploads) == 2
