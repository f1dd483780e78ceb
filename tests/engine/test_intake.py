"""Whatever is dropped is accounted for: found = sent + repeats + skipped."""

import asyncio
import os
import unicodedata

import pytest

from doctray.engine import survey as surveying
from doctray.model.problems import Trouble
from doctray.model.recipes import Recipe
from doctray.model.states import ResultState
from tests.desk import MARKDOWN
from tests.fakes import make_pdf
from tests.waiting import until


async def listed(desk, *items):
    survey = desk.engine.intake.survey(items)
    await survey.list_files()
    return survey


def reasons(found):
    return {item.source.name: item.skipped and item.skipped.message for item in found}


async def test_a_messy_folder_is_accounted_for_with_a_reason_for_each_skip(desk, work, ndi):
    for name in ("~$q3.docx", ".~lock.q3.ods#", "._a.pdf", "b.pdf.part", "c.crdownload"):
        desk.file(name)
    desk.file("empty.pdf", b"")
    desk.file("a.pdf", "Alike")
    desk.file("2023/copy.pdf", "Alike")
    desk.file("2023/March/b.pdf")
    os.truncate(desk.file("huge.pdf"), 2 << 30)
    os.mkfifo(desk.documents / "pipe.pdf")
    (desk.documents / "nowhere.pdf").symlink_to("gone")
    survey = await listed(desk, desk.documents)
    batch = await desk.engine.intake.send(survey.found, survey.name, work, MARKDOWN)
    rows = await desk.settled(work, batch)

    summary = await desk.engine.rows.summary(batch.id)
    assert (summary.found, summary.sent, summary.repeats, summary.skipped) == (12, 2, 1, 9)
    skipped = {row.name: row.skipped.message for row in rows if row.skipped}
    assert "lock file" in skipped["~$q3.docx"] and "unfinished" in skipped["b.pdf.part"]
    assert "empty" in skipped["empty.pdf"] and "larger than" in skipped["huge.pdf"]
    assert f"{batch.folder}/2023/March/b" in desk.result_folders() and len(ndi.bill) == 2


async def test_the_forecast_says_what_a_send_then_does(desk, work):
    await desk.run(work, desk.file("old.pdf"))
    for name, text in (("a.pdf", "Alike"), ("b.pdf", "Alike"), ("c.pdf", b"")):
        desk.file(name, text)
    survey = await listed(desk, desk.documents)
    await survey.read_files()

    forecast = await desk.engine.intake.forecast(survey.found, work, MARKDOWN)
    rows = await desk.run(work, desk.documents)
    assert [(f.repeat, f.skipped) for f in forecast] == [(r.repeat, r.skipped) for r in rows]
    assert [row.repeat for row in rows] == [False, True, False, True]


async def test_links_that_loop_are_followed_once(desk):
    desk.file("inner/a.pdf")
    (desk.documents / "inner" / "up").symlink_to(desk.documents)
    (desk.documents / "itself").symlink_to("itself")

    found = reasons((await listed(desk, desk.documents)).found)
    assert found.keys() == {"a.pdf", "up", "itself"}
    assert not found["a.pdf"] and "already listed" in found["up"] and found["itself"]


async def test_doctrays_own_results_are_not_sent_back(desk, work):
    (row,) = await desk.run(work, desk.file("a.pdf"))
    for dropped in (desk.engine.archive_root, desk.folder(row).parent):
        assert set(reasons((await listed(desk, dropped)).found).values()) == {
            "DocTray's own results."
        }


async def test_a_folder_with_a_manifest_of_its_own_is_not_taken_for_a_result(desk):
    for name in ("manifest.json", "result.json"):
        desk.file(name, "{}")
    assert not any(reasons((await listed(desk, desk.documents)).found).values())


async def test_thousands_of_files_become_one_batch_in_their_natural_order(desk, work):
    for folder in range(20):
        (desk.documents / str(folder)).mkdir(parents=True)
        for number in range(100):
            (desk.documents / str(folder) / f"{number}.txt").write_bytes(b"x")
    survey = await listed(desk, desk.documents)
    await desk.engine.intake.send(survey.found, survey.name, work, MARKDOWN)

    expected = [f"{desk.documents}/{f}/{n}.txt" for f in range(20) for n in range(100)]
    assert [row.location for row in await desk.rows()] == expected


