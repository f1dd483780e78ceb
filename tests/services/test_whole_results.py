"""A result is saved with every file that it links to, or says which are gone."""

import json

import pytest

from doctray.model.states import ResultState
from tests.services.steps import left_unsaved, notes, on, save, saved_files

SERVICES = ("ndi", "nace")

LEDGER = "id,name\n" + "".join(f"{number},Müller {number}\n" for number in range(250))


@pytest.fixture(autouse=True)
def links_to_everything(fake):
    """NDI's signed links come as redirects, and Nace Console's as JSON."""
    fake.linked_content = fake.signed_links = True


def statuses(fake, part_of_path):
    return [request.status for request in fake.requests if part_of_path in request.path]


async def test_the_full_text_takes_the_place_of_its_preview(desk, account, fake):
    fake.not_ready_answers = 2
    (row,) = await desk.run(account, desk.file("a.txt", "Start\n" + "middle\n" * 500 + "The end"))

    files = saved_files(desk, row)
    assert "The end" not in fake.jobs[0].result["document"]["markdown"]
    assert b"The end" in files["a.md"] and b"(files/figure-1.png)" in files["a.md"]
    assert files["files/figure-1.png"].startswith(b"\x89PNG")
    assert files[desk.result(row).manifest.pages_pdf].startswith(b"%PDF")
    assert statuses(fake, "document-content") == [202, 202, 200]
    assert desk.result(row).manifest.files.keys() == files.keys() - {"manifest.json"}
    assert not notes(row)


async def test_a_sheet_comes_with_its_text_its_cell_map_and_all_its_rows(desk, account, fake):
    fake.not_ready_answers = 1
    row = await left_unsaved(desk, account, desk.file("ledger.csv", LEDGER))
    fake.jobs[0].files["document-content"].content = b"# A workbook whose sheet was deferred"

    files = saved_files(desk, await save(desk, account, row))
    assert files["ledger.md"].startswith(b"# A workbook")
    assert files["ledger.md"].count("Müller 249".encode()) == 1
    assert files["files/sheet-1-Sheet1.md"].decode() == LEDGER
    assert json.loads(files["files/sheet-1-Sheet1.cells.json"])["sheet_name"] == "Sheet1"
    rows = [json.loads(line) for line in files["files/sheet-1-Sheet1.rows.jsonl"].splitlines()]
    assert rows == [{"id": str(number), "name": f"Müller {number}"} for number in range(250)]
    assert statuses(fake, "spreadsheet-rows") == [202, 200, 200, 200]
    assert fake.count("GET", f"jobs/{row.job.remote_id}$") <= 2  # A 202 restarts nothing.


async def test_a_recording_comes_with_its_transcript(desk, account):
    (row,) = await desk.run(account, desk.file("call.mp3", "Good morning"))
    timeline = json.loads(saved_files(desk, row)["files/transcript.json"])
    assert timeline["segments"][0]["transcript"] == "Good morning"


async def test_a_signed_link_that_has_lapsed_is_asked_for_again(desk, account, fake):
    fake.lapsed_links = 2
    (row,) = await desk.run(account, desk.file("a.pdf"))

    assert sorted(statuses(fake, "/signed/")) == [200, 200, 403, 403]
    assert {"files/figure-1.png", "files/converted.pdf"} <= saved_files(desk, row).keys()


@pytest.mark.parametrize("status", [404, 409, 410])
async def test_a_file_that_is_gone_for_good_is_named_and_the_rest_kept(desk, account, fake, status):
    fake.lose_files("parse-images", status)
    (row,) = await desk.run(account, desk.file("a.pdf", "Still here"))

    assert "Still here" in desk.markdown(row) and "files/converted.pdf" in saved_files(desk, row)
    (note,) = desk.result(row).manifest.notes
    assert note.startswith("Missing: files/figure-1.png") and notes(row) == note


async def test_a_preview_is_never_passed_off_as_the_full_text(desk, account, fake):
    fake.lose_files("document-content")
    (row,) = await desk.run(account, desk.file("a.pdf"))
    assert "only a preview" in notes(row)


@pytest.mark.parametrize("fault", ["portal", "cut", "html"])
async def test_a_download_that_goes_wrong_is_made_again(desk, account, fake, fault):
    fake.fail_next(fault, "GET", "/signed/", times=2)
    (row,) = await desk.run(account, desk.file("a.pdf"))

    files = saved_files(desk, row)
    assert files["files/figure-1.png"] == fake.jobs[0].files["parse-images/figure-1"].content
    assert files["files/converted.pdf"] == fake.jobs[0].files["converted-pdf"].content


async def test_no_other_host_sees_the_key_and_no_signature_is_archived(desk, account, fake, web):
    row = await left_unsaved(desk, account, desk.file("a.pdf"))
    elsewhere = web.serve("/a.pdf?signature=SECRET", b"%PDF from elsewhere")
    fake.jobs[0].result["converted_pdf_url"] = elsewhere

    files = saved_files(desk, await save(desk, account, row))
    assert files["files/converted.pdf"] == b"%PDF from elsewhere"
    others = [*web.visits, *(request for request in fake.requests if request.origin == "storage")]
    assert len(others) > 1 and not any(fake.key in str(dict(each.headers)) for each in others)
    assert not [name for name, content in files.items() if b"signature" in content]


@on("ndi")
async def test_warnings_and_disclosures_are_shown_with_the_result(desk, account, fake):
    row = await left_unsaved(desk, account, desk.file("a.pdf"))
    fake.jobs[0].result |= {
        "warnings": ["Page 3 is upside down."],
        "disclosures": [{"code": "parse_fidelity", "mode": "reduced_layout", "pages": [4, 5]}],
        "enrichment_status": "degraded",
        "pages_read_fraction": 0.4,
    }

    row = await save(desk, account, row)
    assert row.result is ResultState.SAVED
    assert desk.result(row).manifest.notes == [
        "Page 3 is upside down.",
        "Parse fidelity (mode reduced_layout; pages 4, 5).",
        "Citations and confidences may be missing: the service reported them degraded.",
        "Only 40% of the pages were read.",
    ]


def go_to_the_last_day(desk, fake, row):
    """Nace Console names no deadline, and three days are assumed."""
    left = (row.job.expires_at - desk.clock.now()) / 3600 if row.job.expires_at else 72
    desk.pass_time(fake, hours=left - 24)


async def test_a_file_that_keeps_failing_does_not_take_the_result_with_it(desk, account, fake):
    fake.fail_next("5xx", "GET", "parse-images", times=float("inf"))
    await desk.drop(account, desk.file("a.pdf", "Still here"))
    row = await desk.row_where(lambda row: row.job.stuck)
    assert row.result is ResultState.REMOTE and "files/figure-1.png" in row.problem.message

    # As under a scheduler: each run is a new process.
    await desk.stop()
    go_to_the_last_day(desk, fake, row)
    await desk.start()
    (row,) = await desk.settled(account)

    assert "Still here" in desk.markdown(row)
    assert notes(row).startswith("Missing: files/figure-1.png")


async def test_a_passing_fault_near_the_deadline_costs_no_file(desk, account, fake):
    row = await left_unsaved(desk, account, desk.file("a.pdf"))
    go_to_the_last_day(desk, fake, row)
    fake.fail_next("5xx", "GET", "parse-images", times=12)

    assert "files/figure-1.png" in saved_files(desk, await save(desk, account, row))
