"""The archive stands alone: it can be checked, mended, moved, and taken to a new computer."""

import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import pytest

from doctray.engine.engine import Engine
from doctray.model.problems import Trouble
from doctray.model.recipes import Recipe
from doctray.model.results import Correction
from doctray.model.rows import Filter
from doctray.model.states import ResultState
from doctray.store.archive import Archive
from doctray.store.home import Home
from doctray.store.saved import add_correction
from tests.desk import MARKDOWN, Desk

TOTALS = Recipe(
    name="Totals",
    operation="extract",
    json_schema={"type": "object", "properties": {"supplier": {"type": "string"}}},
)


@pytest.fixture
async def corrected(desk, work):
    """The row of an extract whose supplier the analyst has put right."""
    (row,) = await desk.run(work, desk.file("invoice.pdf", "Supplier: Acne"), recipe=TOTALS)
    correct(desk.folder(row), "Zenith")
    return row


def correct(folder, value):
    add_correction(folder, Correction(pointer="/supplier", value=value, at=datetime.now(UTC)))


def supplier(desk, row):
    return desk.result(row).corrections["/supplier"].value


@pytest.fixture
def other_drive(tmp_path):
    if not Path("/dev/shm").is_dir() or Path("/dev/shm").stat().st_dev == tmp_path.stat().st_dev:
        pytest.skip("It needs a second file system at /dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        yield Path(folder) / "DocTray"


async def test_what_is_damaged_or_missing_is_fetched_again_for_nothing(desk, work, ndi):
    _, changed, deleted = await desk.run(work, *desk.files(3))
    edited = desk.result(changed).markdown_path
    edited.write_text("The analyst's own notes")
    shutil.rmtree(desk.folder(deleted))

    verified = await desk.engine.upkeep.verify()
    assert (verified.checked, sorted(verified.entry_ids)) == (3, [changed.id, deleted.id])
    assert all(row.name[:-4] in desk.markdown(row) for row in await desk.settled(work))
    assert edited.read_text() == "The analyst's own notes" and len(ndi.bill) == 3
    assert not (await desk.engine.upkeep.verify()).damaged


async def test_what_the_service_no_longer_has_stops_counting_as_saved(desk, work, ndi):
    source = desk.file("a.pdf")
    (row,) = await desk.run(work, source)
    shutil.rmtree(desk.folder(row))
    desk.pass_time(ndi, days=8)
    await desk.engine.upkeep.verify()
    assert (await desk.settled(work))[0].result is ResultState.EXPIRED and len(ndi.bill) == 1

    (row,) = await desk.run(work, source)
    assert row.result is ResultState.SAVED and len(ndi.bill) == 2


async def test_a_repeat_whose_result_is_gone_everywhere_is_told_as_new_work(desk, work, ndi):
    source = desk.file("a.pdf")
    await desk.run(work, source)
    shutil.rmtree(desk.engine.archive_root)
    desk.pass_time(ndi, days=8)
    await desk.restart()
    assert "If you moved it" in str(desk.engine.notices[0])

    survey = desk.engine.intake.survey([source])
    await survey.list_files()
    await survey.read_files()
    assert not (await desk.engine.intake.forecast(survey.found, work, MARKDOWN))[0].repeat
    (row,) = await desk.run(work, source)
    told = await desk.engine.rows.summary(row.batch_id)
    assert (told.sent, told.repeats, told.saved, told.cost.units) == (1, 0, 1, 1)


async def test_an_archive_that_is_found_after_the_history_still_makes_repeats(
    desk, work, ndi, tmp_path
):
    source = desk.file("a.pdf")
    await desk.run(work, source)
    new = Desk(Home.under(tmp_path / "new computer"), desk.documents)
    await new.start()
    try:
        account = await new.account(ndi, name="under another name")
        await new.engine.accounts.refresh_history()
        assert len(await new.settled(account)) == 1
        await new.engine.upkeep.move_to(shutil.copytree(desk.engine.archive_root, tmp_path / "c"))

        assert [row.batch for row in await new.rows()] == ["a"]
        (again,) = await new.run(account, source)
        assert again.repeat and len(ndi.bill) == 1
    finally:
        await new.stop()


@pytest.mark.parametrize("file", ["result.json", "manifest.json"])
async def test_corrections_outlive_damage_to_the_result(desk, work, corrected, file):
    (desk.folder(corrected) / file).write_text("{}")
    await desk.engine.upkeep.verify()

    (row,) = await desk.settled(work)
    assert row.job.folder != corrected.job.folder and supplier(desk, row) == "Zenith"


async def test_a_folder_that_was_only_renamed_is_found_and_not_fetched(desk, work, corrected):
    desk.folder(corrected).rename(desk.folder(corrected).with_name("paid in March"))

    assert not (await desk.engine.upkeep.verify()).damaged
    assert desk.folder((await desk.rows())[0]).name == "paid in March"


async def test_a_new_computer_gets_the_table_corrections_and_search_from_the_archive(
    desk, work, ndi, corrected, tmp_path
):
    await desk.run(work, desk.file("report.pdf", "Revenue rose in Zürich"))
    new = Desk(Home.under(tmp_path / "new computer"), desk.documents)
    await new.start()
    try:
        copy = shutil.copytree(desk.engine.archive_root, tmp_path / "copy")
        assert await new.engine.upkeep.move_to(copy) == 2

        def table(rows):
            return [(r.name, r.batch, r.account, r.operation, r.job.folder) for r in rows]

        report, invoice = await new.rows()
        assert table([report, invoice]) == table(await desk.rows())
        assert supplier(new, invoice) == "Zenith"
        while await new.engine.library.index_some():
            pass
        for words, row in (("zurich", report), ("zenith", invoice)):
            assert [entry.id for entry, _ in await new.engine.library.search(words)] == [row.id]
        (again,) = await new.run(await new.account(ndi), desk.documents / "report.pdf")
        assert again.repeat and len(ndi.bill) == 2
    finally:
        await new.stop()


@pytest.mark.parametrize("across_drives", [False, True])
async def test_the_archive_moves_with_its_corrections(
    desk, work, corrected, tmp_path, request, across_drives
):
    old = desk.engine.archive_root
    new = request.getfixturevalue("other_drive") if across_drives else tmp_path / "new"
    await desk.engine.upkeep.move_to(new)
    await desk.restart()

    assert not old.exists() and supplier(desk, corrected) == "Zenith"
    (later,) = await desk.run(work, desk.file("later.pdf"))
    assert desk.folder(later).is_relative_to(new)
    assert not (await desk.engine.upkeep.verify()).damaged


async def test_moving_onto_an_older_copy_doubles_nothing_and_keeps_the_later_correction(
    desk, corrected, tmp_path
):
    copy = shutil.copytree(desk.engine.archive_root, tmp_path / "copy")
    correct(desk.folder(corrected), "Zenith Ltd")
    await desk.engine.upkeep.move_to(copy)

    (row,) = await desk.rows()
    assert desk.result_folders() == [row.job.folder] and supplier(desk, row) == "Zenith Ltd"


async def test_a_move_that_was_cut_off_waits_for_the_old_drive_and_then_ends(
    desk, corrected, tmp_path
):
    old, new = desk.engine.archive_root, tmp_path / "new"
    Archive(new).create()
    await desk.engine.change_settings(archive=new, moving_from=old)
    old.rename(tmp_path / "unplugged")
    await desk.restart()
    with pytest.raises(Trouble, match="isn't there"):
        await desk.engine.upkeep.verify()

    (tmp_path / "unplugged").rename(old)
    await desk.restart()
    assert desk.folder(corrected).is_relative_to(new) and supplier(desk, corrected) == "Zenith"


async def test_a_drive_that_is_gone_for_good_can_be_replaced(desk, work, corrected, tmp_path):
    shutil.rmtree(desk.engine.archive_root)
    await desk.engine.upkeep.move_to(tmp_path / "new")
    await desk.engine.upkeep.verify()

    (row,) = await desk.settled(work)
    assert desk.result(row).findings.data == {"supplier": "Acne"}


async def test_the_archive_stays_put_while_another_process_is_saving_to_it(desk, work, tmp_path):
    async with Engine.open(desk.home, desk.clock) as command:
        await command.queues.settle(work.id)
        with pytest.raises(Trouble, match="when that has finished"):
            await desk.engine.upkeep.move_to(tmp_path / "new")

    assert desk.engine.archive_root == desk.home.default_archive


async def test_the_archive_cannot_move_into_itself(desk):
    with pytest.raises(Trouble, match="inside each other"):
        await desk.engine.upkeep.move_to(desk.engine.archive_root / "inner")


async def test_save_to_copies_results_and_overwrites_nothing(desk, corrected, tmp_path):
    mine = tmp_path / "handover" / "INVOICE"
    mine.mkdir(parents=True)

    assert await desk.engine.actions.copy_to(Filter(), mine.parent) == 1
    assert (mine.parent / "invoice (2)" / "invoice.json").is_file() and not list(mine.iterdir())
