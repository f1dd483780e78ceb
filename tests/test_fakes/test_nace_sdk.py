"""The vendor's own SDK, unmodified, against the Nace fake."""

import hashlib
import json
from datetime import timedelta

import httpx
import pytest
from nace_sdk import NaceClient, NaceError

from tests.fakes import FakeNace

INVOICE = b"Invoice\nTotal: 12.50"
CLASSES = [{"id": "invoice", "label": "Invoice"}]
SCHEMA = {"type": "object", "properties": {"total": {"type": "number"}}}


@pytest.fixture
def fake():
    with FakeNace() as fake:
        yield fake


@pytest.fixture
def sdk(fake):
    with NaceClient(api_key=fake.key, base_url=fake.url) as sdk:
        yield sdk


def upload(sdk, path="app/1/invoice.txt", content=INVOICE):
    return sdk.documents.upload(content, path=path, file_name="ignored.bin").as_source()


def test_one_upload_serves_all_five_operations(fake, sdk):
    source, documents = upload(sdk), sdk.documents

    parsed = documents.parse(source, wait_seconds=5)
    extracted = documents.extract(source, schema=SCHEMA, wait_seconds=5)
    classified = documents.classify(source, classes=CLASSES, wait_seconds=5)
    split = documents.split(source, classes=CLASSES, wait_seconds=5)
    targets = [{"id": "t", "text": "12.50", "page_hints": [1]}]
    grounded = documents.ground(source, targets=targets, wait_seconds=5)

    assert "# invoice.txt\n\nInvoice" in parsed.result["document"]["markdown"]
    assert parsed.cost["total_usd"] == "0.0035"
    assert extracted.result["data"] == {"total": 12.5}
    assert classified.result["units"][0]["labels"][0]["class_id"] == "invoice"
    assert split.result["segments"][0]["class"]["id"] == "invoice"
    assert grounded.result["targets"][0]["status"] == "found"
    assert [charge.name for charge in fake.bill] == ["invoice.txt"] * 5
    assert sdk.models.list().models


def test_a_path_takes_the_same_bytes_again_but_not_others(sdk):
    assert upload(sdk) == upload(sdk)
    with pytest.raises(NaceError, match="Another file has that path"):
        upload(sdk, content=b"other")


def test_a_grant_works_once_and_never_with_the_api_key(fake, sdk):
    grant = sdk.documents.create_upload_grant()
    form = {
        "files": {"file": ("a.txt", b"a")},
        "data": {"metadata": json.dumps({"path": "a.txt", "total_size_bytes": 1})},
    }
    token = {"X-Upload-Token": grant.token}
    with httpx.Client(verify=False) as http:
        statuses = [
            http.post(grant.upload_url, headers=headers, **form).status_code
            for headers in (token | {"Authorization": f"Bearer {fake.key}"}, token, token)
        ]

    assert statuses == [400, 200, 401]
    assert not grant.upload_url.startswith(fake.url + "/")


def test_parts_may_come_in_any_order_and_twice(fake, sdk):
    fake.chunk_size = 4
    documents = sdk.documents
    session = documents.create_upload_session(path="big.txt", total_size_bytes=10)
    documents.upload_part(session, 2, b"89")
    documents.upload_part(session, 0, b"xxxx")

    assert documents.get_upload_session(session).received_bytes == 6
    with pytest.raises(NaceError, match="not arrived"):
        documents.complete_upload_session(session)
    documents.upload_part(session, 0, b"0123")
    documents.upload_part(session, 1, b"4567")
    documents.parse(documents.complete_upload_session(session).as_source())
    assert fake.bill[0].sha256 == hashlib.sha256(b"0123456789").hexdigest()


def test_a_large_file_goes_in_parts_and_is_not_kept_whole(fake, sdk):
    content = b"0123456789abcdef" * (2 * 1024 * 1024)
    sdk.documents.parse(upload(sdk, "big.txt", content))

    assert fake.count("PUT", "/parts/") == 4
    assert fake.bill[0].sha256 == hashlib.sha256(content).hexdigest()
    assert len(fake.jobs[0].document.head) == 1_000_000


