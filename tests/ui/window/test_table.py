"""The job table: pages, filters, live updates and actions."""

from datetime import timedelta

from PySide6.QtGui import QDesktopServices

from doctray.model.rows import SortBy
from doctray.ui.window.job_model import Column
from doctray.ui.window.sidebar import Scope
from tests.ui.acting import answer, click, pick
from tests.ui.analyst import choose
from tests.waiting import until


async def with_history(analyst, ndi, count):
    for number in range(count):
        status = "failed" if number % 3 == 0 else "succeeded"
        ndi.add_job(name=f"report-{number:03}.pdf", status=status, age=timedelta(seconds=number))
    await analyst.desk.account(ndi)
    analyst.command("Refresh history")
    await until(lambda: analyst.badge("All jobs") == str(count))


async def test_a_job_that_runs_for_hours_shows_its_age_and_is_left_to_run(analyst, desk, work, ndi):
    ndi.hold()
    await analyst.send(desk.file("a.pdf"), account="work")
    await until(lambda: ndi.jobs and ndi.jobs[0].watchers)
    desk.pass_time(ndi, hours=3)
    analyst.command("Details")

    await until(lambda: "Running for\n3 h" in analyst.pane)
    assert len(ndi.jobs) == 1


async def test_the_header_follows_a_change_of_theme(analyst, ndi):
    await with_history(analyst, ndi, 1)
    header = analyst.work.jobs.view.horizontalHeader()
    assert header.grab().toImage().pixelColor(3, 3).lightness() > 200

    analyst.frame.scheme = "dark"
    await until(lambda: header.grab().toImage().pixelColor(3, 3).lightness() < 100)


async def test_a_new_batch_stays_in_view_when_the_sidebar_takes_the_focus(analyst, desk):
    before = await desk.engine.rows.overview()
    not_listed_yet = Scope("", batch_id=(await analyst.send(desk.file("a.pdf"))).id)
    await analyst.go_to("All jobs")
    analyst.work.sidebar.show_overview(before)
    analyst.work.sidebar.go_to(not_listed_yet)
    analyst.work.sidebar.setFocus()

    assert analyst.work.sidebar.scope == not_listed_yet


async def test_history_is_paged_filtered_and_sorted(analyst, ndi):
    await with_history(analyst, ndi, 330)
    analyst.frame.resize(1600, 800)
    jobs, filters = analyst.work.jobs, analyst.work.filters
    await until(lambda: jobs.position.text() == "1–200 of 330")

    choose(filters.status, "Succeeded")
    await until(
        lambda: jobs.position.text() == "1–200 of 220" and set(analyst.statuses) == {"Succeeded"}
    )
    first_page = analyst.names
    click(jobs, "Next page")
    await until(lambda: jobs.position.text() == "201–220 of 220")
    assert first_page + analyst.names == [f"report-{n:03}.pdf" for n in range(330) if n % 3]

    jobs.view.horizontalHeader().sectionClicked.emit(Column.NAME)
    jobs.view.horizontalHeader().sectionClicked.emit(Column.NAME)
    await until(lambda: analyst.names[0] == "report-329.pdf")
    analyst.window.search_box.setText("REPORT-01")
    await until(lambda: jobs.position.text() == "1–7 of 7")
    choose(filters.operation, "Extract")
    await until(lambda: jobs.empty.isVisible() and jobs.empty.title.text() == "Nothing matches")


async def test_selection_and_scroll_stay_put_while_rows_arrive(analyst, ndi, qtmodeltester):
    await with_history(analyst, ndi, 90)
    view = analyst.work.jobs.view
    qtmodeltester.check(view.model())
    await analyst.select("report-050.pdf")
    top = analyst.names[view.rowAt(0)]

    for number in range(5):
        ndi.add_job(name=f"new-{number}.pdf")
    analyst.command("Refresh history")
    await until(lambda: len(analyst.names) == 95)
    assert [entry.name for entry in view.selected] == ["report-050.pdf"]
    assert analyst.names[view.rowAt(0)] == top != "report-000.pdf"

    view.sort_by(SortBy.STATUS)
    await until(lambda: analyst.statuses[0] == "Failed")
    assert [entry.name for entry in view.selected] == ["report-050.pdf"]


async def test_an_action_can_apply_to_everything_that_matches(analyst, desk, ndi):
    await with_history(analyst, ndi, 210)
    jobs = analyst.work.jobs
    await until(lambda: jobs.position.text() == "1–200 of 210")
    jobs.view.selectAll()
    click(jobs, "Select all 210 that match")
    analyst.command("Remove from the list")

    question = await answer("Remove")
    assert "Remove 210 rows" in question and "140 unsaved results will be lost" in question
    await until(analyst.window.welcome.isVisible)


async def test_a_job_is_cancelled_and_retried(analyst, desk, ndi, work):
    ndi.hold()
    await analyst.send(desk.file("a.pdf"), account="work")
    await until(
        lambda: analyst.statuses[0] in ("Queued", "Running") and analyst.badge("Active") == "1"
    )
    assert not analyst.window.commands.remove.isEnabled()
    click(analyst.work.details, "Cancel")
    await until(lambda: analyst.statuses == ["Cancelled"])

    ndi.release()
    click(analyst.work.details, "Retry")
    await analyst.all_saved(1)
    assert len(ndi.bill) == 1


async def test_a_failure_says_what_to_do_and_is_text(analyst, desk, work):
    await analyst.send(desk.file("<b>corrupt & co.pdf"), account="work")
    await until(lambda: "Check that it opens" in analyst.pane)
    assert analyst.work.details.title.text() == "<b>corrupt & co.pdf"
    await analyst.go_to("Needs attention")
    await until(lambda: analyst.statuses == ["Failed"] and analyst.badge("Needs attention") == "1")


async def test_save_to_fetches_and_copies_and_the_folder_opens(analyst, ndi, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url.toLocalFile()))
    await with_history(analyst, ndi, 2)
    await analyst.select("report-001.pdf")
    (target := tmp_path / "for the auditor").mkdir()
    analyst.command("Save to…")
    await pick(target)

    await until(lambda: "Copied 1 result" in analyst.frame.statusBar().currentMessage())
    assert len(list(target.glob("report-001*/*.md"))) == 1
    await until(analyst.window.commands.open_folder.isEnabled)
    analyst.command("Open folder")
    assert opened[0].startswith(str(analyst.desk.engine.archive_root))


async def test_deleting_from_the_service_is_confirmed_first(analyst, desk, ndi, work):
    await analyst.send(desk.file("a.pdf"), account="work")
    await analyst.all_saved(1)
    analyst.command("Delete from the service…")
    await answer("Cancel")
    assert not ndi.count("DELETE", "/v1/jobs")

    analyst.command("Delete from the service…")
    assert "Delete 1 job from the service?" in await answer("Delete")
    await until(lambda: ndi.count("DELETE", "/v1/jobs"))


async def test_the_layout_is_remembered(analyst, ndi):
    await with_history(analyst, ndi, 2)
    analyst.work.jobs.view.sort_by(SortBy.NAME)
    analyst.frame.scheme = "dark"
    await analyst.close()
    await analyst.open()
    assert (analyst.work.jobs.view.sort.by, analyst.frame.scheme) == (SortBy.NAME, "dark")