async def test_a_listing_leaves_the_window_free_and_stops_when_it_is_cancelled(
    desk, gate, monkeypatch
):
    desk.files(5)
    monkeypatch.setattr(surveying, "_naturally", gate.before(surveying._naturally))
    survey = desk.engine.intake.survey([desk.documents])
    listing = asyncio.create_task(survey.list_files())
    await until(gate.reached.is_set)
    listing.cancel()
    await asyncio.wait([listing])
    gate.opened.set()

    await desk.stop()
    await asyncio.get_running_loop().shutdown_default_executor()
    assert survey.found == []


async def test_too_many_files_are_refused_as_a_whole(desk, monkeypatch):
    monkeypatch.setattr(surveying, "MOST_FILES", 2)
    with pytest.raises(Trouble, match="more than 2 files"):
        await listed(desk, *desk.files(3))


async def test_an_online_only_file_is_listed_without_being_read(desk, monkeypatch):
    class Placeholder:
        st_file_attributes = 0x400000

        def __getattr__(self, name):
            return getattr(real, name)

    source = desk.file("a.pdf")
    real = source.stat()
    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda *_, **__: Placeholder())
        survey = await listed(desk, source)
    await survey.read_files()

    (item,) = survey.found
    assert (item.skipped, item.source.sha256, item.source.size) == (None, None, real.st_size)


async def test_bytes_from_a_mail_client_become_a_document(desk, work):
    path = await desk.engine.intake.keep("../RE: invoice?.pdf", make_pdf("Attached"))
    (row,) = await desk.run(work, path)

    assert row.name == "RE_ invoice_.pdf" and "Attached" in desk.markdown(row)
    assert (await desk.engine.intake.keep("odd.p\0f", b"x")).name == "odd"


async def test_a_pasted_list_of_links_is_accounted_for(desk):
    survey = await listed(
        desk,
        " https://files.example.test/q3.pdf?token=SECRET ",
        "https://www.dropbox.com/s/abc/q4.pdf?dl=0",
        "ftp://files.example.test/old.pdf?token=SECRET",
        desk.file("a b.pdf").as_uri(),
    )
    plain, shared, unusable, file = survey.found

    assert plain.source.name == "q3.pdf" and shared.source.fetch_here
    assert unusable.skipped and "SECRET" not in f"{unusable.source.name} {unusable.skipped}"
    assert file.source.name == "a b.pdf" and not file.skipped


async def test_names_that_some_system_takes_for_one_get_a_folder_each(desk, work):
    decomposed = unicodedata.normalize("NFD", "résumé.pdf")
    names = ["q3.pdf", "Q3.pdf", "q3.txt", "résumé.pdf", decomposed, "CON.pdf", "a:b .pdf"]
    names += ["result.pdf", "manifest.pdf", "📄" * 60 + ".pdf", "q3/inner.pdf"]
    for number, name in enumerate(names):
        desk.file(name, f"Document {number}.")
    rows = {row.name: row for row in await desk.run(work, desk.documents)}

    for number, name in enumerate(names):
        assert f"Document {number}." in desk.markdown(rows[name.rpartition("/")[2]])
    folders = {unicodedata.normalize("NFC", name).casefold() for name in desk.result_folders()}
    assert len(folders) == len(names)


async def test_an_option_that_the_service_lacks_is_refused_and_never_dropped(desk):
    local, fancy = await desk.account(), Recipe(name="Fancy", figures=True)
    with pytest.raises(Trouble, match="no “figures” option"):
        await desk.drop(local, desk.file("a.pdf"), recipe=fancy)
    assert await desk.rows() == []


async def test_other_options_are_other_work_and_a_new_name_is_not(desk, work, ndi):
    source = desk.file("a.pdf")
    for recipe in (MARKDOWN, Recipe(name="Renamed"), Recipe(name="Careful", mode="high")):
        (row,) = await desk.run(work, source, recipe=recipe)
        assert row.result is ResultState.SAVED
    assert len(ndi.bill) == 2