def test_downloads_wait_out_202s_and_follow_signed_links(fake, sdk, tmp_path):
    fake.linked_content, fake.not_ready_answers = True, 2
    job = sdk.documents.parse(upload(sdk), wait_seconds=5)
    document = job.result["document"]

    image = sdk.jobs.download(job.job_id, document["blocks"][-1]["image_url"], tmp_path / "image")
    whole = sdk.jobs.download(job.job_id, document["content_url"], tmp_path / "whole")

    assert image.read_bytes().startswith(b"\x89PNG")
    assert INVOICE in whole.read_bytes()
    statuses = [request.status for request in fake.requests if "parse-images" in request.path]
    assert statuses == [202, 202, 200]


def test_signed_links_lapse_and_lost_files_stay_gone(fake, sdk):
    fake.linked_content = True
    job = sdk.documents.parse(upload(sdk), wait_seconds=5)
    link = sdk.jobs.file_link(job.job_id, job.result["converted_pdf_url"])

    fake.advance(minutes=6)
    assert httpx.get(link.url, verify=False).status_code == 403
    fake.lose_files("converted-pdf")
    with pytest.raises(NaceError, match="not available"):
        sdk.jobs.file_link(job.job_id, job.result["converted_pdf_url"])


def test_a_sheets_rows_come_a_page_at_a_time(fake, sdk):
    fake.linked_content = True
    table = "id,name\n" + "".join(f"{number},row {number}\n" for number in range(150))
    job = sdk.documents.parse(upload(sdk, "rows.csv", table.encode()), wait_seconds=5)
    [sheet] = job.result["document"]["spreadsheet"]["sheets"]

    page = sdk.jobs.rows(job.job_id, sheet["rows_url"], start_row=100, limit=100)
    assert (page.total_rows, len(page.rows)) == (150, 50)
    assert page.rows[0] == {"id": "100", "name": "row 100"}


def test_events_carry_on_from_the_last_one_seen(fake, sdk):
    fake.hold()
    events = sdk.jobs.events(sdk.documents.parse(upload(sdk)).job_id, last_event_id="7")

    assert next(events).sequence == 8
    fake.release()
    assert [event.status for event in events] == ["succeeded"]


def test_a_page_filtered_by_status_can_be_empty_with_more_to_come(fake, sdk):
    failed = fake.add_job(status="failed", age=timedelta(days=1))
    fake.add_job()

    first = sdk.jobs.list(limit=1, status="failed")
    assert (first.items, bool(first.next_cursor)) == ((), True)
    assert [job.job_id for job in sdk.jobs.iter(status="failed")] == [failed.id]
    assert [job.result for job in sdk.jobs.iter()] == [None, None]


def test_deleting_a_finished_job_erases_its_result_and_keeps_the_charge(fake, sdk):
    job = sdk.documents.parse(upload(sdk), wait_seconds=5)
    sdk.jobs.delete(job.job_id)

    assert sdk.jobs.get(job.job_id).result is None
    assert (fake.jobs[0].deleted, len(fake.bill), sdk.jobs.list().items) == (True, 1, ())


def test_a_key_gives_the_same_job_but_not_for_another_body(fake, sdk):
    source = upload(sdk)
    job = sdk.documents.parse(source, idempotency_key="ours")

    assert sdk.documents.parse(source, idempotency_key="ours").job_id == job.job_id
    assert job.idempotency_key != "ours"
    with pytest.raises(NaceError, match="another body"):
        sdk.documents.parse(source, idempotency_key="ours", parse_mode="high")
    assert len(fake.bill) == 1


def test_schemas_are_held_to_the_gateways_keywords(sdk):
    schema = {"type": "object", "properties": {"due": {"type": "string", "format": "date"}}}

    with pytest.raises(NaceError, match="format is not supported"):
        sdk.documents.extract(upload(sdk), schema=schema)


def test_zero_retention_gives_the_result_once_and_takes_no_uploads(fake, sdk):
    fake.zero_retention, link = True, "https://files.test/a.pdf"

    with pytest.raises(NaceError, match="keeps no files"):
        upload(sdk)
    with pytest.raises(NaceError, match="has to wait"):
        sdk.documents.parse(link)
    job = sdk.documents.parse(link, wait_seconds=5)
    assert job.result["file_name"] == "a.pdf"
    assert sdk.jobs.get(job.job_id).result_state == "not_retained"
